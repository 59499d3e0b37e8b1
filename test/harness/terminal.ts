import { setTimeout as sleep } from 'node:timers/promises'
import { execa } from 'execa'
import type { RunOptions, Sandbox } from './sandbox.ts'

export interface Terminal {
  /** The screen and its scrollback; with `-e`, the colours too. */
  screen(...flags: string[]): Promise<string>
  /** Waits until the screen shows this, and gives the screen. */
  sees(wanted: string | RegExp, timeoutMs?: number): Promise<string>
  /** Presses keys by their tmux names. */
  press(...keys: string[]): Promise<void>
  /** Presses a key until the screen shows this. A dialog ignores keys at first, and does not show when it stops. */
  pressUntil(key: string, wanted: string | RegExp): Promise<void>
  /** Types a line and Enter. */
  enter(line: string): Promise<void>
}

/** Waits until `check` gives something truthy. */
export async function until<Value>(
  check: () => Value | Promise<Value>,
  timeoutMs = 30_000,
): Promise<NonNullable<Value>> {
  const deadline = Date.now() + timeoutMs
  for (;;) {
    const value = await check()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${check}`)
    await sleep(50)
  }
}

let opened = 0

/** Runs a command of the sandbox under a tmux server of its own. When it ends, the screen shows `[exit N]`. */
export async function openTerminal(
  box: Sandbox,
  command: string[],
  { columns = 120, rows = 50, ...options }: RunOptions & { columns?: number; rows?: number } = {},
): Promise<Terminal> {
  box.write('~/.claude.json', {
    ...(box.exists('~/.claude.json') && JSON.parse(box.read('~/.claude.json'))),
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: ['test-key'], rejected: [] },
    projects: { '/project': { hasTrustDialogAccepted: true } },
  })
  const socket = box.path(`/bench/tmux-${opened++}.sock`)
  const tmux = (...args: string[]) => execa('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args])
  const quoted = box.bwrapArguments(command, options).map((word) => `'${word.replaceAll("'", "'\\''")}'`)
  const script = `/bench/terminal-${opened}.sh`
  box.write(script, `trap : INT\nbwrap ${quoted.join(' ')}\necho "[exit $?]"\nexec sleep 600\n`)
  await tmux('new-session', '-d', '-x', String(columns), '-y', String(rows), 'sh', box.path(script))
  box.onClose(() => tmux('kill-server').catch(() => {}))

  const terminal: Terminal = {
    screen: async (...flags) => (await tmux('capture-pane', '-p', '-J', '-S', '-', ...flags)).stdout,
    async sees(wanted, timeoutMs) {
      let screen = ''
      const shows = async () => {
        screen = await terminal.screen()
        return typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen)
      }
      await until(shows, timeoutMs).catch(() => {
        throw new Error(`The screen never showed ${wanted}:\n${screen}`)
      })
      return screen
    },
    async press(...keys) {
      await tmux('send-keys', ...keys)
    },
    async pressUntil(key, wanted) {
      await until(() => terminal.press(key).then(() => terminal.sees(wanted, 2000).catch(() => ''))).catch(() =>
        terminal.sees(wanted, 0),
      )
    },
    async enter(line) {
      await terminal.press('-l', '--', line)
      // An Enter that arrives with the text would be taken for part of a paste.
      await sleep(300)
      await terminal.press('Enter')
    },
  }
  return terminal
}
