import type { BadFile, Findings, Trouble } from './diagnosis.ts'
import { describeBadFile } from './read-layer.ts'

export const joined = (troubles: Trouble[]): Trouble | undefined =>
  troubles.length === 0
    ? undefined
    : {
        cause: troubles.map(({ cause }) => cause).join('\n'),
        mend: [...new Set(troubles.map(({ mend }) => mend))].join('\n'),
      }

export const brokenPolicy = (file: BadFile): Trouble => ({
  cause: file.isPassedOver
    ? `${describeBadFile(file)}. Its settings do not apply, and with no other policy it stops Claude Code.`
    : `${describeBadFile(file)}. That stops Claude Code for every user of this machine.`,
  mend: `An admin mends ${file.place}: a policy is one JSON object, under 2 MiB, with no comments or trailing commas.`,
})

export const unreadablePolicy = (file: BadFile): Trouble => ({
  cause: `${describeBadFile(file)}, so its settings do not apply, and it seats the guard all the same.`,
  mend: `An admin lets every user read ${file.place} (mode 644 for a file, 755 for a folder).`,
})

/** Why Claude Code would ignore what is written to the managed files. */
export function filesHidden({ winner, merges, helperPlace }: Findings): Trouble | undefined {
  if (helperPlace) {
    return {
      cause: `The policyHelper in ${helperPlace} replaces the managed files, so Claude Code would ignore Carryover's entries there.`,
      mend: 'An admin adds the entries to what the helper prints: "carryover setup" writes the request.',
    }
  }
  if (!winner || merges || winner.kind === 'files' || winner.kind === 'user-registry') return undefined
  const steps =
    winner.kind === 'server'
      ? 'An owner adds the entries in the claude.ai console, under Admin Settings > Claude Code > Managed settings'
      : `An admin adds the entries to ${winner.name}`
  return {
    cause: `The managed files are hidden by ${winner.name}: Claude Code uses only the highest source that has a policy key.`,
    mend: `${steps}; "carryover setup" writes the request.`,
  }
}
