import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import {
  bash,
  fillUp,
  inSandbox,
  newDeveloper,
  PLUGIN_DIR,
  SESSION,
  say,
  until,
  VERSIONS,
} from '../../harness/index.ts'
import { idDaysAgo, siteIn, store } from '../../harness/stored-handoffs.ts'

const VIEWER = '127.0.0.1:3846'
const POINTER = `/home/dev/.claude/carryover/sessions/${SESSION}.json`
const linkOf = ({ box }) => JSON.parse(box.read(POINTER)).link

/** Runs Claude Code and then reads the conversation's link, in one sandbox, since the server ends with it. */
async function runAndRead({ box }, flags, env = {}) {
  const read = `fetch(require('${POINTER}').link).then((r) => r.text(), () => 'refused').then(console.log)`
  const script = 'claude -p "Use DB_PASS=swordfish" "$@" >/dev/null; node -e "$0"'
  return (
    await box.run(['sh', '-c', script, read, ...flags, '--plugin-dir', PLUGIN_DIR, '--allowedTools', 'Bash'], { env })
  ).stdout
}

inSandbox('the page server with the real client', () => {
  test.each(VERSIONS)(
    'on %s a short link outlives the conversation, and works again as soon as that is resumed',
    async (client) => {
      const dev = await newDeveloper({ client, options: { viewer: VIEWER } })
      dev.api.story(...fillUp(), say('Finished.'))
      expect(await runAndRead(dev, ['--session-id', SESSION])).toMatch(/The scripted goal\..*Use DB_PASS=\[masked\]/s)
      expect(linkOf(dev)).toMatch(/^http:\/\/127\.0\.0\.1:3846\/[\w-]{22}$/)
      expect(dev.box.list('~/.claude/carryover/viewer/links')).toHaveLength(1)

      expect(await runAndRead(dev, [])).toBe('refused\n')
      expect(await runAndRead(dev, ['--resume', SESSION], { AUTO_HANDOFF_DISABLE: '1' })).toBe('refused\n')
      expect(await runAndRead(dev, ['--resume', SESSION])).toContain('The scripted goal.')
    },
  )

  test.each([
    ['the port is taken', '127.0.0.1:8787', true, 'another program has port 8787'],
    ['there is no Node', VIEWER, false, 'it needs Node'],
  ])('when %s, links are to the file and the user is told once', async (_, viewer, hasNode, cause) => {
    const dev = await newDeveloper({ hasNode, options: { viewer } })
    // News that comes after a headless run's last reply is not printed.
    const after = until(() => dev.box.exists(POINTER) && dev.files().length === 2)
    dev.api.story(...fillUp(), ...fillUp(), say('Finished.', { after }))
    const { stdout } = await dev.asks('Go.', '--output-format', 'stream-json', '--verbose')
    expect(stdout.split('\n').filter((line) => line.includes('page server'))).toEqual([expect.stringContaining(cause)])
    expect(dev.box.read(new URL(linkOf(dev)).pathname)).toContain('The scripted goal.')
  })
})

inSandbox('a handoff whose process ended before its files were written', () => {
  test('gets them when its conversation is resumed, and the copy in the project has nothing of the output', async () => {
    const dev = await newDeveloper()
    dev.api.usual.fork = say('## Goal\nSign in with hunter22.\n\n## Next step\nShip it.')
    dev.api.story(bash('echo hunter$((22))'), ...fillUp(), say('Finished.'))
    await dev.asks('Go.')
    const [file] = dev.files()
    const others = ['.carryover', POINTER, ...['md', 'html', 'json'].map((ending) => file.replace(/md$/, ending))]
    for (const path of others) rmSync(dev.box.path(path), { recursive: true })

    await dev.asks('Go on.')
    expect(dev.box.read(file)).toContain('Sign in with hunter22.')
    expect(dev.box.read(new URL(linkOf(dev)).pathname)).toContain('Ship it.')
    expect(dev.box.read(dev.files('.carryover')[0])).toContain('Sign in with [private].')
  })
})

inSandbox('pruning at a start', () => {
  // With each: whether the private copy and the project's are left.
  test.each([
    ['nothing is set', {}, [true, true]],
    ['keepDays is set, under the guard', { isGuarded: true, options: { keepDays: 30 } }, [false, false]],
    ["the organization's cleanupPeriodDays is set", { isGuarded: true, client: VERSIONS[0] }, [false, true]],
    ["the user's cleanupPeriodDays is set", { settings: { cleanupPeriodDays: 30 } }, [false, true]],
  ])(
    'when %s, a start in another project does what that says, whatever its own settings',
    async (_, arrangement, left) => {
      const dev = await newDeveloper(arrangement)
      dev.box.write('.claude/settings.json', { cleanupPeriodDays: 1 })
      dev.box.mkdir('~/other')
      const site = siteIn(dev.box, '/home/dev/other')
      const old = await store(site, idDaysAgo(31), { ledger: { firstPrompt: 'My words.' } })
      const recent = await store(site, idDaysAgo(29), { after: old, ledger: old.handoff.ledger })
      await dev.asks('Go.')
      expect([old.file, old.shareable].map((path) => dev.box.exists(path))).toEqual(left)
      expect(dev.box.read(recent.page).includes(old.handoff.id)).toBe(left[0])
      expect((await dev.box.carryover(['handoffs', 'show'], { cwd: '/home/dev/other' })).stdout).toContain('My words.')
    },
  )
})
