import { spawn } from 'node:child_process'
import type { Outcome, RunOptions } from '../machine.ts'
import type { User } from '../platform.ts'

const USUAL_TIMEOUT_MS = 20_000

/** Runs a program as `user`. Loading execa takes longer than all of `doctor --no-probe` may, so it is not used here. */
export function runAs(
  user: User,
  [program = '', ...args]: string[],
  options: RunOptions,
): Promise<Outcome | undefined> {
  const identity = user.ids && { HOME: user.home, USER: user.name, LOGNAME: user.name }
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      ...user.ids,
      cwd: options.cwd,
      env: { ...process.env, ...identity, ...options.env },
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true,
    })
    const output = { stdout: '', stderr: '' }
    const finish = (code: number | null): void => {
      clearTimeout(timer)
      resolve(code === null ? undefined : { code, ...output })
    }
    const timer = setTimeout(() => {
      child.kill('SIGKILL')
      child.stdout.destroy()
      child.stderr.destroy()
    }, options.timeoutMs ?? USUAL_TIMEOUT_MS)
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        output[stream] += text
      })
    }
    child.on('error', () => finish(null)).on('close', finish)
  })
}
