import { readFileSync } from 'node:fs'
import type { Options } from '../../src/product/options.ts'
import type { Request } from './requests.ts'
import { type Outcome, PLUGIN_DIR, type RunOptions, type Sandbox, type SandboxOptions } from './sandbox.ts'
import { openTerminal, type Terminal } from './terminal.ts'

export const SESSION = '00000000-0000-4000-8000-000000000001'

const ALLOWED = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash,Read,Skill,Agent']

export interface Arrangement extends SandboxOptions {
  options?: Partial<Record<keyof Options, unknown>>
  settings?: object
  /** Seats the guard, with a managed setting that has nothing to do with us. */
  isGuarded?: boolean
  /** False runs Claude Code alone, for comparison. */
  hasPlugin?: boolean
  env?: RunOptions['env']
}

/** A developer who runs Claude Code with the built plugin. */
export class Developer {
  readonly box: Sandbox
  readonly #flags: string[]
  readonly #env: RunOptions['env']
  #hasSession = false

  constructor(box: Sandbox, { options = {}, settings, isGuarded, hasPlugin = true, env }: Arrangement) {
    this.box = box
    this.#flags = [...(hasPlugin ? ['--plugin-dir', PLUGIN_DIR] : []), ...ALLOWED]
    this.#env = env
    box.write('~/.claude/settings.json', { ...settings, pluginConfigs: { carryover: { options } } })
    if (isGuarded) box.write('/etc/claude-code/managed-settings.json', { cleanupPeriodDays: 30 })
  }

  get api(): Sandbox['api'] {
    return this.box.api
  }

  /** One `claude -p` run. Each after the first resumes the same conversation. */
  asks(prompt: string, ...flags: string[]): Promise<Outcome> {
    const session = [this.#hasSession ? '--resume' : '--session-id', SESSION]
    this.#hasSession = true
    return this.runs(['-p', prompt, ...session, ...flags])
  }

  runs(args: string[], options?: RunOptions): Promise<Outcome> {
    return this.box.claude([...args, ...this.#flags], { env: this.#env, ...options })
  }

  /** One process that is given several prompts, each when the one before has been answered. */
  async converses(prompts: (string | object[])[], ...flags: string[]): Promise<Outcome> {
    const lines = prompts.map((content) => JSON.stringify({ type: 'user', message: { role: 'user', content } }))
    this.box.write('/tmp/prompts', lines.map((line) => `${line}\n`).join(''))
    this.#hasSession = true
    const streams = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose']
    const claude = ['claude', '-p', '--session-id', SESSION, ...streams, ...flags, ...this.#flags]
    this.box.write('/bench/converse.cjs', readFileSync('test/harness/converse.cjs'))
    return this.box.run(['node', '/bench/converse.cjs', ...claude], { env: this.#env })
  }

  async opensTerminal(...flags: string[]): Promise<Terminal> {
    const terminal = await openTerminal(this.box, ['claude', ...this.#flags, ...flags], {
      env: this.#env,
      columns: 200,
    })
    await terminal.sees('❯')
    return terminal
  }

  /** Who asked the API, in order, without the client's chores. */
  get askers(): string[] {
    return this.api.requests.map(({ asker }) => asker).filter((asker) => asker !== 'chore')
  }

  get log(): string {
    return this.box.exists('~/.claude/carryover/log.txt') ? this.box.read('~/.claude/carryover/log.txt') : ''
  }

  /** The paths of the handoffs' Markdown files below a folder, oldest first: by default the private ones. */
  files(folder = `${this.box.home}/.claude/carryover/projects`): string[] {
    const stems = this.box.list(folder).flatMap((name) => /^.*handoff-.*(?=\.md$)/.exec(name) ?? [])
    // Without its ending, the second of one second sorts after the first.
    return stems.sort().map((stem) => `${folder}/${stem}.md`)
  }
}

/** The handoff's message in a request, or nothing. */
export const handoffIn = ({ text }: Request): string =>
  /<carryover-handoff [\s\S]*<\/carryover-handoff [^>]*>/.exec(text)?.[0] ?? ''

/** The text under one heading of a handoff. */
export const sectionOf = (handoff: string, heading: string): string =>
  handoff.split(/^(?=#{2,3} )/m).find((part) => part.replace(/^#+ /, '').startsWith(heading)) ?? ''

/** A reply's `after` that the test opens when it chooses. */
export function gate(): { opened: Promise<void>; open: () => void } {
  let open = () => {}
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return { opened, open }
}
