import { statSync, symlinkSync } from 'node:fs'
import { basename } from 'node:path'
import { expect, test } from 'vitest'
import { pointerFile } from '../../../src/handoff/locations.ts'
import { fillUp, inSandbox, say, until, VERSIONS } from '../../harness/index.ts'
import { idDaysAgo, siteIn, store } from '../../harness/stored-handoffs.ts'
import { CLAUDE, FOLDER, machineWith, pagesOf } from './machine.ts'

const SESSION = '0b5e7a52-6d0e-4c8f-9d57-3f1f0a6c2b11'
const VIEWER = '127.0.0.1:3846'
const STREAM = ['--output-format', 'stream-json', '--verbose']
const KEY = `ghp_${'a1B2'.repeat(9)}`

const pointerOf = (box) => pointerFile(`${box.home}/.claude`, SESSION)
const linkOf = (box) => JSON.parse(box.read(pointerOf(box))).link
const run = (box, ...args) => box.claude(['-p', 'Do the long task.', ...args, ...CLAUDE])
const linesOf = ({ stdout }) =>
  stdout
    .trim()
    .split('\n')
    .map(JSON.parse)
    .flatMap((event) => (event.subtype === 'ui_log' ? event.text : []))

/** Runs Claude Code and then reads the conversation's link, in one sandbox, since the server ends with it. */
async function runAndRead(box, flags, env = {}) {
  const read = `fetch(require('${pointerOf(box)}').link).then((r) => r.text(), () => 'refused').then(console.log)`
  const script = 'claude -p go "$@" >/dev/null; node -e "$0"'
  return (await box.run(['sh', '-c', script, read, ...flags, ...CLAUDE], { env })).stdout
}

/** Lets the five minutes between two starts of the server go by. */
const letTimePass = (box) => box.write('~/.claude/carryover/viewer/127.0.0.1_3846.json', { format: 1, startedAt: 0 })

inSandbox('pages from real handoffs', () => {
  test.each(VERSIONS)('on %s the pages of a run are private, masked, measured and linked both ways', async (client) => {
    const box = await machineWith({}, { client })
    box.api.story(...fillUp(), ...fillUp(), say('Finished.', { tokens: 21_000 }))
    const { stdout, stderr } = await box.claude([
      '-p',
      `Deploy <b>now</b> with ${KEY}`,
      '--session-id',
      SESSION,
      ...CLAUDE,
    ])
    expect([stdout, stderr]).toEqual(['Finished.\n', ''])

    const { handoffs } = JSON.parse((await box.carryover(['handoffs', '--json'])).stdout)
    const [second, first] = handoffs.map(({ page }) => box.read(page))
    expect(first).toContain(`href="${handoffs[0].id}.html"`)
    expect(second).toContain(`href="${handoffs[1].id}.html"`)
    expect(second).toContain('230k → 21k tokens')
    expect(second).toContain('Deploy &#60;b&#62;now')
    expect(first + second).not.toContain(KEY)
    expect(statSync(box.path(handoffs[0].page)).mode & 0o777).toBe(0o600)
    expect(linkOf(box)).toBe(`file://${handoffs[0].page}`)
    expect(box.exists('~/.claude/carryover/viewer')).toBe(false)
  })

  test('in private storage the page is masked too, also when the command makes it anew', async () => {
    const box = await machineWith({ storage: 'private' })
    box.api.story(...fillUp(), say('Finished.'))
    await box.claude(['-p', `Deploy with ${KEY}`, ...CLAUDE])
    const { stdout } = await box.carryover(['handoffs', 'open'], { env: { BROWSER: 'true' } })
    const page = box.read(new URL(stdout).pathname)
    expect([page.includes('Deploy with'), page.includes(KEY), box.exists('.carryover')]).toEqual([true, false, false])
  })

  test("a link planted in a page's place is never written through", async () => {
    const box = await machineWith()
    box.write('~/notes', 'mine')
    box.mkdir(FOLDER)
    for (let second = 0; second < 100; second++) {
      symlinkSync(`${box.home}/notes`, box.path(`${FOLDER}/${idDaysAgo(-second / 86_400)}.html`))
    }
    box.api.story(...fillUp(), say('Finished.'))
    await run(box, '--session-id', SESSION)
    expect(box.read('~/notes')).toBe('mine')
    expect(box.read(new URL(linkOf(box)).pathname)).toContain('The scripted goal.')
  })
})

