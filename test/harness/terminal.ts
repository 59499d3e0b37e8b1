import { setTimeout as sleep } from 'node:timers/promises'
import type { RunOptions, Sandbox } from './sandbox.ts'
import { AWAIT_CLOSE, startTmux } from './tmux.ts'

export interface Terminal {
  /** The screen and its scrollback; with `-e`, the colours too. */
  screen(...flags: string[]): Promise<string>
  /** Waits until the screen shows this, and gives the screen. */
  sees(wanted: string | RegExp, timeoutMs?: number): Promise<string>
  /** Waits until this is gone from the screen. The scrollback does not count. */
  loses(unwanted: string | RegExp): Promise<void>
  /** Presses keys by their tmux names. */
  press(...keys: string[]): Promise<void>
  /** Answers a dialog that is on the screen with a key, again if need be, until the screen shows this. */
  pressUntil(key: string, wanted: string | RegExp): Promise<void>
  /** Empties Claude Code's prompt box. */
  clearPrompt(): Promise<void>
  /** Types a line and Enter, and waits until the program has taken it. */
  enter(line: string): Promise<void>
}

const PATIENCE_MS = 30_000
/** The client ignores an answer in a dialog's first 150 ms. That goes by its clock, and nothing shows when it is over. */
const DIALOG_DEAF_MS = 250

/** Waits until `check` gives something truthy. */
export async function until<Value>(
  check: () => Value | Promise<Value>,
  timeoutMs = PATIENCE_MS,
): Promise<NonNullable<Value>> {
  const deadline = Date.now() + timeoutMs
  for (;;) {
    const value = await check()
    if (value) return value
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${check}`)
    await sleep(20)
  }
}

const holdsText = (screen: string, text: string | RegExp): boolean =>
  typeof text === 'string' ? screen.includes(text) : text.test(screen)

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
  const quoted = box.bwrapArguments(command, options).map((word) => `'${word.replaceAll("'", "'\\''")}'`)
  const script = `/bench/terminal-${++opened}.sh`
  box.write(script, `trap : INT\nbwrap ${quoted.join(' ')}\necho "[exit $?]"\n${AWAIT_CLOSE}\n`)
  const size = ['-x', String(columns), '-y', String(rows)]
  const tmux = await startTmux(box.path(`${script}.sock`), [...size, 'sh', box.path(script)])

  /** Looks again at each output, until `holds`. */
  async function watch(holds: () => Promise<boolean>, what: string, timeoutMs = PATIENCE_MS): Promise<void> {
    const signal = AbortSignal.timeout(timeoutMs)
    for (;;) {
      const output = tmux.nextOutput(signal)
      if (await holds()) return
      if (signal.aborted) throw new Error(`The screen never showed ${what}:\n${await terminal.screen()}`)
      await output
    }
  }

  async function isBeforeCursor(text: string): Promise<boolean> {
    const [[place], lines] = await Promise.all([
      tmux.ask('display-message', '-p', '#{cursor_x} #{cursor_y}'),
      tmux.ask('capture-pane', '-p'),
    ])
    const [column, row] = place.split(' ').map(Number)
    const squeezed = (some: string) => some.replace(/\s/g, '')
    return squeezed(lines.slice(0, row).join('') + lines[row].slice(0, column)).endsWith(squeezed(text))
  }

  const terminal: Terminal = {
    screen: async (...flags) => (await tmux.ask('capture-pane', '-p', '-J', '-S', '-', ...flags)).join('\n'),
    async sees(wanted, timeoutMs) {
      let screen = ''
      const shows = async () => {
        screen = await terminal.screen()
        return holdsText(screen, wanted)
      }
      await watch(shows, String(wanted), timeoutMs)
      return screen
    },
    loses: (unwanted) =>
      watch(async () => !holdsText(await terminal.screen('-S', '0'), unwanted), `itself without ${unwanted}`),
    async press(...keys) {
      await tmux.ask('send-keys', ...keys)
    },
    async pressUntil(key, wanted) {
      await sleep(DIALOG_DEAF_MS)
      await until(() => terminal.press(key).then(() => terminal.sees(wanted, 5000).catch(() => ''))).catch(() =>
        terminal.sees(wanted, 0),
      )
    },
    async clearPrompt() {
      await terminal.press('C-u')
      await watch(() => isBeforeCursor('─❯'), 'an empty prompt')
    },
    async enter(line) {
      // Keys that arrive together would be taken for a paste.
      await terminal.press('-l', '--', line)
      await watch(() => isBeforeCursor(line), `${line} as typed`)
      await terminal.press('Enter')
      await watch(async () => !(await isBeforeCursor(line)), `${line} as taken`)
    },
  }
  box.onClose(tmux.close)
  return terminal
}
