import style from '../../../templates/page.css?raw'
import template from '../../../templates/page.html?raw'
import type { HandoffRecord, Writer } from '../../handoff/record.ts'
import { fill } from '../../shared/fill.ts'
import { shortSizes, sizesInWords } from '../sizes.ts'
import { timeOf } from '../stored.ts'
import { chartOf } from './chart.ts'
import { escapeHtml } from './escape.ts'
import { markdownToHtml } from './markdown.ts'

/** The handoffs of one run, oldest first, and the ids of those that have a page in the same folder. */
export interface Run {
  records: HandoffRecord[]
  paged: Set<string>
}

const WRITERS: Record<Writer, string> = {
  draft: 'brief written ahead',
  fork: 'brief written at the handoff',
  haiku: 'brief written by Haiku',
  facts: 'facts only, no brief',
  'built-in': "Claude Code's own summary, with the ledger",
}

// Text from the conversation has its `<` escaped, so it cannot pass for these tags.
const RUN_SECTION = /<nav id="run">.*?<\/nav>/s

/** The page's header says the same. */
const FILE_TITLE = /^# Handoff of .*/

const clockOf = (id: string): string => `${timeOf(id).slice(0, 16).replace('T', ' ')} UTC`

function rowOf(record: HandoffRecord, shown: HandoffRecord, run: Run): string {
  const goal = escapeHtml(record.goal || record.id)
  const name = record !== shown && run.paged.has(record.id) ? `<a href="${record.id}.html">${goal}</a>` : goal
  const current = record === shown ? ' aria-current="page"' : ''
  return `<li value="${record.earlier.length + 1}"${current}>${name} <small>${clockOf(record.id)} · ${shortSizes(record)}</small></li>`
}

function runSection(id: string, run: Run): string {
  const shown = run.records.find((record) => record.id === id)
  if (!shown) return ''
  const rows = run.records.map((record) => rowOf(record, shown, run))
  return `<nav id="run"><h2>This run</h2>${chartOf(run.records, shown)}<ol>${rows.join('')}</ol></nav>`
}

/** A page that was written earlier, with its chart and its links brought up to date. */
export const withRun = (page: string, id: string, run: Run): string =>
  page.replace(RUN_SECTION, () => runSection(id, run))

/** One handoff as a page that needs nothing else. A handoff whose record is gone has only its text. */
export async function pageOf(id: string, markdown: string, run: Run): Promise<string> {
  const record = run.records.find((one) => one.id === id)
  const facts = [clockOf(id), ...(record ? [sizesInWords(record), WRITERS[record.writer] ?? record.writer] : [])]
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(style))
  return fill(template, {
    style,
    styleHash: btoa(String.fromCharCode(...new Uint8Array(digest))),
    id,
    title: escapeHtml(record?.goal || id),
    facts: escapeHtml(facts.join(' · ')),
    run: runSection(id, run),
    text: markdownToHtml(markdown.replace(FILE_TITLE, '')),
  })
}
