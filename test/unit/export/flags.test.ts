import { expect, test } from 'vitest'
import { choicesOf } from '../../../src/cli/export/flags.ts'
import { pinnedOptions } from '../../../src/cli/shared-flags.ts'
import { CARRYOVER } from '../../../src/product/plugin.ts'

const choose = (format, flags) => choicesOf(format, { out: 'out', existingPolicy: false, ...flags })

test('options take the type of their row, and a value may hold an equals sign', () => {
  expect(
    pinnedOptions(CARRYOVER, [
      'threshold=150000',
      'writeAhead=false',
      'briefTemplate=12',
      'ignoreFiles=(?=x)',
      'viewer=',
    ]),
  ).toEqual({
    threshold: 150_000,
    writeAhead: false,
    briefTemplate: '12',
    ignoreFiles: '(?=x)',
    viewer: '',
  })
})

test.each([
  [['treshold=1'], 'there is no option "treshold"'],
  [['constructor=1'], 'there is no option'],
  [['threshold'], 'needs a value'],
  [['threshold='], 'must be a number'],
  [['threshold=150,000'], 'must be a number'],
  [['threshold=5'], 'a whole number from 60000'],
  [['keepDays=-1'], 'a whole number from 0'],
  [['writeAhead=yes'], 'true or false'],
  [['writer=Haiku'], 'one of fork, haiku'],
  [['ignoreFiles=('], 'a regular expression'],
  [['keepDays=1', 'keepDays=2'], 'given twice'],
])('%j is refused', (pairs, text) => {
  expect(() => pinnedOptions(CARRYOVER, pairs)).toThrow(text)
})

test.each([
  'https://org@dev.example.com/a/_git/b',
  'git@example.com:it/c.git',
  'ssh://git@example.com:22/c.git',
  'https://contoso@dev.example.com/contoso/_git/c',
  'file:///srv/c.git',
])('%s is a git URL', (source) => expect(choose('server', { source }).git.url).toBe(source))

test.each([
  ['server', { source: '/srv/c.git' }, 'must be a git URL'],
  ['server', { source: "https://example.com/it's.git" }, 'holds a quote mark'],
  ['server', { source: '--upload-pack=id' }, 'must be a git URL'],
  ['server', { source: 'https://example.com/a\nb' }, 'must be a git URL'],
  ['server', { source: 'https://me:secret@example.com/c.git' }, /^--source holds a password/],
  ['server', { source: 'https://ghp_abc123@example.com/c.git' }, 'or a token'],
  ['server', { source: `https://${'a1'.repeat(26)}@example.com/c.git` }, 'or a token'],
  ['script', { source: 'https://example.com/c.git' }, 'is for the "server" format'],
  ['script', { ref: 'stable' }, '--ref is for the "server" format'],
  ['server', { source: 'https://example.com/c.git#stable' }, 'Give the branch or tag as the ref'],
  ...['', '--force', 'a b', 'a..b', 'a;id', 'a/', 'a.lock'].map((ref) => [
    'server',
    { source: 'https://example.com/c.git', ref },
    'must name a branch or a tag',
  ]),
  ['script', { revision: '2' }, 'is for the "deb" and "rpm" formats'],
  ['rpm', { allowDowngrade: true }, 'rpm -U --oldpackage'],
  ['deb', { revision: '0' }, 'a whole number from 1'],
  ['script', { out: '' }, '--out must name a folder'],
])('%s with %j is refused', (format, flags, text) => {
  expect(() => choose(format, flags)).toThrow(text)
})
