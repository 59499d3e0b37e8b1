import { isRunning } from '../../platforms/node/is-running.ts'
import { pointerFile } from '../handoff/locations.ts'
import { oneLine } from '../shared/printable.ts'
import { fileUrl, isServed, type ServerState, serverFile } from './links.ts'
import { nodeDisk } from './node-disk.ts'
import { readPointer, readRecord, readStored } from './records.ts'

const hyperlink = (url: string, label: string): string => `\x1b]8;;${oneLine(url)}\x07${oneLine(label)}\x1b]8;;\x07`

async function isServerRunning(configFolder: string, link: string): Promise<boolean> {
  const pid = (await readStored<ServerState>(nodeDisk, serverFile(configFolder, new URL(link).host)))?.pid
  return pid !== undefined && isRunning(pid)
}

/**
 * The link to the handoff that a conversation came from, as a terminal hyperlink. Its label is of use where links are
 * not: the short address, or the id that `carryover handoffs open` takes.
 */
export async function statusLink(configFolder: string, sessionId: string): Promise<string | undefined> {
  const pointer = /^[\w-]+$/.test(sessionId) && (await readPointer(nodeDisk, pointerFile(configFolder, sessionId)))
  const record = pointer && (await readRecord(nodeDisk, pointer.record))
  if (!record) return undefined
  const { link = '' } = pointer
  if (isServed(link) && (await isServerRunning(configFolder, link))) return hyperlink(link, link)
  for (const extension of ['html', 'md']) {
    const path = `${record.folder}/${record.id}.${extension}`
    if ((await nodeDisk.kindOf(path)) === 'file') return hyperlink(fileUrl(path), record.id)
  }
  return undefined
}
