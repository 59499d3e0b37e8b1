import type { EngineInterface } from 'claude-code'
import type { HandoffRecord, SessionPointer } from '../../handoff/record.ts'
import type { Options } from '../../product/options.ts'
import { fileUrl, linksFolder, newToken } from '../../viewer/links.ts'
import { readRecords } from '../../viewer/records.ts'
import { relinkPages, writePage } from '../../viewer/write-page.ts'
import { remeasure, tell } from '../panel/tell.ts'
import { clientDisk } from './disk.ts'
import { ensureServer } from './server.ts'

export interface Publication {
  record: HandoffRecord
  /** The text of `ID.md`, already masked. */
  markdown: string
  privateFolder: string
  configFolder: string
  viewer: Options['viewer']
}

/** By the path of its record, so that a handoff keeps its link when it is published again. */
const tokens = new Map<string, string>()

async function writePages($: EngineInterface, { record, markdown, privateFolder }: Publication): Promise<string> {
  const disk = clientDisk($)
  const run = [...(await readRecords(disk, privateFolder, record.earlier)), record]
  const page = await writePage(disk, record.folder, { id: record.id, markdown }, run)
  if (run.length > 1) await relinkPages(disk, record.folder, run)
  return page
}

async function servedLink($: EngineInterface, publication: Publication): Promise<string | undefined> {
  const { record, privateFolder, configFolder, viewer } = publication
  const origin = viewer && (await ensureServer($, configFolder, viewer))
  if (!origin) return undefined
  const link: SessionPointer = { format: 1, record: `${privateFolder}/${record.id}.json` }
  const token = tokens.get(link.record) ?? newToken()
  tokens.set(link.record, token)
  await $.fs.write(`${linksFolder(configFolder)}/${token}.json`, JSON.stringify(link))
  return `${origin}/${token}`
}

/**
 * Writes the handoff's page and gives the link to it. Called again when `tokensAfter` has been measured.
 * It never rejects: without a page, the link is to the Markdown.
 */
export async function publish($: EngineInterface, publication: Publication): Promise<string> {
  const { record } = publication
  remeasure($, record)
  try {
    const page = await writePages($, publication)
    return (await servedLink($, publication)) ?? fileUrl(page)
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error)
    await tell($, { kind: 'attention', text: `The handoff is saved, but its page could not be published: ${cause}` })
    return fileUrl(`${record.folder}/${record.id}.md`)
  }
}
