// A handoff as a page for a person, drawn from its data.
import type { Handoff } from '../../handoff/handoff.ts'
import { counted } from '../../handoff/markdown.ts'
import { relativeTo } from '../../handoff/paths.ts'
import { fill } from '../../shared/fill.ts'
import { clockOf, toldOf, UNVERIFIED } from '../../store/markdown.ts'
import { type HandoffRecord, titleOf } from '../../store/record.ts'
import type { Neighbours } from '../../store/run.ts'
import { shortSizes, sizesInWords } from '../sizes.ts'
import { chartOf } from './chart.ts'
import { block, escapeHtml, inline, partsOf, tag } from './markdown.ts'

export interface View extends Neighbours {
  record: HandoffRecord
  handoff: Handoff
  /** Whether the ledger has only what it gained at this handoff. */
  isGainOnly?: boolean
}

const LONG_LINES = 12
const LONG_CHARACTERS = 700
const FIRST_TASKS = 3
const FIRST_ITEMS = 15

const WRITERS: Record<string, string> = {
  haiku: 'brief by Haiku',
  facts: 'no new brief could be written',
  'built-in': "Claude Code's own summary",
}

const link = (href: string, html: string): string => tag('a', html, ` href="${escapeHtml(href)}"`)
const linkTo = ({ reference }: HandoffRecord, html: string): string => link(`../${reference}.html`, html)
const folded = (summary: string, html: string): string => tag('details', block('summary', summary) + html)
const section = (id: string, heading: string, html: string): string =>
  html && tag('section', block('h2', heading) + html, id && ` id="${id}"`)
const list = (items: string[]): string =>
  items.length > 0 ? tag('ul', items.map((item) => block('li', item)).join('')) : ''
const code = (text: string): string => block('code', escapeHtml(text))

/** A long text shows its start, and opens at a click. */
function foldedIfLong(text: string, html: string, characters = LONG_CHARACTERS): string {
  const lines = text.split('\n').length
  if (lines <= LONG_LINES && text.length <= characters) return html
  return folded(`${escapeHtml(titleOf(text))} ${tag('small', lines > 1 ? `${lines} lines` : 'more')}`, html)
}

const said = (label: string, text: string): string =>
  (label && block('p', tag('small', escapeHtml(label)))) +
  (text && foldedIfLong(text, block('blockquote', escapeHtml(text))))

/** The newest items, after the others folded. */
function newest(items: string[], draw = list): string {
  const earlier = items.slice(0, -FIRST_ITEMS)
  return (
    (earlier.length > 0 ? folded(`${earlier.length} earlier`, draw(earlier)) : '') + draw(items.slice(-FIRST_ITEMS))
  )
}

function runOf({ record, earlier, next }: View): string {
  const rows = [...earlier, record, ...next].map((one) => {
    const name =
      one === record ? tag('strong', 'This handoff') : linkTo(one, tag('bdi', escapeHtml(one.goal || one.id)))
    const facts = tag('small', escapeHtml(clockOf(one.createdAt) + (one.threshold ? ` · ${shortSizes(one)}` : '')))
    return tag('li', `${name} ${facts}`, ` value="${one.position}"${one === record ? ' aria-current="page"' : ''}`)
  })
  return chartOf([...earlier, record]) + tag('ol', rows.join(''))
}

