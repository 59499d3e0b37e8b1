import { nodeHost } from '../../../platforms/node/host.ts'
import {
  type ExplainedSource,
  type ExplainedValue,
  type Explanation,
  explainPolicy,
  type KeyedValue,
  type SourcedValue,
} from '../../policy/explain.ts'
import { oneLine } from '../../shared/text.ts'
import { EXIT, type ExitCode } from '../command.ts'
import { hostFor, type ImageFlags } from '../shared-flags.ts'

const STATES = { 'in force': 'In force', merged: 'Merged in', hidden: 'Hidden' }

/** A file goes by its number in the list of sources, which keeps each line short. */
function explanationText({ isServerUnknown, sources, values, notes }: Explanation, key?: string): string {
  const files = sources.flatMap((source) => source.files)
  const mark = (file: string): string => `[${files.indexOf(file) + 1}]`
  const told = ({ value, file, invalid }: SourcedValue): string =>
    `${JSON.stringify(value)}  ${mark(file)}${invalid ? `  not taken as written: ${invalid}` : ''}`

  function valueLines(one: ExplainedValue): string[] {
    const unknown = one.isUnknown ? '  unknown to Claude Code' : ''
    const head = one.items?.length
      ? [`${one.key}:${unknown}`, ...one.items.map((item) => `  - ${told(item)}`)]
      : [`${one.key} = ${told(one)}${unknown}`]
    return [
      ...head,
      ...one.beats.map((loser) => `  beats ${loser.key === one.key ? '' : `${loser.key} = `}${told(loser)}`),
    ]
  }

  const lostLines = (one: KeyedValue): string[] =>
    Array.isArray(one.value) && one.value.length > 0
      ? [`  ${one.key}:`, ...one.value.map((value) => `    - ${told({ ...one, value })}`)]
      : [`  ${one.key} = ${told(one)}`]

  const lossBlocks = ({ name, loses }: ExplainedSource): string[][] => [
    loses?.values.length ? [`Lost from ${name}: ${loses.summary}`, ...loses.values.flatMap(lostLines)] : [],
    loses?.stillRead.length
      ? [`Claude Code may still read these from ${name}:`, ...loses.stillRead.flatMap(lostLines)]
      : [],
  ]

  const absent = sources.length === 0 ? 'No managed policy was found.' : `The policy in force does not set ${key}.`
  const nothing = isServerUnknown ? `No other source sets ${key ?? 'anything'}.` : absent
  const doubt = isServerUnknown ? ', unless they hide it' : ''
  const blocks = [
    isServerUnknown ? ['Unknown: the server-managed settings'] : [],
    sources.flatMap(({ state, name, files }) => [
      `${STATES[state]}${state === 'in force' ? doubt : ''}: ${name}`,
      ...files.map((file) => `  ${mark(file)} ${file}`),
    ]),
    values.length > 0 ? values.flatMap(valueLines) : sources.length === 0 || key ? [nothing] : [],
    ...sources.flatMap(lossBlocks),
    notes,
  ]
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.map(oneLine).join('\n') : [])).join('\n\n')
}

export async function run(key: string | undefined, flags: ImageFlags & { json?: boolean }): Promise<ExitCode> {
  const host = hostFor(flags)
  const explanation = await explainPolicy(host, host.isImage ? nodeHost() : host, key)
  console.log(flags.json ? JSON.stringify({ schema: 1, ...explanation }, null, 2) : explanationText(explanation, key))
  return explanation.ok ? EXIT.done : EXIT.failed
}
