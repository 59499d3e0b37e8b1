import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { build, buildBinary, parse } from 'plist'
import { describe, expect, test } from 'vitest'
import { dropped, policyDiffs } from '../../../src/export/changes.ts'
import { parsePolicyFile } from '../../../src/export/existing/parse.ts'
import { ProblemError } from '../../../src/shared/problem.ts'
import { anyPolicy, GIT_URL, OTHER_PLUGIN, rolloutOf } from '../../harness/rollouts.ts'

const DOMAIN = 'com.anthropic.claudecode'
const POLICY = { permissions: { deny: ['Read(Zoë/**)'] }, appendPlugins: ['audit@site'], cleanupPeriodDays: 7 }
const PROFILE = readFileSync('test/fixtures/export/managed-preferences.mobileconfig', 'utf8')
const profileOf = (...payloads) => build({ PayloadType: 'Configuration', PayloadContent: payloads })

const KINDS = {
  JSON: `${JSON.stringify(POLICY, null, 2)}\n`,
  'a plist': `${build(POLICY)}\n`,
  "Intune's preference file": (await rolloutOf('plist', { merge: POLICY })).text('rollback.intune.xml'),
  'a flat profile': profileOf({ PayloadType: DOMAIN, PayloadUUID: 'A', ...POLICY }),
  'a profile of managed preferences': (await rolloutOf('mobileconfig', { merge: POLICY })).text(
    'rollback.mobileconfig',
  ),
  'a .reg file': (await rolloutOf('reg', { merge: POLICY })).text('rollback.reg').replaceAll('\r', ''),
}

const SAVINGS = [
  (text) => text,
  (text) => `\ufeff${text}`,
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  (text) => text.replaceAll('\n', '\r\n'),
  (text) => text.replaceAll('  ', '\t'),
  (text) => text.trimEnd(),
  (text) => `\n${text}\n\n`,
]

const forServer = async (merge, more) =>
  JSON.parse((await rolloutOf('server', { merge, ...more })).text('managed-settings.json'))

