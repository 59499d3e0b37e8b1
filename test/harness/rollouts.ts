import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { parsePolicyFile } from '../../src/export/existing/parse.ts'
import { joined } from '../../src/export/existing/policy.ts'
import type { ExportedPlugin, ExportRequest, Format } from '../../src/export/request.ts'
import { buildRollout } from '../../src/export/rollout.ts'
import { PLUGIN_FILES } from '../../src/product/identity.ts'
import { CARRYOVER, type Plugin } from '../../src/product/plugin.ts'
import { decode } from '../../src/shared/text.ts'
import type { Sandbox } from './sandbox.ts'

export const BUILT_PLUGIN = {
  ...CARRYOVER,
  executables: new Set(),
  files: new Map(PLUGIN_FILES.map((name) => [name, readFileSync(`dist/plugin/${name}`)])),
}

export const TINY_PLUGIN = {
  ...CARRYOVER,
  executables: new Set(),
  files: new Map([['hooks/register.js', Buffer.from('export function register() {}\n')]]),
}

/** Another team's plugin, with what a careless format would lose: a program, bytes that are no text, and awkward names. */
export const OTHER_PLUGIN = {
  ...CARRYOVER,
  ...{ name: 'audit', marketplace: 'audit', id: 'audit@audit', slug: 'carryover-audit', title: 'audit' },
  ...{ version: '1.2.0-rc.1', options: {}, isMod: false },
  executables: new Set(['bin/run']),
  files: new Map([
    ['bin/run', readFileSync('/usr/bin/true')],
    ['logo.png', Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))],
    ['empty', Buffer.of()],
    [`-n it's $HOME $(id) \`id\` %{_bindir} {{ 7+7 }} {{version}} [a] #;& ‘é’ 日本 😀/-rf.md`, Buffer.from('a\r\n')],
    [
      '.claude-plugin/plugin.json',
      Buffer.from('{"a": {"version": "9.0.0"}, "version": "1.2.0-rc.1", "b": {"version": "8.0.0"}}'),
    ],
  ]),
}

/** The plugin as another of its versions. */
export const atVersion = (plugin: Plugin, version: string, more: Record<string, string> = {}): Plugin => {
  const texts = { ...more, '.claude-plugin/plugin.json': JSON.stringify({ name: plugin.name, version }) }
  const files = Object.entries(texts).map(([name, text]) => [name, Buffer.from(text)] as const)
  return { ...plugin, version, files: new Map([...plugin.files, ...files]) }
}

interface Inputs extends Partial<ExportRequest>, Partial<ExportedPlugin> {
  /** The content of the file given to `--merge`. */
  merge?: string | Uint8Array | object
}

export const GIT_URL = 'https://git.example.com/it/carryover.git'

/** An export made in this process, with a tiny plugin unless another is given. */
export async function rolloutOf(format: Format, inputs: Inputs = {}) {
  const { merge, plugin = TINY_PLUGIN, options = {}, git = { url: GIT_URL }, ...rest } = inputs
  const content = typeof merge === 'object' && !(merge instanceof Uint8Array) ? JSON.stringify(merge) : merge
  const existing =
    content === undefined
      ? undefined
      : joined([{ isPrivate: false, ...(await parsePolicyFile(Buffer.from(content), 'policy')) }])
  const plugins = [{ plugin, options, git }]
  const rollout = await buildRollout({ format, plugins, revision: 1, allowsDowngrade: false, existing, ...rest })
  const bytes = (name: string): Buffer => {
    const file = rollout.files.find(({ path }) => path === name)
    if (!file) throw new Error(`The export has no ${name}.`)
    return Buffer.from(file.bytes)
  }
  return { ...rollout, bytes, text: (name: string): string => decode(bytes(name)) }
}

/** Puts such an export in a folder of a machine. It is much quicker than the command. */
export async function putExport(box: Sandbox, out: string, format: Format, inputs?: Inputs): Promise<void> {
  for (const { path, bytes, mode } of (await rolloutOf(format, inputs)).files) box.write(`${out}/${path}`, bytes, mode)
}

const TRICKY = [
  ...`' " $ \` & < > \\ % { } # ; é ‘ ’ “ 日 😀 \u0085 \u2028 \u00a0`.split(' '),
  ...[
    ' ',
    '\t',
    '\n',
    '\r',
    '\r\n',
    '$&',
    '$(id)',
    '&amp;',
    ']]>',
    '{{version}}',
    '%{nil}',
    '<real>1</real>',
    "\n'@\n",
  ],
  '\nEND_OF_FILE\n',
  '\n\t</dict>\n',
]

export const trickyText = fc.string({ unit: fc.constantFrom(...TRICKY, 'a', '0'), maxLength: 40, size: 'max' })

/** Any policy that both JSON and a property list can hold. */
export const anyPolicy = fc
  .letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      trickyText,
      fc.boolean(),
      fc.integer(),
      fc.integer().map((whole) => whole + 0.25),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('object'),
    ),
    object: fc.dictionary(trickyText, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  }))
  .object.map((site) => ({ site }))
