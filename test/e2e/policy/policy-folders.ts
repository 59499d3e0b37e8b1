// Generates managed folders: our entries, whole or in pieces, among keys that help, hinder or only look as if they do.
import fc from 'fast-check'
import {
  APPENDED,
  declaring,
  directory,
  ENABLED,
  ENTRIES,
  ID,
  MANAGED,
  MANAGED_PLUGIN,
} from '../../harness/policies.ts'

const GUARD = 'cc-plugin-sec-default@builtin'
const OURS = directory(MANAGED_PLUGIN)
const USERS = directory('/home/dev/.claude/carryover/marketplace')
const OTHER = { source: 'github', repo: 'example/plugins' }
const pattern = (pathPattern) => ({ source: 'pathPattern', pathPattern })

const LISTS = [
  [],
  [OURS],
  [OTHER],
  [OURS, USERS],
  [directory(`${MANAGED_PLUGIN}/`)],
  [directory(MANAGED)],
  [pattern('^/etc/claude-code/')],
  [pattern('carryover')],
  [pattern('(')],
  [{ source: 'hostPattern', hostPattern: '.*' }],
  true,
  null,
]

const valuesOf = (key, values) => fc.constantFrom(...values).map((value) => ({ [key]: value }))

const fragment = fc.oneof(
  { weight: 4, arbitrary: fc.constant(ENTRIES) },
  { weight: 3, arbitrary: fc.constantFrom(declaring(OURS), ENABLED, APPENDED, { ...ENABLED, ...APPENDED }) },
  valuesOf('additionalMarketplaces', [{ carryover: { source: OURS } }, {}]),
  valuesOf('extraKnownMarketplaces', [{}, { carryover: { source: USERS } }]),
  valuesOf('enabledPlugins', [{ [ID]: false }, { [ID]: 'true' }, {}]),
  valuesOf('appendPlugins', [[], ['other@other'], ID]),
  {
    weight: 2,
    arbitrary: valuesOf('prependPlugins', [[], [], [GUARD], ['sec-default@builtin'], [ID], [GUARD, ID], 'none']),
  },
  valuesOf('strictKnownMarketplaces', LISTS),
  valuesOf('allowedMarketplaces', LISTS),
  valuesOf('blockedMarketplaces', LISTS),
  valuesOf('disableAllHooks', [true, false, 'true', null]),
  valuesOf('allowManagedHooksOnly', [true, false, 'yes', 'false', null]),
  valuesOf(
    'pluginConfigs',
    [true, false].map((value) => ({ [GUARD]: { options: { allowManagedModsOnly: value } } })),
  ),
  fc.constantFrom({ $schema: 'https://example.com/s.json' }, { unheardOf: 1 }, { disableSideloadFlags: true }),
  {
    weight: 8,
    arbitrary: fc.oneof(
      valuesOf('permissions', [
        { deny: ['WebFetch', 'Read(a)'] },
        { deny: ['Read(a)', 'Read(b)'], defaultMode: 'plan' },
        { defaultMode: 'default' },
      ]),
      valuesOf('sandbox', [
        { network: { allowedDomains: ['a.test'] } },
        { enabled: false, network: { allowedDomains: ['b.test'] } },
      ]),
      valuesOf('cleanupPeriodDays', [7, 30]),
      valuesOf('fallbackModel', [['haiku'], ['sonnet']]),
      valuesOf('env', [{ ONE: 'a' }, { ONE: 'b', TWO: 'c' }]),
    ),
  },
  fc.constantFrom({ env: {} }, { managedSourcesBehavior: 'merge' }, { wslInheritsWindowsSettings: true }),
)

const SAVED_AS = {
  plain: (text) => Buffer.from(text),
  'with a BOM and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'with an earlier duplicate key': (text) => Buffer.from(text.replace(/^\{\s*("\w+"):/, '{$1: false, $1:')),
  empty: () => Buffer.alloc(0),
  'with a comment': (text) => Buffer.from(`// policy\n${text}`),
  'cut short': (text) => Buffer.from(text.slice(0, -1)),
}

const manner = fc.oneof(
  { weight: 6, arbitrary: fc.constantFrom(...Object.keys(SAVED_AS).slice(0, 4)) },
  fc.constantFrom(...Object.keys(SAVED_AS).slice(4)),
)

const dropIns = (...names) => fc.constantFrom(...names.map((name) => `managed-settings.d/${name}`))

const name = fc.oneof(
  { weight: 3, arbitrary: fc.constant('managed-settings.json') },
  { weight: 5, arbitrary: dropIns('10-a.json', '9-b.json', 'Z.json', 'a.json', 'é.json') },
  dropIns('.hidden.json', 'b.JSON', 'c.json.tmp', 'd.json/inside.json'),
  fc.constant('managed-mcp.json'),
)

const file = fc
  .tuple(name, fc.array(fragment, { minLength: 1, maxLength: 3 }), manner)
  .map(([name, parts, savedAs]) => {
    const text =
      name === 'managed-mcp.json' ? '{"mcpServers":{}}' : JSON.stringify(Object.assign({}, ...parts), null, 1)
    return {
      name,
      bytes: SAVED_AS[savedAs](text),
      [fc.toStringMethod]: () => `${name} (${savedAs}): ${text.replace(/\s/g, '')}`,
    }
  })

export const policyFolder = fc.record({
  files: fc.uniqueArray(file, { selector: ({ name }) => name, maxLength: 3 }),
  /** What else the user's settings hold beside their own install; null when they have none. */
  user: fc.constantFrom({}, {}, {}, null, { disableAllHooks: true }, { enabledPlugins: { [ID]: false } }),
})
