import { readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { decode } from '../../shared/decode.ts'
import { ProblemError } from '../../shared/problem.ts'
import { fileOf, type Project, type StoredHandoff, storedHandoffs } from '../../viewer/stored.ts'

interface Choice {
  id: string
  file: string
  markdown: string
  /** All that it was chosen from. */
  handoffs: StoredHandoff[]
}

const SEE_LIST = 'Run "carryover handoffs" for the list.'

function latest(handoffs: StoredHandoff[], { root }: Project): StoredHandoff {
  // One with a record was made here; a file that came with the repository can claim any date.
  const handoff = handoffs.findLast((one) => fileOf(one, '.json')) ?? handoffs.at(-1)
  if (handoff) return handoff
  throw new ProblemError(`There are no handoffs in ${root}.`, 'Run this in the folder where you start Claude Code.')
}

function named(handoffs: StoredHandoff[], name: string): StoredHandoff {
  const start = `handoff-${basename(name).replace(/^handoff-|\.(?:md|html)$/g, '')}`
  const matches = handoffs.filter(({ id }) => id.startsWith(start))
  const handoff = matches.length === 1 ? matches[0] : matches.find(({ id }) => id === start)
  if (handoff) return handoff
  const cause =
    matches.length === 0 ? `This project has no handoff ${name}.` : `${matches.length} handoffs start with ${name}.`
  throw new ProblemError(cause, SEE_LIST)
}

/** The handoff that an id, the start of one or a file's path names, or else the latest; and its Markdown. */
export async function chooseHandoff(project: Project, name?: string): Promise<Choice> {
  const handoffs = await storedHandoffs(project)
  const handoff = name === undefined ? latest(handoffs, project) : named(handoffs, name)
  const file = fileOf(handoff, '.md')
  if (!file) throw new ProblemError(`${handoff.id}.md has been deleted or moved.`, SEE_LIST)
  return { id: handoff.id, file, markdown: decode(readFileSync(file)), handoffs }
}
