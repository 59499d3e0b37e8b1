import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MAX_ROLLOUT_BYTES, parseRolloutFile } from '../../../src/export/rollout-file.ts'
import { ProblemError } from '../../../src/shared/problem.ts'

const FILE = `// The fleet.
{
  "merge": ["policy"],
  "plugins": {
    "carryover": { "options": { "keepDays": 30 }, "source": "git@example.com:it/c.git", "ref": "stable" },
    "./carryover": { "source": "git@example.com:it/a.git" },
  },
  "exports": [
    { "format": "server", "out": "out/server" },
    { "format": "deb", "out": "/srv/deb", "revision": 2, "allowDowngrade": true,
      "merge": [], "plugins": { "../audit": {} } },
  ],
}
`

const parse = (text) => parseRolloutFile('it/rollout.jsonc', text)

test("paths are taken from the file's folder, and an export's own keys replace the shared ones", () => {
  expect(parse(FILE)).toMatchObject([
    {
      ...{ format: 'server', out: 'it/out/server', merge: ['it/policy'], revision: 1, allowsDowngrade: false },
      plugins: [
        {
          folder: undefined,
          options: [{ name: 'keepDays', value: 30, where: 'it/rollout.jsonc:5' }],
          git: { ref: 'stable' },
        },
        { folder: 'it/carryover' },
      ],
    },
    { format: 'deb', out: '/srv/deb', merge: [], plugins: [{ folder: 'audit' }], revision: 2, allowsDowngrade: true },
  ])
})

test.each([
  ['"merge": ["policy"]', '"merges": ["policy"]', ':3: "merges" is no key here. The keys are merge, plugins, exports.'],
  ['"merge": ["policy"]', '"merge": "policy"', ':3: "merge" must be a list.'],
  ['"merge": ["policy"]', '"merge": [""]', ':3: an item of "merge" is empty.'],
  ['"merge": ["policy"],', '', `:9: an item of "exports" replaces or hides the fleet's whole policy.`],
  ['"options"', '"__proto__"', ':5: "__proto__" is no key here.'],
  ['"keepDays": 30', '"keepDays": 30, "keepDays": 3', ':5: "keepDays" is given twice.'],
  ['"stable"', '"a b"', ':5: "ref" must name a branch or a tag'],
  ['git@example.com:it/a.git', 'https://me:hush@example.com/a', ':6: "source" holds a password'],
  ['"source": "git@example.com:it/a.git"', '', ':9: an item of "exports" is a "server" export, so each plugin needs'],
  ['"server",', '"jamf",', ':9: "format" must be one of script,'],
  [', "out": "out/server"', '', ':9: an item of "exports" needs "out".'],
  ['"/srv/deb"', '"out"', ':10: an item of "exports" shares its folder with the "server" export.'],
  ['"deb",', '"script",', ':10: "revision" is for the "deb" and "rpm" formats.'],
  ['"deb",', '"rpm",', ':10: "allowDowngrade" has no effect on an rpm.'],
  ['"revision": 2', '"revision": 0.5', ':10: "revision" must be a whole number from 1.'],
  ['{ "../audit": {} }', '{}', ':11: "plugins" must hold 1 to 100 entries.'],
  ['"merge": [], ', '"merge": [] ', ':11: this is not JSON'],
])('%s written as %s is refused with its line', (right, wrong, cause) => {
  for (const ending of ['\n', '\r\n']) {
    expect(() => parse(FILE.replace(right, wrong).replaceAll('\n', ending))).toThrow(`it/rollout.jsonc${cause}`)
  }
})

test.each(['', '[', '{"a":', '/*', '"\\', '\0'])('a file full of %j is refused', (unit) => {
  expect(() => parse(unit.repeat(MAX_ROLLOUT_BYTES / (unit.length || 1)))).toThrow(ProblemError)
})

test('a damaged file gives exports or a refusal with a line, and never a crash', () => {
  const tokens = FILE.match(/"[^"]*"|\w+|[^"\w]/g)
  const edit = fc.tuple(fc.nat(tokens.length - 1), fc.oneof(fc.constantFrom('', ...tokens), fc.json({ maxDepth: 2 })))
  fc.assert(
    fc.property(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
      try {
        parse(edits.reduce((all, [at, token]) => all.with(at, token), tokens).join(''))
      } catch (error) {
        expect(error).toBeInstanceOf(ProblemError)
        expect(error.message).toMatch(/^it\/rollout\.jsonc:\d+: /)
      }
    }),
    { numRuns: Number(process.env.FUZZ_RUNS ?? 2000) },
  )
})
