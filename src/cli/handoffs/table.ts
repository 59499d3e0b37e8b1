import { relative } from 'node:path'
import { oneLine } from '../../shared/text.ts'
import { timeMsOf } from '../../store/listing.ts'
import { idOf } from '../../store/paths.ts'
import type { HandoffRecord } from '../../store/record.ts'
import { shortSizes } from '../../viewer/sizes.ts'

/** A handoff has no record when it was made under another config folder, or came with the repository. */
export interface ListedHandoff {
  reference: string
  record?: HandoffRecord
  /** Of all its files. */
  paths: string[]
}

const HEADER = ['ID', 'TIME', 'TOKENS', 'WRITER', 'BRANCH', 'FOLDER', 'GOAL']
const SHORTEST_GOAL = 40
/** Characters that take two of a terminal's columns. */
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g

const widthOf = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0)

/** Local time with its distance from UTC: `2027-01-02 18:30 UTC+9`. Naming the zone through `Intl` takes 25 ms. */
function localTime(timeMs: number): string {
  const minutes = -new Date(timeMs).getTimezoneOffset()
  const [hours, rest] = [Math.floor(Math.abs(minutes) / 60), Math.abs(minutes) % 60]
  const zone = minutes ? `${minutes > 0 ? '+' : '-'}${hours}${rest ? `:${rest}` : ''}` : ''
  return `${new Date(timeMs + minutes * 60_000).toISOString().slice(0, 16).replace('T', ' ')} UTC${zone}`
}

function cellsOf({ reference, record }: ListedHandoff, root?: string): string[] {
  const folder = root && record?.root ? relative(root, record.root) : record?.root
  const cells = [record && shortSizes(record), record?.writer, record?.branch, folder, record?.goal]
  return [idOf(reference), localTime(timeMsOf(reference)), ...cells.map((cell) => oneLine(cell || '-'))]
}

function cut(text: string, room: number): string {
  if (widthOf(text) <= room) return text
  const characters = [...text].slice(0, room)
  while (widthOf(characters.join('')) >= room) characters.pop()
  return `${characters.join('')}…`
}

/** One line a handoff, with its folder given from `root`. Goals are cut only to fit a terminal. */
export function tableOf(entries: ListedHandoff[], root?: string, columns = process.stdout.columns || Infinity): string {
  const cells = entries.map((entry) => cellsOf(entry, root))
  const isShown = HEADER.map((name, at) => !['BRANCH', 'FOLDER'].includes(name) || cells.some((row) => row[at] !== '-'))
  const rows = [HEADER, ...cells].map((row) => row.filter((_, at) => isShown[at]))
  const widths =
    rows[0]?.slice(1).map((_, at) => rows.reduce((most, row) => Math.max(most, widthOf(row[at] ?? '')), 0)) ?? []
  const lines = rows.map((row) => {
    const start = widths.map((width, at) => row[at] + ' '.repeat(width + 2 - widthOf(row[at] ?? ''))).join('')
    return start + cut(row.at(-1) ?? '', Math.max(columns - widthOf(start), SHORTEST_GOAL))
  })
  return lines.join('\n')
}