inSandbox('the page server with the real client', () => {
  test.each(VERSIONS)(
    'on %s a short link outlives the conversation, and works again when it is resumed',
    async (client) => {
      const box = await machineWith({ viewer: VIEWER }, { client })
      box.api.story(...fillUp(), say('Finished.'))
      expect(await runAndRead(box, ['--session-id', SESSION])).toContain('The scripted goal.')
      expect(linkOf(box)).toMatch(/^http:\/\/127\.0\.0\.1:3846\/[\w-]{22}$/)
      expect(box.list('~/.claude/carryover/viewer/links')).toHaveLength(1)

      letTimePass(box)
      expect(await runAndRead(box, [])).toBe('refused\n')
      expect(await runAndRead(box, ['--resume', SESSION], { AUTO_HANDOFF_DISABLE: '1' })).toBe('refused\n')
      expect(await runAndRead(box, ['--resume', SESSION])).toContain('The scripted goal.')
    },
  )

  test.each([
    ['the port is taken', '127.0.0.1:8787', true, 'another program has port 8787'],
    ['there is no Node', VIEWER, false, 'it needs Node'],
  ])('when %s, links are to the file and the user is told once', async (_, viewer, hasNode, cause) => {
    const box = await machineWith({ viewer }, { hasNode })
    // News that comes after a headless run's last reply is not printed.
    const secondId = () =>
      pagesOf(box)
        .map((name) => basename(name, '.html'))
        .sort()[1]
    const after = until(() => secondId() && box.exists(pointerOf(box)) && box.read(pointerOf(box)).includes(secondId()))
    box.api.story(...fillUp(), ...fillUp(), say('Finished.', { after }))
    const lines = linesOf(await run(box, '--session-id', SESSION, ...STREAM))
    expect(pagesOf(box)).toHaveLength(2)
    expect(lines.filter((line) => line.includes('page server'))).toEqual([expect.stringContaining(cause)])
    expect(linkOf(box)).toMatch(`file://${FOLDER}/`)
  })
})

inSandbox('keepDays', () => {
  const [old, recent] = [idDaysAgo(31), idDaysAgo(29)]

  async function withOldHandoff(options) {
    const box = await machineWith(options)
    const { path } = store(siteIn(box), old)
    store(siteIn(box), recent)
    box.write(`${FOLDER}/notes.md`, 'mine')
    return { box, path }
  }

  test('deletes our old files when a session starts, under the guard too, and follows no link', async () => {
    const { box, path } = await withOldHandoff({ keepDays: 30 })
    box.write('/etc/claude-code/managed-settings.json', { permissions: { deny: [] } })
    const pending = path.replace(/json$/, 'pending.json')
    box.write(pending, {})
    const planted = `${idDaysAgo(40)}.md`
    symlinkSync('notes.md', box.path(`${FOLDER}/${planted}`))
    await run(box)
    expect(box.list(FOLDER)).toEqual([planted, `${recent}.html`, `${recent}.md`, 'notes.md'])
    expect([box.exists(path), box.exists(pending)]).toEqual([false, false])
  })

  test('does not go through a link in the place of our folder', async () => {
    const box = await machineWith({ keepDays: 30 })
    box.write(`other/handoff/${old}.md`, 'mine')
    symlinkSync('other', box.path('.carryover'))
    await run(box)
    expect(box.list('other/handoff')).toEqual([`${old}.md`])
  })

  test('deletes nothing by default', async () => {
    const { box } = await withOldHandoff({})
    await run(box)
    expect(box.list(FOLDER)).toHaveLength(5)
  })

  test('spares the handoff that a resumed conversation came from', async () => {
    const { box, path } = await withOldHandoff({})
    await run(box, '--session-id', SESSION)
    box.write(pointerOf(box), { format: 1, record: path })
    box.write('~/.claude/settings.json', { pluginConfigs: { carryover: { options: { keepDays: 1 } } } })
    await run(box, '--resume', SESSION)
    expect(pagesOf(box)).toEqual([`${old}.html`])
  })
})
