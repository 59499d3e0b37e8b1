import { spawn } from 'node:child_process'
import { dirname } from 'node:path'
import { browserCommand } from '../../../platforms/node/browser.ts'
import { thisPlatform } from '../../../platforms/node/host.ts'
import { ProblemError } from '../../shared/problem.ts'
import { fileUrl } from '../../viewer/links.ts'
import { readRecords, runOf } from '../../viewer/records.ts'
import { type Project, privateFolderOf } from '../../viewer/stored.ts'
import { writePage } from '../../viewer/write-page.ts'
import { EXIT, type ExitCode } from '../errors.ts'
import { chooseHandoff } from './choose.ts'
import { thisProject } from './project.ts'

/** The page is made anew from the Markdown: one that came with a repository could hold anything. */
async function freshPage(project: Project, name?: string): Promise<string> {
  const { id, file, markdown, handoffs } = await chooseHandoff(project, name)
  const [own] = await readRecords(project.disk, privateFolderOf(project), [id])
  const since = handoffs.map((handoff) => handoff.id).filter((other) => own && other >= runOf(own))
  const records = await readRecords(project.disk, privateFolderOf(project), since)
  const run = records.filter((record) => own && runOf(record) === runOf(own))
  return writePage(project.disk, dirname(file), { id, markdown }, run)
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
  const url = fileUrl(await freshPage(thisProject(), id))
  console.log(url)
  const [program = '', ...args] = process.env.BROWSER ? [process.env.BROWSER] : browserCommand(thisPlatform().name)
  if (await opens(program, [...args, url])) return EXIT.done
  throw new ProblemError(
    `${program} could not open the page.`,
    'Open the address above yourself, set BROWSER to a browser, or run "carryover handoffs show".',
  )
}
