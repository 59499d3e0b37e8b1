// A tmux server of a test's own, driven through one control client: no process starts for a key or for a look.
import { spawn } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import { createInterface } from 'node:readline'

export interface Tmux {
  /** Runs a tmux command, and gives the lines that it prints. */
  ask(...words: string[]): Promise<string[]>
  /** Settles when the program next writes to its terminal. */
  nextOutput(signal: AbortSignal): Promise<unknown>
  /** Settles once the session's script has come to `AWAIT_CLOSE`, and the server has ended. */
  close(): Promise<unknown>
}

/** The last line of a session's script. It keeps the screen there to look at. */
export const AWAIT_CLOSE = 'tmux wait-for close'

const quoted = (word: string): string =>
  `"${Array.from(Buffer.from(word), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`

export async function startTmux(socket: string, session: string[]): Promise<Tmux> {
  const flags = ['-u', '-f', '/dev/null', '-S', socket, '-C']
  const client = spawn('tmux', [...flags, 'new-session', ...session], { stdio: ['pipe', 'pipe', 'inherit'] })
  const closed = once(client, 'close')
  const notices = new EventEmitter().setMaxListeners(0)
  const asked: { resolve: (lines: string[]) => void; reject: (error: Error) => void }[] = []
  let answer: { mark: string; lines: string[] } | undefined

  createInterface(client.stdout).on('line', (line) => {
    const [, kind, mark] = /^%(begin|end|error) (\d+ \d+ 1)$/.exec(line) ?? []
    if (!answer) {
      if (kind === 'begin') answer = { mark, lines: [] }
      else notices.emit(line.split(' ', 1)[0])
    } else if (mark !== answer.mark) answer.lines.push(line)
    else {
      if (kind === 'end') asked.shift()?.resolve(answer.lines)
      else asked.shift()?.reject(new Error(answer.lines.join('\n')))
      answer = undefined
    }
  })

  await once(notices, '%session-changed')
  return {
    ask: (...words) =>
      new Promise((resolve, reject) => {
        asked.push({ resolve, reject })
        client.stdin.write(`${words.map(quoted).join(' ')}\n`)
      }),
    nextOutput: (signal) => once(notices, '%output', { signal }).catch(() => {}),
    close() {
      client.stdin.write('wait-for -S close\n')
      return closed
    },
  }
}
