import { commandFor } from '../product/plugin.ts'
import type { Problem } from '../shared/problem.ts'
import type { BadFile, Situation } from './diagnosis.ts'
import { GATEWAY_PLACE } from './login.ts'
import { describeBadFile } from './read-layer.ts'

export const joined = (problems: Problem[]): Problem | undefined =>
  problems.length === 0
    ? undefined
    : {
        cause: problems.map(({ cause }) => cause).join('\n'),
        fix: [...new Set(problems.map(({ fix }) => fix))].join('\n'),
      }

export const brokenPolicy = (file: BadFile): Problem => ({
  cause: file.isPassedOver
    ? `${describeBadFile(file)}. Its settings do not apply, and with no other policy it stops Claude Code.`
    : `${describeBadFile(file)}. That stops Claude Code for every user of this machine.`,
  fix: `An admin fixes ${file.place}: a policy is one JSON object, under 2 MiB, with no comments or trailing commas.`,
})

export const unreadablePolicy = (file: BadFile): Problem => ({
  cause: `${describeBadFile(file)}, so its settings do not apply, and it seats the guard all the same.`,
  fix: `An admin lets every user read ${file.place} (mode 644 for a file, 755 for a folder).`,
})

/** Why Claude Code would ignore what is written to the managed files. */
export function filesHidden({ plugin, winner, merges, helperPlace }: Situation): Problem | undefined {
  if (helperPlace) {
    return {
      cause: `The policyHelper in ${helperPlace} replaces the managed files, so Claude Code would ignore ${plugin.title}'s entries there.`,
      fix: `An admin adds the entries to what the helper prints: ${commandFor(plugin, 'setup')} writes the request.`,
    }
  }
  if (!winner || merges || winner.kind === 'files' || winner.kind === 'user-registry') return undefined
  const steps =
    winner.kind === 'server' && winner.name !== GATEWAY_PLACE
      ? 'An owner adds the entries in the claude.ai console, under Admin Settings > Claude Code > Managed settings'
      : `An admin adds the entries to ${winner.name}`
  return {
    cause: `The managed files are hidden by ${winner.name}: Claude Code uses only the highest source that has a policy key.`,
    fix: `${steps}; ${commandFor(plugin, 'setup')} writes the request.`,
  }
}
