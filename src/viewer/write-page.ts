import type { HandoffRecord } from '../handoff/record.ts'
import type { Disk } from './disk.ts'
import { pageOf, type Run, withRun } from './page/page.ts'

async function runIn(disk: Disk, folder: string, records: HandoffRecord[]): Promise<Run> {
  const kinds = await Promise.all(records.map(({ id }) => disk.kindOf(`${folder}/${id}.html`)))
  return { records, paged: new Set(records.filter((_, index) => kinds[index] === 'file').map(({ id }) => id)) }
}

/** Writes a handoff's page into a folder of ours, and gives its path. `records` are those of its run. */
export async function writePage(
  disk: Disk,
  folder: string,
  { id, markdown }: { id: string; markdown: string },
  records: HandoffRecord[],
): Promise<string> {
  const path = `${folder}/${id}.html`
  // A link in the page's place would have us write wherever it leads.
  if ((await disk.kindOf(path)) === 'other') await disk.remove(path)
  await disk.write(path, await pageOf(id, markdown, await runIn(disk, folder, records)))
  return path
}

/** Makes every page that a run has in this folder list and chart exactly these handoffs. */
export async function relinkPages(disk: Disk, folder: string, records: HandoffRecord[]): Promise<void> {
  const run = await runIn(disk, folder, records)
  // An old page that cannot be read or written keeps its old list, and holds up nothing.
  await Promise.allSettled(
    [...run.paged].map(async (id) => {
      const page = await disk.read(`${folder}/${id}.html`)
      const relinked = withRun(page, id, run)
      if (relinked !== page) await disk.write(`${folder}/${id}.html`, relinked)
    }),
  )
}
