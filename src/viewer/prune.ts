// What `keepDays` and `carryover handoffs prune` delete, and how.
import { stateFolder } from '../handoff/locations.ts'
import { linksFolder } from './links.ts'
import { readPointer, readRecords, runOf } from './records.ts'
import {
  ownFolders,
  type Project,
  pathsOf,
  privateFolderOf,
  type StoredHandoff,
  storedHandoffs,
  timeOf,
} from './stored.ts'
import { relinkPages } from './write-page.ts'

export const DAY_MS = 86_400_000

export async function handoffsBefore(project: Project, cutoffMs: number): Promise<StoredHandoff[]> {
  return (await storedHandoffs(project)).filter(({ id }) => Date.parse(timeOf(id)) < cutoffMs)
}

/** Deletes the session pointers and the served links that led to these handoffs. */
async function deletePointers({ disk, configFolder }: Project, ids: Set<string>): Promise<void> {
  for (const folder of [`${stateFolder(configFolder)}/sessions`, linksFolder(configFolder)]) {
    for (const name of await disk.list(folder)) {
      const record = (await readPointer(disk, `${folder}/${name}`))?.record ?? ''
      const id = record.slice(record.lastIndexOf('/') + 1, -'.json'.length)
      // Another project may have a handoff of the same second.
      if (ids.has(id) && (await disk.kindOf(record)) === 'missing') await disk.remove(`${folder}/${name}`)
    }
  }
}

/** Takes these handoffs out of the pages of what is left of their runs. */
async function unlist(project: Project, ids: Set<string>): Promise<void> {
  const left = (await storedHandoffs(project)).map(({ id }) => id)
  const records = await readRecords(project.disk, privateFolderOf(project), left)
  const runs = new Set(records.filter(({ earlier }) => earlier.some((id) => ids.has(id))).map(runOf))
  for (const folder of await ownFolders(project)) {
    for (const name of runs) {
      const run = records.filter((record) => runOf(record) === name)
      await relinkPages(project.disk, folder, run)
    }
  }
}

export async function deleteHandoffs(project: Project, handoffs: StoredHandoff[]): Promise<void> {
  if (handoffs.length === 0) return
  for (const path of handoffs.flatMap(pathsOf)) await project.disk.remove(path)
  const ids = new Set(handoffs.map(({ id }) => id))
  await deletePointers(project, ids)
  await unlist(project, ids)
}
