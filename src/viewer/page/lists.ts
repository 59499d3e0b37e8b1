// The ledger on a page, under headings for a reader.
import type { Handoff } from '../../handoff/handoff.ts'
import type { Commit } from '../../handoff/ledger/ledger.ts'
import { counted } from '../../handoff/markdown.ts'
import { relativeTo } from '../../handoff/paths.ts'
import { toldOf } from '../../store/markdown.ts'
import { type CopyWork, workOf } from '../../store/work.ts'
import { block, code, escapeHtml, folded, foldedIfLong, link, list, section, small, tag } from './html.ts'
import { inline } from './markdown.ts'

const LONG_CHARACTERS = 700
const NEWEST_ITEMS = 15

const joined = (items: string[]): string => items.join('')

const quote = (label: string | undefined, text: string): string =>
  (label ? block('p', small(label)) : '') +
  (text && foldedIfLong(text, block('blockquote', escapeHtml(text)), LONG_CHARACTERS))

const fileItem = ({ path, note }: CopyWork['files'][number]): string => `${code(path)} ${small(note)}`
const commitItem = ({ hash, subject }: Commit): string => `${code(hash)} ${escapeHtml(subject)}`

/** The sections, and the counts that link to them. */
export function listsOf({ ledger, setting, since }: Handoff): { counts: string; lists: string } {
  const counts = new Map<string, number>()
  let lists = ''
  function add(noun: string, heading: string, items: string[], draw = list): void {
    if (items.length === 0) return
    const earlier = items.slice(0, -NEWEST_ITEMS)
    const html =
      (earlier[0] ? folded(`${earlier.length} earlier`, draw(earlier)) : '') + draw(items.slice(-NEWEST_ITEMS))
    lists += section(escapeHtml(heading), html, counts.has(noun) ? '' : noun.replace(' ', '-'))
    counts.set(noun, (counts.get(noun) ?? 0) + items.length)
  }

  const tasks = [...ledger.todos, ...ledger.tasks]
  add(
    'open task',
    'Open tasks',
    tasks.map(
      ({ status, text, detail }) =>
        `${inline(text)} ${small(status.replace('_', ' ') + (detail ? ` · ${detail}` : ''))}`,
    ),
  )
  add(
    'pin',
    'Rules that you pinned',
    ledger.pins.map((text) => quote('', text)),
    joined,
  )
  const first = ledger.firstPrompt ? [quote('The first prompt', ledger.firstPrompt)] : []
  add('message', 'What you said', [...first, ...ledger.words.map(({ text, about }) => quote(about, text))], joined)
  for (const { place, files, commits, otherFiles, otherCommits } of workOf(ledger, setting.root)) {
    add('file', `Edited files${place}`, files.map(fileItem))
    add('file', `Other changes that git shows${place}`, otherFiles.map(fileItem))
    add('commit', `Commits${place}`, commits.map(commitItem))
    add('commit', `Other commits that git shows${place}`, otherCommits.map(commitItem))
  }
  add(
    'command',
    'Commands, and how they last went',
    ledger.commands.map(
      ({ command, outcome, isStale, error = '' }) =>
        `${code(command)} ${small(outcome.replace('unknown', 'no failure seen') + (isStale ? ', before the last edit' : ''))}${quote('', error)}`,
    ),
  )
  add(
    'job',
    'Running in the background',
    ledger.background.map(({ id, what }) => `${code(id)} ${escapeHtml(what)}`),
  )
  add(
    'job',
    'Scheduled prompts',
    ledger.jobs.map(({ when, prompt }) => quote(when, prompt)),
    joined,
  )
  add(
    'report',
    'Reports from agents',
    ledger.agents.map(({ what, status, report }) => quote(`${what} (${status})`, report)),
    joined,
  )
  add(
    'late step',
    'After the brief was written',
    since.flatMap(toldOf).map((told) => quote(...told)),
    joined,
  )
  return {
    lists,
    counts: joined([...counts].map(([noun, count]) => link(`#${noun.replace(' ', '-')}`, counted(count, noun)))),
  }
}

export function detailsOf({ id, ledger, setting, change }: Handoff): string {
  const { plan } = ledger
  const details: Record<string, (string | undefined)[]> = {
    'Goal set with /goal': [ledger.goal],
    Plan: [plan && (plan.isApproved ? 'Approved' : 'Not approved'), plan?.path],
    'Change in progress': [change?.folder, change?.nextTask],
    'Issues and pull requests': ledger.references,
    'Taken back': ledger.retracted.map(({ text }) => text),
    'Pasted images': ledger.images.map(({ path }) => path),
    Skills: ledger.skills.map(({ name }) => name),
    'Recently read': ledger.readFiles.slice(-NEWEST_ITEMS).map((file) => relativeTo(setting.root, file)),
    Project: [setting.root],
    Transcripts: ledger.transcripts,
    Id: [id],
  }
  const rows = Object.entries(details).map(([name, values]) => {
    const html = joined(values.map((value) => (value ? block('dd', escapeHtml(value)) : '')))
    return html && tag('dt', name) + html
  })
  return joined(rows)
}
