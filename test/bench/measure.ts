import { readFileSync } from 'node:fs'
import { type Arrangement, Developer } from '../harness/developer.ts'
import { Sandbox } from '../harness/sandbox.ts'

export interface Finding {
  what: string
  measured: string
  goal?: string
  isMet?: boolean
}

export interface Timed {
  argv: string[]
  input?: string
  env?: Record<string, string>
  /** Written before each run, off the clock. */
  file?: { path: string; text: string }
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b)
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2
}

export const ms = (time: number): string => `${time.toFixed(Math.abs(time) < 10 ? 1 : 0)} ms`

export async function withDeveloper<Result>(
  arrangement: Arrangement,
  work: (dev: Developer) => Promise<Result>,
): Promise<Result> {
  const box = await Sandbox.open({ ...arrangement, isTimed: true })
  try {
    return await work(new Developer(box, arrangement))
  } finally {
    await box.close()
  }
}

/** The median time of each command, run in turns in one sandbox. */
export async function race(
  box: Sandbox,
  commands: Record<string, Timed>,
  rounds: number,
): Promise<Record<string, number>> {
  box.write('/bench/stopwatch.cjs', readFileSync('test/bench/stopwatch.cjs'))
  box.write('/tmp/race.json', { commands, rounds })
  const { code, stdout, stderr } = await box.run(['node', '/bench/stopwatch.cjs'])
  if (code !== 0) throw new Error(stderr)
  return Object.fromEntries(Object.entries<number[]>(JSON.parse(stdout)).map(([name, times]) => [name, median(times)]))
}

export function printTable(rows: string[][]): void {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)))
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
  console.log()
}
