import { renameSync, rmSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { timeOf } from '../../../src/store/paths.ts'
import { inSandbox, newMachine, openTerminal } from '../../harness/index.ts'
import { idDaysAgo, siteIn, store, storeAsReleased } from '../../harness/stored-handoffs.ts'

const FIRST = 'handoff-20260102T090000Z'
const SECOND = 'handoff-20260103T100000Z'
const FOLDER = '/project/.carryover/handoff'
const STATE = '/home/dev/.claude/carryover'

async function withTwoHandoffs() {
  const box = await newMachine()
  const words = [{ text: 'The password is hunter22.' }]
  const first = await store(siteIn(box), FIRST, {
    goal: 'Move billing',
    ledger: { words },
    tokensAfter: { tokens: 9460, isEstimate: false },
  })
  const brief = { writer: 'haiku' }
  const second = await store(siteIn(box), SECOND, {
    after: first,
    goal: 'Test \x1b[2Jit',
    brief,
    ledger: { words: [...words, { text: 'Go on.' }] },
  })
  return {
    box,
    first,
    second,
    handoffs: (...args) => box.carryover(['handoffs', ...args], { env: { BROWSER: 'true' } }),
  }
}

inSandbox('carryover handoffs', () => {
  test('the list has the newest first, in local time with its zone, from any folder of the project', async () => {
    const { box } = await withTwoHandoffs()
    box.mkdir('src/deep')
    const { stdout } = await box.carryover(['handoffs'], { cwd: '/project/src/deep', env: { TZ: 'Asia/Kolkata' } })
    expect(stdout.split('\n')).toEqual([
      'ID                        TIME                       TOKENS       WRITER  GOAL',
      `${SECOND}  2026-01-03 15:30 UTC+5:30  231k → ~18k  haiku   Test \ufffd[2Jit`,
      `${FIRST}  2026-01-02 14:30 UTC+5:30  231k → 9.5k  draft   Move billing`,
      '',
    ])
  })

  test('--json is one object, and a handoff without a record is in it too', async () => {
    const { box, second, handoffs: run } = await withTwoHandoffs()
    box.write(`${FOLDER}/handoff-20250101T000000Z.md`, '# From another machine')
    const { schema, root, handoffs } = JSON.parse((await run('--json')).stdout)
    expect([schema, root, handoffs.length]).toEqual([1, '/project', 3])
    expect(handoffs[0]).toEqual({
      ...{ id: SECOND, createdAt: '2026-01-03T10:00:00Z', goal: 'Test \x1b[2Jit', writer: 'haiku', mode: 'in-place' },
      ...{ tokensBefore: { tokens: 231_000, isEstimate: false }, tokensAfter: { tokens: 18_400, isEstimate: true } },
      ...{ previous: FIRST, branch: null, project: '/project', file: second.file, page: second.page },
      shareable: `${FOLDER}/${SECOND}.md`,
    })
    expect(handoffs[2]).toMatchObject({ createdAt: '2025-01-01T00:00:00Z', goal: null, page: null })
  })

  test("the repository's worktrees and subfolders are listed with their branch, and no other repository", async () => {
    const { box } = await withTwoHandoffs()
    await box.sh(
      'git init -q && git -c user.name=a -c user.email=a@b commit -qm First --allow-empty && git worktree add -q ~/side && git init -q other && mkdir api',
    )
    const places = { '/home/dev/side': 'side', '/project/api': 'main', '/project/other': 'theirs' }
    for (const [root, branch] of Object.entries(places))
      await store(siteIn(box, root), 'handoff-20260104T000000Z', { goal: `In ${root}`, ledger: { branch } })
    const list = async (cwd) => (await box.carryover(['handoffs'], { cwd })).stdout
    expect(await list('/project')).toMatch(/BRANCH +FOLDER +GOAL.* main +api +In/s)
    for (const cwd of ['/project', '/project/api', '/home/dev/side']) {
      expect((await list(cwd)).match(/In \S+|Move billing/g).sort()).toEqual([
        'In /home/dev/side',
        'In /project/api',
        'Move billing',
      ])
    }
    expect((await list('/project/other')).match(/^handoff-/gm)).toHaveLength(1)
    expect((await box.carryover(['handoffs', 'show'])).stdout).toContain('Go on.')
    box.mkdir('empty/.git')
    expect(await list('/project/empty')).toBe('There are no handoffs in /project/empty yet.\n')
    expect(await box.carryover(['handoffs', 'show'], { cwd: '/project/empty' })).toMatchObject({ code: 1, stdout: '' })
  })

  test('of two handoffs of one second in two folders, the later is first', async () => {
    const box = await newMachine()
    await box.sh('git init -q && mkdir api web')
    for (const [id, roots] of [
      [FIRST, ['api', 'web']],
      [SECOND, ['web', 'api']],
    ]) {
      for (const [at, root] of roots.entries())
        await store(siteIn(box, `/project/${root}`), id, {
          goal: root,
          createdAt: timeOf(id).replace('Z', `.${at}00Z`),
        })
    }
    const { handoffs } = JSON.parse((await box.carryover(['handoffs', '--json'])).stdout)
    expect(handoffs.map(({ goal }) => goal)).toEqual(['api', 'web', 'web', 'api'])
  })

  test('a renamed project still has its exact handoffs', async () => {
    const box = await newMachine()
    box.mkdir('~/old')
    await store(siteIn(box, '/home/dev/old'), FIRST, { ledger: { firstPrompt: 'My own words.' } })
    renameSync(box.path('~/old'), box.path('~/new'))
    expect((await box.carryover(['handoffs', 'show'], { cwd: '/home/dev/new' })).stdout).toContain('My own words.')
  })

  test('show prints the exact latest with its whole ledger, or the one that an id, its start or a path names', async () => {
    const { box, first, handoffs } = await withTwoHandoffs()
    box.write(`${FOLDER}/handoff-20990101T000000Z.md`, '# Came with the repository')
    expect((await handoffs('show')).stdout).toMatch(/Test \ufffd\[2Jit.*The password is hunter22\..*Go on\./s)
    for (const name of [FIRST, '20260102', `.carryover/handoff/${FIRST}.md`, first.page]) {
      expect((await handoffs('show', name)).stdout).toMatch(/Move billing.*hunter22/s)
    }
    expect(await handoffs('show', '2026')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('2 handoffs start with 2026'),
    })
    expect(await handoffs('show', '/etc/passwd')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('has no handoff'),
    })
  })

  test("a teammate's file is shown and opened as an editor saved it, within a limit, and steers no terminal", async () => {
    const { box, handoffs } = await withTwoHandoffs()
    const path = `${FOLDER}/handoff-20250101T000000Z.md`
    box.write(path, Buffer.from('\ufeff# Café\r\n\x1b]0;title\x07', 'utf16le'))
    expect((await handoffs('show', '2025')).stdout).toBe('# Café\n\ufffd]0;title\ufffd\n')
    expect(box.read(new URL((await handoffs('open', '2025')).stdout).pathname)).toContain('\ufffd]0;title')
    await box.sh(`truncate -s 4G ${path}`)
    expect(await handoffs('show', '2025')).toMatchObject({ code: 1, stderr: expect.stringContaining('over 16 MiB') })
  })

  test('open makes the exact page anew, never through a link, and hands it to the browser or says what to do', async () => {
    const { box, first, second } = await withTwoHandoffs()
    box.write('~/notes', 'mine')
    rmSync(box.path(first.page))
    symlinkSync(`${box.home}/notes`, box.path(first.page))
    box.write('/bench/bin/xdg-open', '#!/bin/sh\necho "$@" > /tmp/opened\n', 0o755)
    const url = `file://${first.page}\n`
    expect(await box.carryover(['handoffs', 'open', FIRST])).toMatchObject({ code: 0, stdout: url })
    expect([box.read('/tmp/opened'), box.read('~/notes')]).toEqual([url, 'mine'])
    expect(box.read(first.page)).toMatch(new RegExp(`href="../${second.reference}.html".*hunter22`, 's'))
    const { code, stdout, stderr } = await box.carryover(['handoffs', 'open'], { env: { BROWSER: 'no-browser' } })
    expect([code, stdout]).toEqual([1, `file://${second.page}\n`])
    expect(stderr).toContain('no-browser could not open the page')
  })

  test("0.1.0's handoffs are listed, shown and opened, its files stay as they are, and doctor names them until they go", async () => {
    const box = await newMachine()
    const [first, second] = storeAsReleased(siteIn(box))
    const texts = () => box.list(FOLDER).map((name) => box.read(`${FOLDER}/${name}`))
    const before = texts()
    const run = (...args) => box.carryover(args, { env: { BROWSER: 'true' } })
    expect((await run('handoffs')).stdout).toMatch(/230k → 21k +draft +Test the retries.*\n.*fork +Port the invoice/)
    expect((await run('handoffs', 'show')).stdout).toBe(box.read(`${FOLDER}/${second.split('/')[1]}.md`))
    expect((await run('handoffs', 'open')).stdout).toBe(`file://${STATE}/projects/${second}.html\n`)
    expect(box.read(`${STATE}/projects/${second}.html`)).toMatch(
      /Ask about the limit.*2 \*\* attempt.*Never push.*runbook\.md.*Add the queue.*Is five retries/s,
    )
    expect(box.read(`${STATE}/projects/${first}.html`)).toContain(`${second}.html">Next`)
    expect(texts()).toEqual(before)

    const check = async (cwd) =>
      JSON.parse((await box.carryover(['doctor', '--no-probe', '--json'], { cwd })).stdout).checks.find(
        ({ id }) => id === 'old-handoffs',
      )
    expect(await check('/project')).toMatchObject({
      status: 'warn',
      message: expect.stringMatching(/of this project\. They may hold your prompts/),
    })
    expect((await check('/home/dev')).message).toContain('of 1 other project.')
    rmSync(box.path(FOLDER), { recursive: true })
    await store(siteIn(box), FIRST)
    expect((await check('/project')).status).toBe('pass')
    expect((await run('handoffs', 'show')).stdout).toContain('Never push to main.')
  })

  test('prune shows what would go, without a terminal deletes only with --yes, and reaches other projects if asked', async () => {
    const box = await newMachine()
    const [old, recent] = [idDaysAgo(31), idDaysAgo(29)]
    const after = await store(siteIn(box), old)
    const kept = await store(siteIn(box), recent, { after })
    const other = await store(siteIn(box, '/home/dev/deleted'), old)
    const prune = (...flags) => box.carryover(['handoffs', 'prune', '--older-than', '30d', ...flags])
    const asked = await prune()
    expect([asked.code, asked.stdout.includes(old), asked.stdout.includes(recent)]).toEqual([2, true, false])
    expect([asked.stderr.includes('--yes'), box.list(FOLDER).length]).toEqual([true, 3])
    expect((await prune('--yes')).stdout).toContain('Deleted 1 handoff.')
    expect([box.list(FOLDER), box.exists(other.file)]).toEqual([['.gitignore', `${recent}.md`], true])
    expect(box.read(kept.page)).not.toContain(old)
    expect((await prune('--all-projects', '--yes')).stdout).toMatch(/\/home\/dev\/deleted.*Deleted 1 handoff/s)
    expect([box.exists(other.file), box.exists(kept.file)]).toEqual([false, true])
  })

  test('a bad age is refused, a mistyped command gets a suggestion, and a reader that stops early gets no error', async () => {
    const { box, handoffs } = await withTwoHandoffs()
    for (const age of ['30', '1m', '-1d', '']) {
      expect(await handoffs('prune', `--older-than=${age}`, '--yes')).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('such as 12h, 30d or 8w'),
      })
    }
    expect(box.list(FOLDER)).toHaveLength(3)
    expect(await box.carryover(['handofs'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('mean handoffs?'),
    })
    box.write(`${FOLDER}/handoff-20250101T000000Z.md`, 'line\n'.repeat(200_000))
    expect(await box.sh('carryover handoffs show 2025 | head -1')).toEqual({ code: 0, stdout: 'line\n', stderr: '' })
  })

  test('uninstall --purge lists what goes, asks, and leaves only what is not ours', async () => {
    const { box } = await withTwoHandoffs()
    box.write('~/other/.carryover/handoff/notes.md', 'mine')
    await store(siteIn(box, '/home/dev/other'), FIRST)
    box.write('~/elsewhere/file', 'mine')
    symlinkSync('/home/dev/elsewhere', box.path(`${STATE}/link`))
    await box.carryover(['setup', '--yes'])
    const purge = (...flags) => box.carryover(['uninstall', '--purge', ...flags])
    expect(await purge()).toMatchObject({ code: 2, stdout: expect.stringContaining(`${FOLDER} (3 files)`) })
    expect(JSON.parse((await purge('--dry-run', '--json')).stdout).deleted).toContain(`${FOLDER}/${FIRST}.md`)
    expect([box.exists(STATE), box.list(FOLDER).length]).toEqual([true, 3])
    expect(await purge('--yes')).toMatchObject({ code: 0, stdout: expect.stringContaining('and so is what it stored') })
    expect([box.exists(STATE), box.list('.'), box.read('~/elsewhere/file')]).toEqual([false, [], 'mine'])
    expect(box.list('~/other/.carryover/handoff')).toEqual(['.gitignore', 'notes.md'])
    expect(box.list('~/.claude').filter((name) => /settings|carryover/.test(name))).toEqual([])
  })
}, ['git'])

inSandbox('deleting in a terminal', () => {
  const prune = ['handoffs', 'prune', '--older-than', '1h']
  test.each([
    [prune, 'Move billing.*Delete 2 handoffs', 'y', 0, 1],
    [prune, 'Move billing.*Delete 2 handoffs', 'Enter', 130, 3],
    [prune, 'Move billing.*Delete 2 handoffs', 'C-c', 130, 3],
    [['uninstall', '--purge'], 'Deleted for good.*Make these changes', 'Enter', 130, 3],
  ])('%j shows "%s", and the answer %s exits %i and leaves %i files', async (args, shown, key, code, files) => {
    const { box } = await withTwoHandoffs()
    const terminal = await openTerminal(box, ['carryover', ...args])
    await terminal.sees(new RegExp(shown, 's'))
    await terminal.press(key)
    await terminal.sees(`[exit ${code}]`)
    expect(box.list(FOLDER)).toHaveLength(files)
  })
}, ['tmux'])
