import { oneLine } from '../../shared/printable.ts'
import { shortSizes } from '../../viewer/sizes.ts'
import { timeOf } from '../../viewer/stored.ts'
import type { Entry } from './entries.ts'

const HEADER = ['ID', 'TIME', 'TOKENS', 'WRITER', 'GOAL']
const SHORTEST_GOAL = 40

const twoDigits = (count: number): string => String(count).padStart(2, '0')

function localTime(id: string): string {
  const time = new Date(timeOf(id))
  const day = `${time.getFullYear()}-${twoDigits(time.getMonth() + 1)}-${twoDigits(time.getDate())}`
  return `${day} ${twoDigits(time.getHours())}:${twoDigits(time.getMinutes())}`
}

const cellsOf = ({ id, record }: Entry): string[] =>
  record
    ? [id, localTime(id), shortSizes(record), oneLine(record.writer), oneLine(record.goal)]
    : [id, localTime(id), '-', '-', '-']

/** One line a handoff. Goals are cut only to fit a terminal. */
export function tableOf(entries: Entry[], columns = process.stdout.columns || Number.POSITIVE_INFINITY): string {
  const rows = [HEADER, ...entries.map(cellsOf)]
  const widths = HEADER.slice(0, -1).map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0))
  const lines = rows.map((row) => {
    const start = widths.map((width, at) => row[at]?.padEnd(width + 2)).join('')
    const room = Math.max(columns - start.length, SHORTEST_GOAL)
    const goal = row.at(-1) ?? ''
    return start + (goal.length > room ? `${[...goal].slice(0, room - 1).join('')}…` : goal)
  })
  return lines.join('\n')
}
