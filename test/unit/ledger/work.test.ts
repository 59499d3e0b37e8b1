import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { tokensOf } from '../../../src/handoff/tokens.ts'
import { called, itemsOf, ledgerOf, textOf } from './scenes.ts'

const ran = (command: string, output = 'ok') => called('Bash', { command }, output, { isError: /^Exit/.test(output) })
const linesOf = (...steps) => itemsOf(textOf(ledgerOf(steps)), /^Commands/)

describe("the project's commands", () => {
  test.each([
    ['npm test 2>&1 | tail -20', ['npm test']],
    [
      'cd web && CI=1 pnpm build > out.log && ./deploy.sh "a; b"',
      ['cd web && CI=1 pnpm build', 'cd web && ./deploy.sh "a; b"'],
    ],
    ["ID=$(gh api x --jq 'select(.a) | .b'); proxy git log; time make", ['make']],
    ['(cd api; zig build test)', ['cd api && zig build test']],
    ["# it's slow\ncargo test \\\n  --all", ['cargo test --all']],
    ['for n in 1 2; do timeout 9 pytest -x; done', ['timeout 9 pytest -x']],
    ['git commit -m "$(cat <<\'EOF\'\nmake it "work"\nEOF\n)" && make', ['make']],
    ["cat > a.sh <<'EOF'\nmake all\nEOF\nbash a.sh", ['bash a.sh']],
    ["python3 - <<'EOF'\nprint(1)", []],
    ['ls; grep -r x . | wc -l; git status && node -e "1"; N=$(wc -l < a)', []],
  ])('%j holds %j', (script, commands) =>
    expect(ledgerOf([ran(script)]).commands.map(({ command }) => command)).toEqual(commands),
  )

  test('the last outcome counts, across handoffs, and only one that still fails keeps its error', () => {
    const before = ledgerOf([ran('cd /project && make', 'Exit code 2\nerror: old'), ran('npm test')])
    const after = ledgerOf(
      [ran('make'), ran('npm test', `Exit code 1\n${'ok\n'.repeat(500)}FAIL a.ts\nwanted 2`)],
      before,
    )
    expect(itemsOf(textOf(after), /^Commands/)).toEqual([
      '`make`: passed',
      expect.stringMatching(/^`npm test`: failed \(ref \w{8}\): FAIL a.ts wanted 2$/),
    ])
  })

  test('nothing is said to have passed or failed that is not known to', () => {
    expect(linesOf(ran('make | tail'), ran('tsc | grep x', 'Exit code 1'), ran('mypy .; true'))).toEqual(
      ['make', 'tsc', 'mypy .'].map((command) => `\`${command}\`: no failure seen`),
    )
    expect(linesOf(ran('go test | tail', '--- FAIL: TestA'))[0]).toMatch(/failed .*FAIL: TestA/)
    expect(linesOf(ran('make && git push', 'Exit code 1'))[0]).toContain('it or another in the same call')
    expect(linesOf(called('Bash', { command: 'make deploy' }, "The user doesn't want to", { isError: true }))).toEqual(
      [],
    )
    expect(linesOf(ran('make'), called('Edit', { file_path: '/a' }))).toEqual(['`make`: before the last edit, passed'])
  })

  test('no script makes the reader throw or break a line', () => {
    const signs = ['"', "'", '\\', '\n', '<<', 'EOF', '$(', ')', '&&', '|', ';', ' ', 'make', 'cd ', '#', '>', 'A=']
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...signs), { size: 'medium' }), (parts) => {
        for (const { command } of ledgerOf([ran(parts.join(''))]).commands) expect(command).not.toContain('\n')
      }),
      { numRuns: 1000 },
    )
  })
})

test("the agent's side stays small, and keeps the usual command, the failure and the file that it returns to", () => {
  const read = (name: string) => called('Read', { file_path: `/project/${name}` })
  const busy = Array.from({ length: 150 }, (_, n) => [
    ran(`npm test -- -t "case ${n}"`),
    read(`src/module-${n}.ts`),
    called('Agent', { description: `Review ${n}` }, 'A long report. '.repeat(200)),
  ])
  const early = [
    ran('make lint'),
    ran('make lint'),
    ran('tsc', 'Exit code 2\nerror TS1: no'),
    read('SPEC.md'),
    read('SPEC.md'),
  ]
  const told = textOf(ledgerOf([early, busy]))
  for (const kept of ['`make lint`: passed', 'error TS1: no', 'SPEC.md (more than once)', 'module-149', '"Review 149"'])
    expect(told).toContain(kept)
  expect(told.length).toBeLessThan(1500 * 4)
  expect(tokensOf(textOf(ledgerOf([early, busy]), { budget: 1000 }))).toBeLessThanOrEqual(1000)
})

test("a report starts where the client's preface ends", () => {
  const preface = `  <tools-used-before-summary>Bash</tools-used-before-summary>\n  \n[Subagent hand-back] ${'A caution. '.repeat(45)}`
  const ledger = ledgerOf([[called('Agent', { description: 'Survey' }, `${preface}\n  Three stripes.`)]])
  expect(ledger.agents.map(({ report }) => report)).toEqual(['Three stripes.'])
})

test('a job stands until it is cancelled, and a new wakeup replaces the last', () => {
  const create = (id: string) =>
    called('CronCreate', { cron: '3 3 * * *', prompt: `Check ${id}` }, `Scheduled recurring job ${id} (daily)`)
  const wake = (prompt: string) => called('ScheduleWakeup', { prompt }, '', { result: { scheduledFor: 86_400_000 } })
  const ledger = ledgerOf([
    create('a1'),
    create('b2'),
    wake('First'),
    called('CronDelete', { id: 'a1' }),
    wake('Second'),
  ])
  expect(itemsOf(textOf(ledger), /^Scheduled/)).toEqual([
    'b2 (3 3 * * *): Check b2',
    'wakeup (once, at 1970-01-02T00:00:00.000Z): Second',
  ])
  expect(ledgerOf([called('ScheduleWakeup', { stop: true })], ledger).jobs).toHaveLength(1)
})
