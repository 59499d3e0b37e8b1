// Where handoffs are kept. Forward slashes work on every platform.
import { fingerprint } from './ref.ts'

export const stateFolder = (configFolder: string): string => `${configFolder}/carryover`

/** Holds `ID.md` and `ID.html` under `storage: project`. Anyone may have put files here: never read it as state. */
export const projectFolder = (root: string): string => `${root}/.carryover/handoff`

/** Holds one project's `ID.json` records and `ID.ledger.json` ledgers; under `storage: private`, the rest too. */
export function privateFolder(configFolder: string, root: string): string {
  const name = root.replace(/[^A-Za-z0-9]+/g, '-').slice(-60)
  return `${stateFolder(configFolder)}/projects/${name.replace(/^-/, '')}-${fingerprint(root)}`
}

export const pointerFile = (configFolder: string, sessionId: string): string =>
  `${stateFolder(configFolder)}/sessions/${sessionId}.json`

export const HANDOFF_ID = /^handoff-\d{8}T\d{6}Z(?:-\d+)?$/

/** Every file that belongs to a handoff alone, its record last. */
export const filesOf = (id: string, folder: string, privateFolder: string): string[] => [
  ...new Set([
    `${folder}/${id}.md`,
    `${folder}/${id}.html`,
    `${privateFolder}/${id}.md`,
    `${privateFolder}/${id}.ledger.json`,
    `${privateFolder}/${id}.pending.json`,
    `${privateFolder}/${id}.json`,
  ]),
]
