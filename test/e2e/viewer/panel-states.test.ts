import { readFileSync } from 'node:fs'
import { build } from 'esbuild'
import { expect, test } from 'vitest'
import { inSandbox, newMachine, openTerminal, VERSIONS } from '../../harness/index.ts'

const DRIVER = '/tmp/driver'

async function withDriver(options?) {
  const box = await newMachine(options)
  const entryPoints = ['test/e2e/viewer/driver/register.ts']
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false })
  box.write(`${DRIVER}/.claude-plugin/plugin.json`, { name: 'carryover', version: '1.0.0' })
  box.write(`${DRIVER}/hooks/hooks.json`, { modules: ['./register.js'] })
  box.write(`${DRIVER}/hooks/register.js`, outputFiles[0].text)
  return box
}

inSandbox("the panel in the client's test kit", () => {
  test.each(VERSIONS)('toasts, timers and Dismiss are right on every surface of %s', async (client) => {
    const box = await withDriver({ client })
    box.write(`${DRIVER}/surfaces.test.ts`, readFileSync('test/e2e/viewer/driver/surfaces.kit.ts'))
    const { code, stdout, stderr } = await box.claude(['plugin', 'test', DRIVER])
    expect(stdout + stderr).toMatch(/\b7 pass/)
    expect(code).toBe(0)
  })
})

inSandbox('the panel in a terminal', () => {
  test('the checklist ticks off its steps, and notices wait their turn through a clear, under the guard', async () => {
    const box = await withDriver()
    box.write('/etc/claude-code/managed-settings.json', { permissions: { deny: [] } })
    const terminal = await openTerminal(box, ['claude', '--plugin-dir', DRIVER])
    const tell = (news) => terminal.enter(`/news ${JSON.stringify(news)}`)
    await terminal.sees('❯')
    await tell({ kind: 'step', mode: 'fresh-session', step: 'clear' })
    await terminal.sees(/✓ Write the brief\s+● Clear the conversation…\s+○ Start the new session/)
    await tell({ kind: 'step', mode: 'fresh-session', step: 'new-session' })
    await terminal.sees(/✓ Clear the conversation\s+● Start the new session…/)
    await tell({ kind: 'stopped' })
    for (const text of ['one\x1b[2J', 'two', 'two', 'three', 'four']) await tell({ kind: 'attention', text })
    await terminal.enter('/clear')
    await terminal.loses('/news')
    const screen = await terminal.sees('0: Dismiss (1 more)')
    expect(screen).toMatch(/Carryover: one\ufffd\[2J.*\s+! Carryover: two\s+! Carryover: three\s/)
    expect(screen).not.toContain('handing off')
    await terminal.press('0')
    await terminal.sees(/! Carryover: four.*\s+0: Dismiss\s/)
    await terminal.press('0')
    await terminal.loses('Dismiss')
  })
}, ['tmux'])
