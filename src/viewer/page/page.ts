// A handoff as a page for a person, drawn from its data.
import type { Handoff } from '../../handoff/handoff.ts'
import { fill } from '../../shared/text.ts'
import { clockOf, UNVERIFIED } from '../../store/markdown.ts'
import { type HandoffRecord, titleOf } from '../../store/record.ts'
import type { Neighbours } from '../../store/run.ts'
import { shortSizes, sizesInWords } from '../sizes.ts'
import { chartOf } from './chart.ts'
import { code, escapeHtml, foldedIfLong, link, list, section, small, tag } from './html.ts'
import { detailsOf, listsOf } from './lists.ts'
import { inline, partsOf } from './markdown.ts'

export interface View extends Neighbours {
  record: HandoffRecord
  handoff: Handoff
  /** Whether the ledger has only what it gained at this handoff. */
  isGainOnly?: boolean
}

/** So much fits the first screen of a phone. */
const STEP_CHARACTERS = 240
const FIRST_TASKS = 3

const WRITERS: Record<string, string> = {
  haiku: 'brief by Haiku',
  facts: 'no new brief could be written',
  'built-in': "Claude Code's own summary",
}

const linkTo = ({ reference }: HandoffRecord, html: string): string => link(`../${reference}.html`, html)

function runOf({ record, earlier, next }: View): string {
  const rows = [...earlier, record, ...next].map((one) => {
    const name =
      one === record ? tag('strong', 'This handoff') : linkTo(one, tag('bdi', escapeHtml(one.goal || one.id)))
    const facts = small(clockOf(one.createdAt) + (one.threshold ? ` · ${shortSizes(one)}` : ''))
    return tag('li', `${name} ${facts}`, ` value="${one.position}"${one === record ? ' aria-current="page"' : ''}`)
  })
  return chartOf([...earlier, record]) + tag('ol', rows.join(''))
}

/** The brief's next step, and the rest of it. The title says the goal, so that section comes last, if it says more. */
function briefOf({ record, handoff: { brief } }: View): { step: string; brief: string } {
  const parts = partsOf(brief.text).filter(({ html }) => html)
  const step = parts.findLast(({ heading }) => /\bnext\b/i.test(heading))
  const rest = parts.filter((part) => part !== step)
  const title = record.goal.replace(/…$/, '')
  const plain = (text: string): string => titleOf(text.replace(/^[-*] /, ''))
  if (title && rest[0] && plain(rest[0].text).startsWith(title))
    rest.push(...rest.splice(0, 1).filter(({ text }) => plain(text) !== title))
  const sections = rest.map(({ heading, html }) => section(inline(heading) || 'Brief', html))
  return {
    step: section('Next step', step ? foldedIfLong(step.text, step.html, STEP_CHARACTERS) : '', 'step'),
    brief: sections.join('') + section(UNVERIFIED, list((brief.unverified ?? []).map(code))),
  }
}

export function pageOf(template: string, view: View): string {
  const { record, earlier, next, handoff } = view
  const { ledger } = handoff
  const { step, brief } = briefOf(view)
  const { counts, lists } = listsOf(handoff)
  const previous = earlier.at(-1)
  const tasks = [...ledger.todos, ...ledger.tasks].map(({ text }) => inline(text))
  const more = tasks.length > FIRST_TASKS ? link('#open-task', `and ${tasks.length - FIRST_TASKS} more`) : ''
  const facts = [
    clockOf(record.createdAt),
    ledger.branch,
    record.threshold && sizesInWords(record),
    WRITERS[record.writer],
  ]
  const note = previous && view.isGainOnly && linkTo(previous, 'the previous page')
  return fill(template, {
    title: escapeHtml(record.goal || record.id),
    previous: previous ? linkTo(previous, '← Previous') : '',
    position: link('#run', `Handoff ${record.position}`),
    next: next.map((one, index) => linkTo(one, index ? `or ${index + 1} →` : 'Next →')).join(' '),
    facts: facts.flatMap((fact) => (fact ? tag('bdi', escapeHtml(`${fact}`)) : [])).join(' · '),
    counts: (brief && link('#brief', 'Brief')) + counts,
    first: step + section('To do', list(tasks.slice(0, FIRST_TASKS)) + more, 'first-tasks'),
    brief,
    note: note ? tag('aside', `The lists below have what was new at this handoff. The rest is on ${note}.`) : '',
    lists,
    run: runOf(view),
    details: detailsOf(handoff),
  })
}