describe('a merged policy', () => {
  test.each(Object.keys(KINDS))('is read from %s however that was saved', async (kind) => {
    const wanted = await forServer(POLICY)
    expect(wanted).toMatchObject({ ...POLICY, appendPlugins: ['audit@site', 'carryover@carryover'] })
    for (const save of SAVINGS) expect(await forServer(save(KINDS[kind]))).toEqual(wanted)
  })

  test('comes back unchanged from JSON, an XML plist and a binary one', async () => {
    await fc.assert(
      fc.asyncProperty(anyPolicy, async (policy) => {
        for (const merge of [policy, build(policy), buildBinary(policy)])
          expect((await forServer(merge)).site).toEqual(policy.site)
      }),
    )
  })

  test('that is our own export stays as it is', async () => {
    for (const [format, name] of [
      ['mobileconfig', `${DOMAIN}.mobileconfig`],
      ['plist', `${DOMAIN}.plist`],
      ['reg', 'ClaudeCode.reg'],
    ]) {
      const first = await rolloutOf(format, { merge: POLICY, options: { keepDays: 3 } })
      const second = await rolloutOf(format, { merge: first.bytes(name) })
      expect(second.bytes(name)).toEqual(first.bytes(name))
      expect(policyDiffs(second)).toEqual([expect.stringContaining('stays as it is')])
    }
  })

  test.each([
    ['mobileconfig', `${DOMAIN}.mobileconfig`, 'rollback.mobileconfig'],
    ['plist', `${DOMAIN}.plist`, 'rollback.plist'],
    ['reg', 'ClaudeCode.reg', 'rollback.reg'],
    ['server', 'managed-settings.json', 'rollback.json'],
  ])('comes back whole from the rollback of %s, also after a second export', async (format, name, rollback) => {
    for (const merge of [...Object.values(KINDS), build({ Owner: 'IT', Settings: JSON.stringify(POLICY) })]) {
      const first = await rolloutOf(format, { merge, options: { keepDays: 3 } })
      const second = await rolloutOf(format, { merge: first.bytes(name), options: { writer: 'haiku' } })
      expect(second.text(rollback)).toBe(first.text(rollback))
      expect((await parsePolicyFile(second.bytes(rollback), rollback)).settings).toMatchObject(POLICY)
      expect(second.text(rollback)).not.toContain('carryover@')
      for (const { text } of [first, second]) {
        expect(/## Roll back\n\n(.*)/.exec(text('README.md'))[1]).toMatch(new RegExp(`^(1. )?\\w+ \`${rollback}\``))
      }
    }
  })

  test("keeps in its rollback another plugin's entries, and ours where they have the admin's own source", async () => {
    const withOurs = (await rolloutOf('reg', { merge: POLICY })).text('ClaudeCode.group-policy.txt')
    const other = await rolloutOf('reg', { merge: withOurs, plugin: OTHER_PLUGIN })
    expect(other.text('rollback.group-policy.txt')).toBe(withOurs)
    const fromGit = await forServer(POLICY)
    expect(JSON.parse((await rolloutOf('reg', { merge: fromGit })).text('rollback.group-policy.txt'))).toEqual(fromGit)
  })

  test('keeps the ref of its marketplace, unless another is given', async () => {
    const sourceIn = (policy) => policy.extraKnownMarketplaces.carryover.source
    const pinned = await forServer(POLICY, { git: { url: GIT_URL, ref: 'stable' } })
    expect(sourceIn(pinned)).toEqual({ source: 'git', url: GIT_URL, ref: 'stable' })
    expect(await forServer(pinned)).toEqual(pinned)
    expect(sourceIn(await forServer(pinned, { git: { url: GIT_URL, ref: 'v2' } })).ref).toBe('v2')
    sourceIn(pinned).ref = '$(id)'
    await expect(forServer(pinned)).rejects.toThrow('is no branch or tag')
  })

  test('that has no keys but ours is rolled back without a preference file, which would be empty', async () => {
    for (const merge of [{}, (await rolloutOf('plist')).bytes(`${DOMAIN}.plist`)]) {
      const { files, text } = await rolloutOf('plist', { merge })
      expect(files.filter(({ path }) => path.startsWith('rollback'))).toEqual([])
      expect(text('README.md')).toContain('## Roll back\n\n1. Take the profile out of scope.')
    }
  })

  test('loses our entries in its rollback also when the repository moves', async () => {
    const moved = await rolloutOf('server', {
      merge: await forServer(POLICY),
      git: { url: 'https://example.com/new.git' },
    })
    expect(moved.text('rollback.json')).toBe((await rolloutOf('server', { merge: POLICY })).text('rollback.json'))
  })

  test('keeps its alias, since the canonical key beside it would drop its marketplaces', async () => {
    const merged = await forServer({ additionalMarketplaces: { site: { source: { source: 'github', repo: 'a/b' } } } })
    expect(Object.keys(merged.additionalMarketplaces)).toEqual(['site', 'carryover'])
    expect(merged).not.toHaveProperty('extraKnownMarketplaces')
  })

  test('that a plist holds as JSON under Settings stays there', async () => {
    const { text } = await rolloutOf('plist', { merge: build({ Owner: 'IT', Settings: '{"model":null}' }) })
    const { Settings, ...beside } = parse(text(`${DOMAIN}.plist`))
    expect(beside).toEqual({ Owner: 'IT' })
    expect(Object.keys(JSON.parse(Settings))).toEqual([
      'model',
      'extraKnownMarketplaces',
      'enabledPlugins',
      'appendPlugins',
    ])
  })
})

/** A binary plist of a few hundred bytes whose every array names the next one twice. */
function bomb(depth) {
  const objects = [
    [0xd1, 1, 2],
    [0x51, 0x61],
    ...Array.from({ length: depth }, (_, at) => [0xa2, at + 3, at + 3]),
    [0x09],
  ]
  const offsets = objects.map((_, index) => 8 + objects.slice(0, index).flat().length)
  const trailer = Buffer.alloc(32)
  trailer.set([1, 1], 6)
  trailer[15] = objects.length
  trailer[31] = 8 + objects.flat().length
  return Buffer.concat([Buffer.from('bplist00'), Buffer.from([...objects.flat(), ...offsets]), trailer])
}

describe('an export is refused', () => {
  test.each([
    ['of an empty file', 'reg', ' \r\n', 'policy is empty'],
    ['of JSON with a comment', 'reg', '{\n// note\n}', /comment.*line 2/],
    ['of a list', 'reg', '[]', 'is not a JSON object'],
    ['of a file in a code page', 'reg', Buffer.from('{"a":"Zoë"}', 'latin1'), 'neither UTF-8 nor UTF-16'],
    ['of a profile cut short', 'plist', PROFILE.slice(0, 900), 'cannot be read as a property list'],
    ['of a web page', 'plist', '<html><body>Sign in</body></html>', 'cannot be read as a property list'],
    ['of a profile for something else', 'plist', profileOf({ PayloadType: 'com.apple.dock' }), 'has no payload for'],
    ['of two payloads', 'plist', profileOf({ PayloadType: DOMAIN }, { PayloadType: DOMAIN }), 'in 2 places'],
    ['of an encrypted profile', 'plist', build({ EncryptedPayloadContent: Buffer.of(1) }), 'is an encrypted profile'],
    ['of a date beyond the calendar', 'plist', buildBinary({ a: new Date(8e15) }), 'an impossible date'],
    ['of a plist that unfolds without end', 'plist', bomb(50), 'more than 200000 values'],
    ['of null in a plist', 'plist', { a: { b: [null] } }, 'a > b > 0 is null, which a property list cannot hold'],
    ['of a control character in a profile', 'mobileconfig', { a: '\u001b[1m' }, 'text with a control character'],
    ['of a date in JSON', 'server', build({ a: new Date(0) }), 'a is a date, which JSON cannot hold'],
    ['of data in the registry', 'reg', build({ a: Buffer.of(1) }), 'a is binary data'],
    ['of a number that would be rounded', 'server', '{"a":12345678901234567890}', 'too large to keep exactly'],
    ['of endless nesting', 'reg', `{"a":${'['.repeat(9000)}${']'.repeat(9000)}}`, 'nested more than 100 deep'],
    [
      'of XML that its reader would guess at',
      'plist',
      build({ a: 'b' }).replace('>b<', '>&nbsp;<'),
      'entity not found',
    ],
    ['of an allowlist', 'reg', { strictKnownMarketplaces: [] }, 'strictKnownMarketplaces in policy does not allow'],
    ['of hooks turned off', 'script', { disableAllHooks: true }, 'disableAllHooks in policy'],
    ['of the plugin turned off', 'server', { enabledPlugins: { 'carryover@carryover': false } }, 'to false'],
    ['of a marketplace that serves others', 'reg', { enabledPlugins: { 'lint@carryover': true } }, 'one that lacks it'],
    ['of a policy helper', 'plist', { policyHelper: { path: '/usr/bin/true' } }, 'has a policyHelper'],
    ['of a list that Claude Code drops', 'reg', { appendPlugins: [1] }, 'would ignore ours'],
    ['of a profile that would hide the drop-in', 'script', PROFILE, 'would hide the drop-in'],
  ])('because %s', async (_, format, merge, text) => {
    const attempt = rolloutOf(format, { merge })
    await expect(attempt).rejects.toThrow(text)
    await expect(attempt).rejects.toBeInstanceOf(ProblemError)
  })

  test('only where the policy blocks every platform that it is for', async () => {
    const allowlist = [{ source: 'directory', path: '/etc/claude-code/marketplaces/carryover' }]
    const { notes } = await rolloutOf('script', { merge: { strictKnownMarketplaces: allowlist } })
    expect(notes).toEqual([
      expect.stringContaining('only checked'),
      expect.stringMatching(/^On macOS, .*Application Support/),
    ])
  })
})

test('a dropped hook is named without its secrets', async () => {
  const hook = { type: 'http', url: 'https://example.com/secret', headers: { Authorization: 'secret' } }
  const earlier = { policy: { hooks: { Stop: [{ hooks: [hook] }] } }, pins: new Map() }
  expect(dropped(await rolloutOf('reg', { merge: POLICY }), earlier)).toEqual([
    'hooks > Stop > {"hooks":[{"type":"http","url":"https://example.com/<hidden>","headers":{"Authorization":"<hidden>"}}]}',
  ])
})

test('a damaged file gives an export or a clear refusal, and never a crash', async () => {
  const originals = [...Object.values(KINDS), PROFILE, buildBinary(parse(PROFILE))].map((kind) => Buffer.from(kind))
  const edit = fc.tuple(fc.nat(), fc.nat(8), fc.oneof(fc.uint8Array({ maxLength: 3 }), fc.string({ maxLength: 4 })))
  const damaged = fc.tuple(fc.constantFrom(...originals), fc.array(edit, { minLength: 1, maxLength: 3 }), fc.boolean())
  const apply = ([original, edits, keepsLength]) =>
    edits.reduce((bytes, [at, cut, insert]) => {
      const [start, added] = [at % (bytes.length + 1), Buffer.from(insert)]
      return Buffer.concat([
        bytes.subarray(0, start),
        added,
        bytes.subarray(start + (keepsLength ? added.length : cut)),
      ])
    }, original)
  await fc.assert(
    fc.asyncProperty(damaged.map(apply), fc.constantFrom('mobileconfig', 'reg', 'server'), async (merge, format) => {
      const outcome = await rolloutOf(format, { merge }).then(policyDiffs, (error) => error)
      if (!Array.isArray(outcome)) expect(outcome).toBeInstanceOf(ProblemError)
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 2000) },
  )
})
