import { rmSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { inSandbox, newMachine, openTerminal } from '../../harness/index.ts'
import { idDaysAgo, siteIn, store } from '../../harness/stored-handoffs.ts'

const FIRST = 'handoff-20260102T090000Z'
const SECOND = 'handoff-20260103T100000Z'
const FOLDER = '/project/.carryover/handoff'

async function withTwoHandoffs() {
  const box = await newMachine()
  store(siteIn(box), FIRST, { goal: 'Move billing', tokensAfter: { tokens: 9460, isEstimate: false } })
  store(siteIn(box), SECOND, { goal: 'Test \x1b[2Jit', writer: 'haiku', earlier: [FIRST] })
  return box
}

inSandbox('carryover handoffs', () => {
  test('the list has the newest first, in local time, from any folder of the project', async () => {
    const box = await withTwoHandoffs()
    box.mkdir('src/deep')
    const { stdout } = await box.carryover(['handoffs'], { cwd: '/project/src/deep', env: { TZ: 'Asia/Tokyo' } })
    expect(stdout.split('\n')).toEqual([
      'ID                        TIME              TOKENS       WRITER  GOAL',
      `${SECOND}  2026-01-03 19:00  231k → ~18k  haiku   Test \ufffd[2Jit`,
      `${FIRST}  2026-01-02 18:00  231k → 9.5k  draft   Move billing`,
      '',
    ])
  })

  test('--json is one object, and a handoff without a record is in it too', async () => {
    const box = await withTwoHandoffs()
    box.write(`${FOLDER}/handoff-20250101T000000Z.md`, '# From before the project was moved')
    const { schema, root, handoffs } = JSON.parse((await box.carryover(['handoffs', '--json'])).stdout)
    expect([schema, root, handoffs.length]).toEqual([1, '/project', 3])
    expect(handoffs[0]).toEqual({
      id: SECOND,
      createdAt: '2026-01-03T10:00:00Z',
      goal: 'Test \x1b[2Jit',
      writer: 'haiku',
      mode: 'in-place',
      tokensBefore: { tokens: 231_000, isEstimate: false },
      tokensAfter: { tokens: 18_400, isEstimate: true },
      previous: FIRST,
      file: `${FOLDER}/${SECOND}.md`,
      page: `${FOLDER}/${SECOND}.html`,
    })
    expect(handoffs[2]).toMatchObject({ createdAt: '2025-01-01T00:00:00Z', goal: null, page: null })
  })

  test("a repository inside the project has none of the project's handoffs", async () => {
    const box = await withTwoHandoffs()
    box.mkdir('other/.git')
    const cwd = '/project/other'
    expect(await box.carryover(['handoffs'], { cwd })).toMatchObject({
      code: 0,
      stdout: `There are no handoffs in ${cwd} yet.\n`,
    })
    expect(await box.carryover(['handoffs', 'show'], { cwd })).toMatchObject({ code: 1, stdout: '' })
  })

  test('show prints the latest, or the one that an id, its start or a path names', async () => {
    const box = await withTwoHandoffs()
    box.write(`${FOLDER}/handoff-20990101T000000Z.md`, '# Came with the repository')
    const show = (...name) => box.carryover(['handoffs', 'show', ...name])
    expect((await show()).stdout).toBe(`# Text of ${SECOND}\n`)
    for (const name of [FIRST, '20260102', `.carryover/handoff/${FIRST}.md`]) {
      expect((await show(name)).stdout).toBe(`# Text of ${FIRST}\n`)
    }
    expect(await show('2026')).toMatchObject({ code: 1, stderr: expect.stringContaining('2 handoffs start with 2026') })
    expect(await show('/etc/passwd')).toMatchObject({ code: 1, stderr: expect.stringContaining('has no handoff') })
  })

  test('show reads a file that an editor saved as UTF-16, and lets nothing in it steer the terminal', async () => {
    const box = await withTwoHandoffs()
    box.write(`${FOLDER}/${SECOND}.md`, Buffer.from('\ufeff# Café\r\n\x1b]0;title\x07', 'utf16le'))
    expect((await box.carryover(['handoffs', 'show'])).stdout).toBe('# Café\n\ufffd]0;title\ufffd\n')
  })

  test('open makes the page anew, never through a link, and hands it to the browser', async () => {
    const box = await withTwoHandoffs()
    box.write('~/notes', 'mine')
    rmSync(box.path(`${FOLDER}/${FIRST}.html`))
    symlinkSync(`${box.home}/notes`, box.path(`${FOLDER}/${FIRST}.html`))
    box.write('/bench/bin/xdg-open', '#!/bin/sh\necho "$@" > /tmp/opened\n', 0o755)
    const url = `file://${FOLDER}/${FIRST}.html\n`
    expect(await box.carryover(['handoffs', 'open', FIRST])).toMatchObject({ code: 0, stdout: url })
    expect(box.read('/tmp/opened')).toBe(url)
    expect(box.read(`${FOLDER}/${FIRST}.html`)).toContain(`<a href="${SECOND}.html">`)
    expect(box.read('~/notes')).toBe('mine')
  })

  test('with no browser, open still prints the address and says what to do', async () => {
    const box = await withTwoHandoffs()
    const { code, stdout, stderr } = await box.carryover(['handoffs', 'open'], { env: { BROWSER: 'no-browser' } })
    expect([code, stdout]).toEqual([1, `file://${FOLDER}/${SECOND}.html\n`])
    expect(stderr).toContain('no-browser could not open the page')
  })

  test('prune shows what would go, and without a terminal deletes only with --yes', async () => {
    const box = await newMachine()
    const [old, recent] = [idDaysAgo(31), idDaysAgo(29)]
    for (const id of [old, recent]) store(siteIn(box), id)
    const asked = await box.carryover(['handoffs', 'prune', '--older-than', '30d'])
    expect([asked.code, asked.stdout.includes(old), asked.stdout.includes(recent)]).toEqual([2, true, false])
    expect(asked.stderr).toContain('--yes')
    expect(box.list(FOLDER)).toHaveLength(4)
    expect((await box.carryover(['handoffs', 'prune', '--older-than', '30d', '--yes'])).stdout).toContain(
      'Deleted 1 handoff.',
    )
    expect(box.list(FOLDER)).toEqual([`${recent}.html`, `${recent}.md`])
  })

  test.each(['30', '1m', '-1d', ''])('prune refuses the age "%s"', async (age) => {
    const box = await withTwoHandoffs()
    const { code, stderr } = await box.carryover(['handoffs', 'prune', `--older-than=${age}`, '--yes'])
    expect([code, box.list(FOLDER).length]).toEqual([2, 4])
    expect(stderr).toContain('such as 12h, 30d or 8w')
  })

  test('a mistyped command gets a suggestion, and a reader that stops early gets no error', async () => {
    const box = await withTwoHandoffs()
    expect(await box.carryover(['handofs'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('mean handoffs?'),
    })
    box.write(`${FOLDER}/${SECOND}.md`, 'line\n'.repeat(200_000))
    expect(await box.sh('carryover handoffs show | head -1')).toEqual({ code: 0, stdout: 'line\n', stderr: '' })
  })
})

inSandbox('carryover handoffs prune in a terminal', () => {
  test.each([
    ['y', 0, 0],
    ['Enter', 130, 4],
    ['C-c', 130, 4],
  ])('the answer %s exits %i and leaves %i files', async (key, code, files) => {
    const box = await withTwoHandoffs()
    const terminal = await openTerminal(box, ['carryover', 'handoffs', 'prune', '--older-than', '1h'])
    expect(await terminal.sees('Delete 2 handoffs?')).toContain('Move billing')
    await terminal.press(key)
    await terminal.sees(`[exit ${code}]`)
    expect(box.list(FOLDER)).toHaveLength(files)
  })
}, ['tmux'])
