import { printable } from '../../shared/printable.ts'
import { EXIT, type ExitCode } from '../errors.ts'
import { chooseHandoff } from './choose.ts'
import { thisProject } from './project.ts'

export async function run(id?: string): Promise<ExitCode> {
  const { markdown } = await chooseHandoff(thisProject(), id)
  console.log(printable(markdown).trimEnd())
  return EXIT.done
}
