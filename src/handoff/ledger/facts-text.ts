import { counted, oneLine } from '../markdown.ts'
import { relativeTo } from '../paths.ts'
import { fairCap, newestWithin, sum, tokensOf } from '../tokens.ts'
import type { Ledger, Task } from './ledger.ts'
import type { Fitted } from './words-text.ts'

/** What is true now and is not stored. */
export interface Setting {
  root: string
  isPlanMode: boolean
}

export const HEADINGS = { words: "### The user's words", files: '### Edited files', commits: '### Commits' }

type List = [heading: string, items: string[]]

/** Where the lists do not fit whole, each description is first cut to this many characters. */
const SHORT_DETAIL = 200

const flat = (text: string): string => oneLine(text, Number.POSITIVE_INFINITY)

function taskLines({ todos, tasks }: Ledger, detailLength: number): string[] {
  const lineOf = ({ id, status, text, detail }: Task): string =>
    `${id && `#${id} `}[${status}] ${flat(text)}${detail && detail !== text ? `: ${oneLine(detail, detailLength)}` : ''}`
  const wasCleared = tasks.some(({ id }) => !id)
  return [
    ...[...todos, ...tasks].map(lineOf),
    ...(wasCleared ? ['A clear emptied the task list: create each of these again.'] : []),
  ]
}

function planLines({ plan }: Ledger, isPlanMode: boolean): string[] {
  const file = plan?.path ? ` The plan's file is ${plan.path}` : ''
  if (isPlanMode) {
    return [
      `Plan mode is active and the plan is NOT approved. Change nothing but the plan, and ask for approval with ExitPlanMode.${file}`,
    ]
  }
  return plan ? [`Plan mode has ended; the plan was ${plan.isApproved ? 'approved' : 'not approved'}.${file}`] : []
}

function listsOf(ledger: Ledger, { root, isPlanMode }: Setting, detailLength: number): List[] {
  const paths = (files: string[]): string[] => files.map((file) => flat(relativeTo(root, file)))
  const joined = (items: string[]): string[] => (items.length > 0 ? [items.join(', ')] : [])
  return [
    ['### Active goal', ledger.goal ? [`The user set it with /goal; work until it holds: ${flat(ledger.goal)}`] : []],
    ['### Plan', planLines(ledger, isPlanMode)],
    ['### Open tasks', taskLines(ledger, detailLength)],
    [
      '### Still running in the background: do not start these again',
      ledger.background.map(
        ({ kind, id, what, output }) =>
          `${kind} ${id}: ${oneLine(what, detailLength)}${output ? ` (output: ${output})` : ''}`,
      ),
    ],
    [HEADINGS.files, paths(ledger.editedFiles)],
    [HEADINGS.commits, ledger.commits.map(({ hash, subject }) => `${hash} ${flat(subject)}`)],
    ['### Issues and pull requests', ledger.references],
    ['### Recently read: read again before you rely on one', paths(ledger.readFiles)],
    ['### Tools loaded earlier: if one is missing, load it again with ToolSearch', joined(ledger.tools)],
    ['### Where', [`Project root: ${root}`, ...(ledger.branch ? [`Branch: ${ledger.branch}`] : [])]],
    ['### Full transcript', ledger.transcripts],
  ]
}

function fitted(all: List[], budget: number): Fitted {
  const lists = all
    .filter(([, items]) => items.length > 0)
    .map(([heading, items]) => ({ heading, lines: items.map((item) => `- ${item}`) }))
  const sizes = lists.map(({ lines }) => sum(lines.map((line) => tokensOf(line) + 1)))
  const cap = fairCap(sizes, budget - sum(lists.map(({ heading }) => tokensOf(heading) + 10)))
  const blocks = lists.map(({ heading, lines }) => {
    const kept = newestWithin(lines, cap)
    const cut = lines.length - kept.length
    return [heading, ...(cut > 0 ? [`[${counted(cut, 'earlier item')} cut]`] : []), ...kept].join('\n')
  })
  return { text: blocks.join('\n\n'), isWhole: sizes.every((size) => size <= cap) }
}

/** Everything in the ledger but the user's words and the skills. The longest lists lose their oldest items first. */
export function factsText(ledger: Ledger, setting: Setting, budget: number): Fitted {
  const whole = fitted(listsOf(ledger, setting, Number.POSITIVE_INFINITY), budget)
  return whole.isWhole ? whole : { ...fitted(listsOf(ledger, setting, SHORT_DETAIL), budget), isWhole: false }
}
