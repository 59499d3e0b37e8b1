import { figure } from '../../src/handoff/tokens.ts'
import { BRIEF } from '../harness/api.ts'
import { type Developer, SESSION } from '../harness/developer.ts'
import { blocksOf, textOf } from '../harness/requests.ts'
import { callsIn, type Facts, factsIn, type TranscriptRow, usedBy } from './expected.ts'
import { TRANSCRIPT, transcriptsIn } from './history.ts'
import { median, printTable, withDeveloper } from './measure.ts'

const KINDS = ['prompts', 'files', 'commits', 'tasks'] as const
const NEXT_CALLS = 25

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

/** Adds the rows to the session as it stands, runs `/compact` in the real client, and gives the message. */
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
    .map((row) => /<carryover-handoff [\s\S]*<\/carryover-handoff [^>]*>/.exec(textOf(row.message?.content))?.[0])
    .findLast(Boolean)
  if (!message) throw new Error(`No handoff was made: ${stdout}${stderr}${dev.log}`)
  return message
}

function ledgerIn(message: string): string {
  const part = (from: string, to: RegExp): string =>
    message.includes(from) ? message.slice(message.indexOf(from)).split(to)[0] : ''
  return (
    part('## First prompt', /\n## (?:Brief|Ledger)/) + part('## Ledger', /\n## (?:Skills in force|Handoff Numbers)\n/)
  )
}

/** Where each stretch between two compactions ends. */
const endsIn = (rows: TranscriptRow[]): number[] => [
  ...rows.flatMap((row, index) => (row.isCompactSummary ? index : [])),
  rows.length,
]

function replayOne(name: string, rows: TranscriptRow[]): Promise<Compaction[]> {
  const ends = endsIn(rows)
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
        ledger: ledgerIn(await handOff(dev, part)),
        summary,
      })
    }
    return compactions
  })
}

function shareOf(kept: unknown[]): string {
  const count = kept.filter(Boolean).length
  return kept.length === 0 ? '-' : `${count}/${kept.length} ${Math.floor((count * 100) / kept.length)}%`
}

function rowOf(label: string, compactions: Compaction[], side: 'ledger' | 'summary'): string[] {
  const shares = KINDS.map((kind) =>
    shareOf(compactions.flatMap((one) => one.facts[kind].map((fact) => one[side]?.includes(fact)))),
  )
  return [label, side, ...shares, figure(median(compactions.map((one) => one[side]?.length ?? 0)))]
}

function rowsOf(label: string, compactions: Compaction[]): string[][] {
  if (compactions.length === 0) return []
  const hasSummaries = compactions.every(({ summary }) => summary)
  return [rowOf(label, compactions, 'ledger'), ...(hasSummaries ? [rowOf('', compactions, 'summary')] : [])]
}

interface Cut {
  /** For each file and command from before the cut that the next calls use, whether the ledger has it. */
  files: boolean[]
  commands: boolean[]
  /** Of the whole message but its brief. */
  characters: number
}

/** Cuts a stretch after every 25 calls, once they are all answered, wherever 25 more follow before any compaction. */
async function cutsOf(rows: TranscriptRow[]): Promise<Cut[]> {
  const calls = callsIn(rows)
  const root = rows.find(({ cwd }) => cwd)?.cwd
  const cuts: Cut[] = []
  let [made, answered, due] = [0, 0, NEXT_CALLS]
  for (const [index, row] of rows.entries()) {
    made += callsIn([row]).length
    answered += blocksOf(row.message?.content).filter(({ tool_use_id }) => tool_use_id).length
    if (made < due || answered < made || made + NEXT_CALLS > calls.length) continue
    due = made + NEXT_CALLS
    const [before, next] = [usedBy(calls.slice(0, made), root), usedBy(calls.slice(made, due), root)]
    const message = await withDeveloper({}, (dev) => handOff(dev, rows.slice(0, index + 1)))
    const carried = (kind: 'files' | 'commands'): boolean[] =>
      next[kind].filter((one) => before[kind].includes(one)).map((one) => ledgerIn(message).includes(one))
    cuts.push({ files: carried('files'), commands: carried('commands'), characters: message.length - BRIEF.length })
  }
  return cuts
}

const cutsRow = (label: string, cuts: Cut[]): string[] => [
  label,
  String(cuts.length),
  shareOf(cuts.flatMap(({ files }) => files)),
  shareOf(cuts.flatMap(({ commands }) => commands)),
  cuts.length === 0 ? '-' : figure(median(cuts.map(({ characters }) => characters))),
]

/**
 * Replays each transcript through the real client. It hands off where the transcript was compacted and at its end, and
 * looks for every fact so far; then it cuts where no compaction fell, and looks for what the next calls use.
 */
export async function replay(folder: string): Promise<void> {
  const all: Compaction[] = []
  const cuts = new Map<string, Cut[]>()
  for (const [name, text] of transcriptsIn(folder)) {
    const rows = parseRows(text).filter(
      ({ uuid, isSidechain, subtype }) => uuid && !isSidechain && subtype !== 'compact_boundary',
    )
    all.push(...(await replayOne(name, rows)))
    let start = 0
    for (const end of endsIn(rows)) {
      cuts.set(name, [...(cuts.get(name) ?? []), ...(await cutsOf(rows.slice(start, end)))])
      start = end + 1
    }
  }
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
  printTable([
    [`What the next ${NEXT_CALLS} calls use`, 'cuts', 'files', 'commands', 'characters'],
    ...[...cuts].map(([name, some]) => cutsRow(name, some)),
    cutsRow('All', [...cuts.values()].flat()),
    ['Goal', '', '95%', '95%', 'under 12,000'],
  ])
}
