import template from '../../templates/as-root.sh?raw'
import { fill } from '../shared/text.ts'
import { isSameContent, sha256, utf8 } from './bytes.ts'
import type { Change, Plan } from './plan.ts'
import type { Locate } from './proposal.ts'
import { quote, SHELL_FUNCTIONS, shellSteps } from './shell.ts'
import type { Tree } from './tree.ts'

export interface SudoStep {
  /** Writes the script that the command feeds to root. Empty when it is there already. */
  staging: Change[]
  /** Where that script lies. */
  script: string
  command: string
}

/**
 * The user's own shell opens the staged script, so root opens no path that a user controls. Root reads it once, into
 * memory, and runs that copy only if it has the checksum on the command line.
 *
 * Claude Code folds a long line at its spaces, and a copy keeps those breaks. `eval $1` makes spaces of them again, so
 * the quoted text must open on the first line and hold no wildcard, and no space may follow it.
 */
function sudoCommand(size: number, digest: string, path: string): string {
  const verifyAndRun = [
    'cd /',
    'PATH=/usr/bin:/bin:/run/current-system/sw/bin',
    `s=$(head -c ${size})`,
    'h=$(printf %s "$s" | { sha256sum || shasum -a 256; } 2>/dev/null | cut -c1-64)',
    `test "$h" = ${digest} || { echo "carryover: the staged script has changed; nothing was run" >&2; exit 1; }`,
    'eval "$s"',
  ]
  return `sudo /bin/sh -c 'eval $1' sh ${quote(verifyAndRun.join('; '))}<${quote(path)}`
}

/** The one command that applies a managed plan. */
export async function sudoStep(plan: Plan, config: Tree, locate: Locate): Promise<SudoStep> {
  const slots = { functions: SHELL_FUNCTIONS, folder: quote(locate(plan.folder)), steps: await shellSteps(plan) }
  // The shell drops final newlines from what it reads, so the checksum must not cover one.
  const after = utf8(fill(template, slots).trimEnd())
  const isStaged = isSameContent(await config.peek(config.layout.stagedScript), after)
  const script = locate(config.pathOf(config.layout.stagedScript))
  return {
    script,
    staging: isStaged ? [] : [{ kind: 'file', role: 'script', path: config.layout.stagedScript, after }],
    command: sudoCommand(after.length, await sha256(after), script),
  }
}

/** Removes a script that is no longer needed. */
export async function unstaging(config: Tree): Promise<Change[]> {
  return (await config.stat(config.layout.stagedScript))
    ? [{ kind: 'file', role: 'script', path: config.layout.stagedScript, after: null }]
    : []
}
