import { once } from 'node:events'
import {
  chmodSync,
  existsSync,
  lchownSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { createServer, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { execa } from 'execa'
import { ScriptedApi } from './api.ts'
import { CLIENTS, type ClientVersion, hasTwoUsers } from './requirements.ts'

/** The built plugin, as the sandbox sees it. */
export const PLUGIN_DIR = '/app/dist/plugin'

const USER_ID = 1000
const SYSTEM_FILES = ['alternatives', 'ld.so.cache', 'localtime', 'terminfo']

export interface SandboxOptions {
  /** `none` leaves Claude Code uninstalled. */
  client?: ClientVersion | 'none'
  /** The home of the ordinary user, `dev`. */
  home?: string
  hasNode?: boolean
  /** More of the host to show, read-only: the path inside, and the path outside. */
  mounts?: Record<string, string>
  /** For a benchmark. Otherwise the client's optimizing compiler is off: in so short a run it only costs time. */
  isTimed?: boolean
}

export interface RunOptions {
  as?: 'user' | 'root'
  /** Added to the sandbox's few variables; undefined removes one. */
  env?: Record<string, string | undefined>
  cwd?: string
  input?: string | NodeJS.ReadableStream
  /** More arguments for bubblewrap, such as a small `--tmpfs`. */
  bwrap?: string[]
}

export interface Outcome {
  code: number
  stdout: string
  stderr: string
}

/**
 * A machine of its own: an empty environment, loopback alone, and a private `/etc`, `/home`, `/root`, `/var`, `/tmp`
 * and `/project` that last from one run to the next. `/app` holds the built package, read-only.
 */
export class Sandbox {
  readonly api = new ScriptedApi()
  readonly home: string
  readonly #folder = mkdtempSync(join(tmpdir(), 'carryover-'))
  readonly #options: SandboxOptions
  readonly #cleanups: (() => unknown)[] = []
  /** Each command's first process holds a line to this, and ends when it is cut. */
  readonly #power = createServer((line) => this.#lines.push(line.on('error', () => {})))
  readonly #lines: Socket[] = []

  private constructor(options: SandboxOptions) {
    this.#options = options
    this.home = options.home ?? '/home/dev'
    for (const name of ['/bench', '/etc', '/root', '/var', '/tmp', '/project', this.home]) this.mkdir(name)
    chmodSync(this.path('/tmp'), 0o1777)
    this.write('/etc/passwd', `root:x:0:0::/root:/bin/sh\ndev:x:${USER_ID}:${USER_ID}::${this.home}:/bin/sh\n`)
    this.write('/etc/group', `root:x:0:\ndev:x:${USER_ID}:\n`)
    this.write('/etc/hosts', '127.0.0.1 localhost\n')
    this.write('/bench/enter.cjs', readFileSync('test/harness/enter.cjs'))
    this.write('/bench/bin/carryover', '#!/bin/sh\nexec node /app/dist/carryover.js "$@"\n', 0o755)
  }

  static async open(options: SandboxOptions = {}): Promise<Sandbox> {
    const box = new Sandbox(options)
    await box.api.listen(box.path('/bench/api.sock'))
    await once(box.#power.listen(box.path('/bench/power.sock')), 'listening')
    return box
  }

  /** Runs once the machine is told to stop. Whoever starts bubblewrap waits here for it to end. */
  onClose(cleanup: () => unknown): void {
    this.#cleanups.push(cleanup)
  }

  async close(): Promise<void> {
    this.#power.close()
    for (const line of this.#lines) line.destroy()
    for (const cleanup of this.#cleanups) await cleanup()
    this.api.close()
    rmSync(this.#folder, { recursive: true, force: true })
  }

  /** Where a path inside lies on the host. `~` is the user's home; a relative path is in the project. */
  path(inside: string): string {
    return join(this.#folder, resolve('/project', inside.replace(/^~/, this.home)))
  }

  /** Makes a folder and its parents. What lies in the home or the project belongs to the user, the rest to root. */
  mkdir(inside: string): void {
    this.#mkdir(this.path(inside))
  }

  /** Writes text, bytes, or any other value as JSON. */
  write(inside: string, content: string | Uint8Array | object, mode = 0o644): void {
    const path = this.path(inside)
    const isRaw = typeof content === 'string' || content instanceof Uint8Array
    this.#mkdir(dirname(path))
    writeFileSync(path, isRaw ? content : `${JSON.stringify(content, null, 2)}\n`)
    this.#own(path, mode)
  }

  /** Writes a small mod of the test's own from the body of its `register`, and gives the flags that load it. */
  addMod(name: string, body: string): string[] {
    const folder = `${this.home}/mods/${name}`
    this.write(`${folder}/.claude-plugin/plugin.json`, { name, version: '1.0.0' })
    this.write(`${folder}/hooks/hooks.json`, { modules: ['./register.js'] })
    this.write(`${folder}/hooks/register.js`, `export function register(on) {\n${body}\n}\n`)
    return ['--plugin-dir', folder]
  }

  read(inside: string): string {
    return readFileSync(this.path(inside), 'utf8')
  }

  exists(inside: string): boolean {
    return existsSync(this.path(inside))
  }

  /** Every name below a folder, sorted; none when it is missing. */
  list(inside: string): string[] {
    return this.exists(inside) ? readdirSync(this.path(inside), { recursive: true, encoding: 'utf8' }).sort() : []
  }

  async run(command: string[], options: RunOptions = {}): Promise<Outcome> {
    const stdin = options.input === undefined ? { stdin: 'ignore' as const } : { input: options.input as string }
    const settings = { ...stdin, reject: false, stripFinalNewline: false, timeout: 200_000 }
    const running = execa('bwrap', this.bwrapArguments(command, options), settings)
    this.onClose(() => running)
    const { exitCode, stdout, stderr } = await running
    return { code: exitCode ?? -1, stdout, stderr }
  }

  sh(script: string, options?: RunOptions): Promise<Outcome> {
    return this.run(['sh', '-c', script], options)
  }

  claude(args: string[], options?: RunOptions): Promise<Outcome> {
    return this.run(['claude', ...args], options)
  }

  carryover(args: string[], options?: RunOptions): Promise<Outcome> {
    return this.run(['carryover', ...args], options)
  }

  bwrapArguments(command: string[], { as = 'user', env, cwd = '/project', bwrap = [] }: RunOptions): string[] {
    const { client = '2.1.358', hasNode = true, mounts, isTimed } = this.#options
    const id = String(as === 'root' ? 0 : USER_ID)
    const node = realpathSync(process.execPath)
    const variables = {
      HOME: as === 'root' ? '/root' : this.home,
      USER: as === 'root' ? 'root' : 'dev',
      PATH: '/opt/bin:/bench/bin:/usr/bin:/usr/sbin',
      TERM: 'xterm-256color',
      LANG: 'C.UTF-8',
      ANTHROPIC_BASE_URL: 'http://127.0.0.1:8787',
      ANTHROPIC_API_KEY: 'test-key',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
      ...(!isTimed && { BUN_JSC_useDFGJIT: '0', BUN_JSC_numberOfGCMarkers: '1' }),
      ...env,
    }
    const shown = {
      '/opt/runtime/node': node,
      '/app/dist': resolve('dist'),
      '/app/package.json': resolve('package.json'),
      ...(hasNode ? { '/opt/bin/node': node } : existsSync('/usr/bin/node') && { '/usr/bin/node': '/dev/null' }),
      ...(client !== 'none' && { '/opt/bin/claude': `${CLIENTS[client]}/claude` }),
      ...mounts,
    }
    return [
      ...['--unshare-net', '--unshare-pid', '--unshare-ipc', '--die-with-parent', '--clearenv'],
      // Bubblewrap then ends only when every process inside has, so nothing writes to a machine that is being deleted.
      '--as-pid-1',
      ...(hasTwoUsers ? [] : ['--unshare-user', '--uid', id, '--gid', id]),
      ...['--ro-bind', '/usr', '/usr', '--tmpfs', '/usr/local', '--proc', '/proc', '--dev', '/dev'],
      ...['--perms', '1777', '--tmpfs', '/dev/shm'],
      ...['bin', 'sbin', 'lib', 'lib64'].flatMap((name) => ['--symlink', `usr/${name}`, `/${name}`]),
      ...readdirSync(this.#folder).flatMap((name) => ['--bind', join(this.#folder, name), `/${name}`]),
      ...SYSTEM_FILES.flatMap((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]),
      ...Object.entries(shown).flatMap(([to, from]) => ['--dir', dirname(to), '--ro-bind', from, to]),
      ...Object.entries(variables).flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
      ...bwrap,
      ...['--chdir', cwd, '/opt/runtime/node', '/bench/enter.cjs', hasTwoUsers ? id : 'same', ...command],
    ]
  }

  #mkdir(path: string): void {
    if (existsSync(path)) return
    this.#mkdir(dirname(path))
    mkdirSync(path)
    this.#own(path, 0o755)
  }

  #own(path: string, mode: number): void {
    chmodSync(path, mode)
    const isUsers = [this.path('~'), this.path('/project')].some((folder) => `${path}/`.startsWith(`${folder}/`))
    if (hasTwoUsers && isUsers) lchownSync(path, USER_ID, USER_ID)
  }
}
