import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { figure } from '../../src/handoff/tokens.ts'
import { type Developer, SESSION } from '../harness/developer.ts'
import { textOf } from '../harness/requests.ts'
import { type Facts, factsIn, type TranscriptRow } from './expected.ts'
import { TRANSCRIPT } from './history.ts'
import { median, printTable, withDeveloper } from './measure.ts'

const KINDS = ['prompts', 'files', 'commits', 'tasks'] as const

interface Compaction {
  name: string
  isFirst: boolean
  facts: Facts
  /** The first prompt and the ledger of our message: no model wrote any of it. */
  ledger: string
  /** Absent at the transcript's end, where the original had no compaction. */
  summary?: string
}

const parseRows = (text: string): TranscriptRow[] =>
  text.split('\n').flatMap((line) => (line.trim() ? JSON.parse(line) : []))

/** Adds the rows to the session as it stands, runs `/compact` in the real client, and gives the ledger. */
async function handOff(dev: Developer, rows: TranscriptRow[]): Promise<string> {
  const before = dev.box.exists(TRANSCRIPT) ? dev.box.read(TRANSCRIPT) : ''
  let parentUuid = parseRows(before).findLast(({ uuid }) => uuid)?.uuid ?? null
  const timestamp = new Date().toISOString()
  const lines = rows.map((row) => {
    const line = JSON.stringify({ ...row, parentUuid, timestamp, sessionId: SESSION, cwd: '/project' })
    parentUuid = row.uuid
    return `${line.replaceAll(`"${row.cwd}/`, '"/project/')}\n`
  })
  // The client resumes from the message that its last bookmark names, so the bookmarks go.
  const kept = parseRows(before)
    .filter(({ uuid }) => uuid)
    .map((row) => `${JSON.stringify(row)}\n`)
  dev.box.write(TRANSCRIPT, [...kept, ...lines].join(''))
  const { stdout, stderr } = await dev.runs(['-p', '/compact', '--resume', SESSION])

  const added = parseRows(dev.box.read(TRANSCRIPT)).slice(kept.length + lines.length)
  const message = added
    .map((row) => textOf(row.message?.content))
    .findLast((text) => text.startsWith('<carryover-handoff'))
  if (!message) throw new Error(`No handoff was made: ${stdout}${stderr}${dev.log}`)
  const part = (from: string, to: RegExp): string =>
    message.includes(from) ? message.slice(message.indexOf(from)).split(to)[0] : ''
  return (
    part('## First prompt', /\n## (?:Brief|Ledger)/) + part('## Ledger', /\n## (?:Skills in force|Handoff Numbers)\n/)
  )
}

function replayOne(name: string, text: string): Promise<Compaction[]> {
  const rows = parseRows(text).filter(
    ({ uuid, isSidechain, subtype }) => uuid && !isSidechain && subtype !== 'compact_boundary',
  )
  const ends = [...rows.flatMap((row, index) => (row.isCompactSummary ? index : [])), rows.length]
  return withDeveloper({}, async (dev) => {
    const compactions: Compaction[] = []
    for (const [count, end] of ends.entries()) {
      const part = rows.slice(count === 0 ? 0 : ends[count - 1] + 1, end)
      if (part.length === 0) continue
      const summary = rows[end] && textOf(rows[end].message.content)
      compactions.push({
        name: `${name} ${count + 1}`,
        isFirst: count === 0,
        facts: factsIn(rows.slice(0, end)),
        ledger: await handOff(dev, part),
        summary,
      })
    }
    return compactions
  })
}

function rowOf(label: string, compactions: Compaction[], side: 'ledger' | 'summary'): string[] {
  const shares = KINDS.map((kind) => {
    const kept = compactions.flatMap((one) => one.facts[kind].map((fact) => one[side]?.includes(fact)))
    const count = kept.filter(Boolean).length
    return kept.length === 0 ? '-' : `${count}/${kept.length} ${Math.floor((count * 100) / kept.length)}%`
  })
  return [label, side, ...shares, figure(median(compactions.map((one) => one[side]?.length ?? 0)))]
}

function rowsOf(label: string, compactions: Compaction[]): string[][] {
  if (compactions.length === 0) return []
  const hasSummaries = compactions.every(({ summary }) => summary)
  return [rowOf(label, compactions, 'ledger'), ...(hasSummaries ? [rowOf('', compactions, 'summary')] : [])]
}

/** Replays each transcript through the real client, handing off where it was compacted and once more at its end. */
export async function replay(folder: string): Promise<void> {
  const all: Compaction[] = []
  for (const file of readdirSync(folder).filter((name) => /\.jsonl(?:\.gz)?$/.test(name))) {
    const bytes = readFileSync(join(folder, file))
    all.push(
      ...(await replayOne(
        file.replace(/\.jsonl.*/, ''),
        (file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString(),
      )),
    )
  }
  if (all.length === 0) throw new Error(`${folder} holds no .jsonl or .jsonl.gz transcript.`)
  const compared = all.filter(({ summary }) => summary)
  const heading = ['', '', ...KINDS, 'characters']
  printTable([heading, ...all.flatMap((one) => rowsOf(one.name, [one]))])
  printTable([
    heading,
    ...rowsOf(
      'First compactions',
      compared.filter(({ isFirst }) => isFirst),
    ),
    ...rowsOf(
      'Later compactions',
      compared.filter(({ isFirst }) => !isFirst),
    ),
    ...rowsOf('Both', compared),
    ...rowsOf('Every handoff, those at the ends too', all),
  ])
}
