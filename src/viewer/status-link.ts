import { isRunning } from '../../platforms/node/programs.ts'
import { oneLine } from '../shared/text.ts'
import { readJson } from '../store/json.ts'
import { fileOf, fileUrl, idOf, type Store } from '../store/paths.ts'
import { pointerFile, readPointer } from '../store/sessions.ts'
import { isServed, type ServerState, serverFile } from './links.ts'

const hyperlink = (url: string, label: string): string => `\x1b]8;;${oneLine(url)}\x07${oneLine(label)}\x1b]8;;\x07`

async function isServerRunning(store: Store, link: string): Promise<boolean> {
  const pid = (await readJson<ServerState>(store, serverFile(store.configFolder, new URL(link).host)))?.pid
  return pid !== undefined && isRunning(pid)
}

/**
 * The link to the handoff that a conversation came from, as a terminal hyperlink. Its label is of use where links are
 * not: the short address, or the id that `carryover handoffs open` takes.
 */
export async function statusLink(store: Store, session: string): Promise<string | undefined> {
  const { reference, link = '' } = (await readPointer(store, pointerFile(store, session))) ?? {}
  if (!reference) return undefined
  if (isServed(link) && (await isServerRunning(store, link))) return hyperlink(link, link)
  const id = idOf(reference)
  // A record of format 1 names the folder of its page.
  const { folder } = (await readJson<{ folder: string }>(store, fileOf(store, reference, '.json'))) ?? {}
  for (const path of [fileOf(store, reference, '.html'), ...(folder ? [`${folder}/${id}.html`] : [])]) {
    if ((await store.files.kindOf(path)) === 'file') return hyperlink(fileUrl(path), id)
  }
  return undefined
}
