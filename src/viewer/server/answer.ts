import { dirname } from 'node:path'
import { HANDOFF_ID } from '../../handoff/locations.ts'
import { isOwnFolder, readOwn } from '../disk.ts'
import { linksFolder } from '../links.ts'
import { nodeDisk } from '../node-disk.ts'
import { readPointer, readRecord, runOf } from '../records.ts'

export type Answer = { redirect: string } | { page: string }

const PATH = /^\/([\w-]{22})(?:\/([\w-]+)\.html)?(?:\?|$)/

/** What a path is answered with. `/TOKEN` leads to its handoff's page, and `/TOKEN/ID.html` is any page of that run. */
export async function answerTo(configFolder: string, path: string): Promise<Answer | undefined> {
  const [, token, id] = PATH.exec(path) ?? []
  const link = token && (await readPointer(nodeDisk, `${linksFolder(configFolder)}/${token}.json`))
  const linked = link && (await readRecord(nodeDisk, link.record))
  if (!linked) return undefined
  if (id === undefined) return { redirect: `/${token}/${linked.id}.html` }
  const asked = HANDOFF_ID.test(id) && (await readRecord(nodeDisk, `${dirname(link.record)}/${id}.json`))
  if (!asked || runOf(asked) !== runOf(linked) || !(await isOwnFolder(nodeDisk, asked.folder))) return undefined
  const page = await readOwn(nodeDisk, `${asked.folder}/${id}.html`)
  return page === undefined ? undefined : { page }
}
