// npm run bench [-- NAME...], or npm run bench -- replay|recall FOLDER

import { cpus } from 'node:os'
import { resolve } from 'node:path'
import { sandboxLack } from '../harness/requirements.ts'
import { assembly } from './assembly.ts'
import { commandSpeeds } from './commands.ts'
import { costs } from './cost.ts'
import { headlessHandoffs } from './headless.ts'
import { transcriptsIn } from './history.ts'
import { type Finding, printTable } from './measure.ts'
import { pauses } from './pause.ts'
import { policySpeeds } from './policy.ts'
import { recallFindings } from './recall.ts'
import { recallQuality } from './recall-quality.ts'
import { replay } from './replay.ts'
import { startOverhead } from './start.ts'
import { stepOverhead } from './steps.ts'
import { storage } from './storage.ts'

const BENCHMARKS: Record<string, () => Promise<Finding[]>> = {
  pause: pauses,
  assembly,
  steps: stepOverhead,
  start: startOverhead,
  commands: commandSpeeds,
  policy: policySpeeds,
  cost: costs,
  headless: headlessHandoffs,
  recall: recallFindings,
  storage,
}

const report = (findings: Finding[]): void =>
  printTable(
    findings.map(({ what, measured, goal, isMet }) => [
      what,
      measured,
      goal ? `${isMet ? 'met' : 'MISSED'}: ${goal}` : '',
    ]),
  )

async function main(names: string[]): Promise<string | undefined> {
  const lack = sandboxLack()
  if (lack) return `The benchmarks run the real Claude Code. ${lack}`
  const folder = names[1] && !BENCHMARKS[names[1]] && resolve(process.env.INIT_CWD ?? '.', names[1])
  if (names[0] === 'replay' && folder) return void (await replay(folder))
  if (names[0] === 'recall' && folder)
    return void report(await recallQuality(transcriptsIn(folder).map(([, text]) => text)))
  if (names.some((name) => !BENCHMARKS[name]))
    return `Name any of ${Object.keys(BENCHMARKS).join(', ')}; or: replay FOLDER, or recall FOLDER.`
  console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.versions.node}, scripted API. Medians.\n`)
  for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
    report(await BENCHMARKS[name]())
  }
  return undefined
}

const complaint = await main(process.argv.slice(2))
if (complaint) {
  console.error(complaint)
  process.exitCode = 2
}