export function pageOf(template: string, view: View): string {
  const { record, earlier, next, handoff } = view
  const { brief, ledger, setting, change } = handoff
  const joined = (items: string[]): string => items.join('')
  const paths = (files: string[]): string[] => files.map((file) => code(relativeTo(setting.root, file)))
  const parts = partsOf(brief.text).filter(({ html }) => html)
  const step = parts.findLast(({ heading }) => /\bnext\b/i.test(heading))
  // The title says the goal, so its section comes last, and only if it says more.
  const goal = parts.find(
    ({ text }) => record.goal && titleOf(text.replace(/^[-*] /, '')).startsWith(record.goal.replace(/…$/, '')),
  )
  const rest = [
    ...parts.filter((part) => part !== step && part !== goal),
    ...(goal && goal !== step && titleOf(goal.text) !== record.goal.replace(/…$/, '') ? [goal] : []),
  ]
  const tasks = [...ledger.todos, ...ledger.tasks]
  const words = [
    ...(ledger.firstPrompt ? [{ text: ledger.firstPrompt, about: 'The first prompt' }] : []),
    ...ledger.words,
  ]
  const told = handoff.since.flatMap(toldOf)

  /** Each with the noun that counts it, its heading, its items, and how they are laid out. */
  const lists: [noun: string, heading: string, items: string[], draw?: (items: string[]) => string][] = [
    [
      'open task',
      'Open tasks',
      tasks.map(
        ({ status, text, detail }) =>
          `${inline(text)} ${tag('small', escapeHtml([status.replace('_', ' '), detail].filter(Boolean).join(' · ')))}`,
      ),
    ],
    ['message', 'What you said', words.map(({ text, about = '' }) => said(about, text)), joined],
    ['edited file', 'Edited files', paths(ledger.editedFiles)],
    ['commit', 'Commits', ledger.commits.map(({ hash, subject }) => `${code(hash)} ${escapeHtml(subject)}`)],
    [
      'background job',
      'Running in the background',
      ledger.background.map(({ id, what }) => `${code(id)} ${escapeHtml(what)}`),
    ],
    ['issue', 'Issues and pull requests', ledger.references.map(escapeHtml)],
    ['later step', 'After the brief was written', told.map(([label, text]) => said(label, text)), joined],
  ]
  const shown = lists
    .filter(([, , items]) => items.length > 0)
    .map(([noun, heading, items, draw]) => ({
      id: noun.replace(' ', '-'),
      count: counted(items.length, noun),
      heading,
      html: newest(items, draw),
    }))
  const details: [string, (string | undefined)[]][] = [
    ['Goal set with /goal', [ledger.goal]],
    [`Plan (${ledger.plan?.isApproved ? '' : 'not '}approved)`, [ledger.plan && (ledger.plan.path ?? 'no file')]],
    ['Change in progress', [change?.folder, change?.nextTask]],
    ['Skills', ledger.skills.map(({ name }) => name)],
    ['Recently read', ledger.readFiles.map((file) => relativeTo(setting.root, file))],
    ['Project', [setting.root]],
    ['Transcripts', ledger.transcripts],
    ['Id', [record.id]],
  ]
  const previous = earlier.at(-1)
  return fill(template, {
    title: escapeHtml(record.goal || record.id),
    previous: previous ? linkTo(previous, '← Previous') : '',
    position: link('#run', `Handoff ${record.position}`),
    next: next.map((one, index) => linkTo(one, index ? `or ${index + 1} →` : 'Next →')).join(' '),
    facts: [
      clockOf(record.createdAt),
      ledger.branch,
      record.threshold > 0 && sizesInWords(record),
      WRITERS[brief.writer],
    ]
      .flatMap((fact) => (fact ? tag('bdi', escapeHtml(fact)) : []))
      .join(' · '),
    counts: joined([
      rest.length > 0 ? link('#brief', 'Brief') : '',
      ...shown.map(({ id, count }) => link(`#${id}`, count)),
    ]),
    first:
      section('step', 'Next step', step ? foldedIfLong(step.text, step.html, 240) : '') +
      section(
        'first-tasks',
        'To do',
        list(tasks.slice(0, FIRST_TASKS).map(({ text }) => inline(text))) +
          (tasks.length > FIRST_TASKS ? link('#open-task', `and ${tasks.length - FIRST_TASKS} more`) : ''),
      ),
    brief:
      joined(rest.map(({ heading, html }) => section('', inline(heading) || 'Brief', html))) +
      section('', UNVERIFIED, list((brief.unverified ?? []).map(code))),
    note:
      view.isGainOnly && previous
        ? tag(
            'aside',
            `The lists below have what was new at this handoff. The rest is on ${linkTo(previous, 'the previous page')}.`,
          )
        : '',
    lists: joined(shown.map(({ id, heading, html }) => section(id, heading, html))),
    run: runOf(view),
    details: joined(
      details.map(([name, values]) =>
        values.some(Boolean)
          ? tag('dt', name) + joined(values.map((value) => (value ? block('dd', escapeHtml(value)) : '')))
          : '',
      ),
    ),
  })
}
