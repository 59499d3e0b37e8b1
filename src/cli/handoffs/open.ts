import { spawn } from 'node:child_process'
import { thisPlatform } from '../../../platforms/node/host.ts'
import { browserCommand } from '../../../platforms/node/programs.ts'
import type { Handoff } from '../../handoff/handoff.ts'
import { emptyLedger } from '../../handoff/ledger/ledger.ts'
import { ProblemError } from '../../shared/problem.ts'
import { replaceFile } from '../../store/json.ts'
import { fileOf, fileUrl, idOf, timeOf } from '../../store/paths.ts'
import { recordOf } from '../../store/record.ts'
import { draw } from '../../viewer/draw.ts'
import { pageOf } from '../../viewer/page/page.ts'
import { EXIT, type ExitCode } from '../command.ts'
import { type Project, pageTemplate, thisProject } from './project.ts'
import { chooseHandoff, storedText } from './show.ts'

/** A Markdown file whose data is not here, such as a teammate's: all of it stands for the brief. */
function handoffOfText(reference: string, markdown: string): Handoff {
  const [id, size] = [idOf(reference), { tokens: 0, isEstimate: false }]
  const text = markdown.replace(/^# Handoff of .*\s*(?:A shareable copy\..*\s*)?(?:## Brief\s*)?/, '')
  return {
    ...{ id, createdAt: timeOf(id), mode: 'saved', source: { session: '' }, tokensBefore: size, tokensAfter: size },
    brief: { text, writer: 'fork', seenUpTo: 0, unseen: 0, tokens: 0 },
    ledger: emptyLedger(),
    since: [],
    setting: { root: '', isPlanMode: false },
    numbers: { now: 0, threshold: 0, thresholdSource: '' },
    growth: [],
  }
}

/** The page is always made anew, in the config folder: one that came with a repository could hold anything. */
async function freshPage(project: Project, name?: string): Promise<string> {
  const { store } = project
  const { entry, saved } = await chooseHandoff(project, name)
  const path = fileOf(store, entry.reference, '.html')
  if (saved) {
    await draw(store, pageTemplate(), [saved.reference], { known: [saved], isWhole: true })
    return path
  }
  const handoff = handoffOfText(entry.reference, (await storedText(project, entry)) ?? '')
  const view = { handoff, record: recordOf(entry.reference, handoff), earlier: [], next: [] }
  await replaceFile(store, path, pageOf(pageTemplate(), view))
  return path
}

/** Whether the program started and did not fail at once. A browser may run on, so it is not waited for long. */
function opens(program: string, args: string[]): Promise<boolean> {
  const child = spawn(program, args, { detached: true, stdio: 'ignore' })
  child.unref()
  return new Promise((resolve) => {
    const patience = setTimeout(() => resolve(true), 2000)
    const finish = (isOpen: boolean): void => {
      clearTimeout(patience)
      resolve(isOpen)
    }
    child.on('error', () => finish(false)).on('exit', (code) => finish(code === 0))
  })
}

export async function run(id?: string): Promise<ExitCode> {
  const url = fileUrl(await freshPage(await thisProject(), id))
  console.log(url)
  const [program = '', ...args] = process.env.BROWSER ? [process.env.BROWSER] : browserCommand(thisPlatform().name)
  if (await opens(program, [...args, url])) return EXIT.done
  throw new ProblemError(
    `${program} could not open the page.`,
    'Open the address above yourself, set BROWSER to a browser, or run "carryover handoffs show".',
  )
}
