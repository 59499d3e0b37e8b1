// Writes the private Markdown and page of a handoff. The newest of a branch has the whole ledger. Once another continues
// it, it keeps only what it added, so that a run's files together hold each thing twice and no more.
import { gainedBy, readHandoff, type Saved } from '../store/handoffs.ts'
import { PART_BYTES, replaceFile } from '../store/json.ts'
import { recordFor } from '../store/listing.ts'
import { markdownOf } from '../store/markdown.ts'
import { fileOf, idOf, type Store } from '../store/paths.ts'
import { neighboursOf } from '../store/run.ts'
import { pageOf } from './page/page.ts'

interface Manner {
  /** Handoffs that need not be read again. */
  known?: Saved[]
  /** Gives these handoffs the whole ledger, whatever continues them. */
  isWhole?: boolean
}

/** Draws these handoffs, and any that their pages lead to and that has none. `template` is the plugin's `PAGE_FILE`. */
export async function draw(
  store: Store,
  template: string,
  references: string[],
  { known, isWhole }: Manner = {},
): Promise<void> {
  const wanted = new Set(references)
  for (const reference of wanted) {
    const saved = known?.find((one) => one.reference === reference) ?? (await readHandoff(store, reference))
    const record = await recordFor(store, reference)
    if (!saved || !record) continue
    const neighbours = await neighboursOf(store, record)
    const textsOf = async (isGainOnly: boolean): Promise<Uint8Array[]> => {
      const gained = isGainOnly ? await gainedBy(store, saved) : undefined
      const handoff = { ...saved.handoff, ledger: gained ?? saved.handoff.ledger }
      const page = pageOf(template, { ...neighbours, record, handoff, isGainOnly: Boolean(gained) })
      const markdown = markdownOf(handoff, gained && `${idOf(record.previous ?? '')}.md`)
      return [page, markdown].map((text) => new TextEncoder().encode(text))
    }
    // A saved handoff leaves its conversation with the one before.
    const isContinued = neighbours.next.some(({ mode }) => mode !== 'saved')
    let texts = await textsOf(isContinued && !(isWhole && references.includes(reference)))
    if (!isWhole && texts.some(({ length }) => length > PART_BYTES)) texts = await textsOf(true)
    const [page = '', markdown = ''] = texts
    // The Markdown of format 1 is the only copy of its brief.
    if (!saved.isOld) await replaceFile(store, fileOf(store, reference, '.md'), markdown)
    await replaceFile(store, fileOf(store, reference, '.html'), page)
    for (const { reference: other } of [...neighbours.earlier, ...neighbours.next]) {
      if (!wanted.has(other) && !(await store.files.kindOf(fileOf(store, other, '.html')))) wanted.add(other)
    }
  }
}
