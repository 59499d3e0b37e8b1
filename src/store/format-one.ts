// Reads a handoff as 0.1.0 stored it: a record, a whole ledger, and the brief in the Markdown alone.
import type { Exchange } from '../handoff/conversation/exchange.ts'
import type { Handoff } from '../handoff/handoff.ts'
import { decode } from '../shared/text.ts'
import { PART_BYTES, readJson } from './json.ts'
import { fileOf, hasSharedFolder, type Store, sharedFolder } from './paths.ts'
import type { HandoffRecord } from './record.ts'

/** Each runs to the next heading of its level. 0.1.0 lowered every such heading inside a brief. */
const BRIEF = /^[^\n]*\n\n## Brief\n(.*?)\n## /s
const SINCE = /^## Since the brief\n((?:^(`{3,})\n.*?^\2\n|^(?!## )[^\n]*\n)*)/ms
const TOLD = /^(Claude replied|The user said):\n(`{3,})\n(.*?)\n\2$|^- RAN (\S+) ([^\n]*)/gms

/** The path of its Markdown, unless that is gone or is a link: a repository can ship one that leads to any file. */
export async function oldMarkdownOf(store: Store, { reference, id, root }: HandoffRecord): Promise<string | undefined> {
  const isInProject = root && (await hasSharedFolder(store, root))
  for (const path of [...(isInProject ? [`${sharedFolder(root)}/${id}.md`] : []), fileOf(store, reference, '.md')])
    if ((await store.files.kindOf(path)) === 'file') return path
  return undefined
}

function exchangesIn(since: string): Exchange[] {
  const exchanges: Exchange[] = []
  for (const [, who, , text = '', tool, command] of since.matchAll(TOLD)) {
    if (who === 'The user said') exchanges.push({ kind: 'user', text, typed: text })
    else if (who || exchanges.at(-1)?.kind !== 'reply') exchanges.push({ kind: 'reply', text, calls: [] })
    const last = exchanges.at(-1)
    if (tool && last?.kind === 'reply')
      last.calls.push({ id: '', tool, input: { command }, output: '', isError: false, record: {} })
  }
  return exchanges
}

export async function readFormatOne(store: Store, record: HandoffRecord): Promise<Handoff | undefined> {
  const { reference, id, createdAt, previous, mode, tokensBefore, tokensAfter, growth, threshold } = record
  const ledger = await readJson<Handoff['ledger']>(store, fileOf(store, reference, '.ledger.json'))
  const path = await oldMarkdownOf(store, record)
  const bytes = path ? await store.files.read(path, { length: PART_BYTES }) : undefined
  const markdown = bytes ? decode(bytes).replace(/\r\n?/g, '\n') : ''
  const text = (BRIEF.exec(markdown)?.[1] ?? '').trim().replace(/^### /gm, '## ')
  const [, folder, nextTask = ''] = /^## Change in progress\n\n- Folder: (.*)\n.*?: (.*)/m.exec(markdown) ?? []
  return {
    ...{ id, createdAt, previous, mode, tokensBefore, tokensAfter, growth },
    source: { session: '', transcript: ledger?.transcripts?.at(-1) },
    brief: { text, writer: record.writer, seenUpTo: 0, unseen: 0, tokens: tokensBefore.tokens },
    ledger: (ledger ?? {}) as Handoff['ledger'],
    since: exchangesIn(SINCE.exec(markdown)?.[1] ?? ''),
    setting: { root: record.root ?? '', isPlanMode: false },
    change: folder ? { folder, nextTask } : undefined,
    numbers: { now: tokensBefore.tokens, threshold, thresholdSource: 'as recorded' },
  }
}
