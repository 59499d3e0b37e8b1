import { spawn } from 'node:child_process'
import { closeSync, fstatSync, openSync, readSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Exit, RunOptions } from '../machine.ts'
import type { User } from '../platform.ts'
import { withRightsOf } from './rights.ts'
import { inScratchFolder } from './scratch.ts'

const USUAL_TIMEOUT_MS = 20_000

// Loading execa would take a good part of the time that `doctor --no-probe` has, so this uses Node's own spawn.
function start(
  user: User,
  [program = '', ...args]: string[],
  options: RunOptions,
  stdout?: number,
): Promise<Exit | undefined> {
  const identity = user.ids && { HOME: user.home, USER: user.name, LOGNAME: user.name }
  const env = { ...process.env, ...identity, ...options.env }
  return new Promise((resolve) => {
    const child = spawn(program, args, {
      ...user.ids,
      cwd: options.cwd,
      env,
      windowsHide: true,
      stdio: ['pipe', stdout ?? 'pipe', 'pipe'],
    })
    const output = { stdout: '', stderr: '' }
    const finish = (code: number | null): void => {
      clearTimeout(timer)
      resolve(code === null ? undefined : { code, ...output })
    }
    const timer = setTimeout(() => {
      child.kill('SIGKILL')
      child.stdout?.destroy()
      child.stderr?.destroy()
    }, options.timeoutMs ?? USUAL_TIMEOUT_MS)
    child.on('error', () => finish(null)).on('close', finish)
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.setEncoding('utf8').on('data', (text: string) => {
        output[stream] += text
      })
    }
    // A program may end without reading its input.
    child.stdin?.on('error', () => {}).end(options.input)
  })
}

/** Claude Code ends without waiting for a full pipe to drain, which cuts a long report. A file takes all of it. */
async function startIn(folder: string, user: User, command: string[], options: RunOptions): Promise<Exit | undefined> {
  const file = withRightsOf(user, () => openSync(join(folder, 'stdout.txt'), 'wx+'))
  try {
    const exit = await start(user, command, { cwd: folder, ...options }, file)
    const bytes = Buffer.alloc(fstatSync(file).size)
    readSync(file, bytes, { position: 0 })
    return exit && { ...exit, stdout: bytes.toString() }
  } finally {
    closeSync(file)
  }
}

/** Runs a program as `user`. */
export async function runAs(user: User, command: string[], options: RunOptions): Promise<Exit | undefined> {
  try {
    if (!options.scratch) return await start(user, command, options)
    const { variable, files: given = [] } = options.scratch
    const files = Array.from(given, ([path, bytes]) => ({ path, bytes, mode: 0o644 }))
    return await inScratchFolder({ parent: tmpdir(), files, owner: user }, (folder) =>
      startIn(folder, user, command, { ...options, env: { ...options.env, [variable]: folder } }),
    )
  } catch {
    return undefined
  }
}
