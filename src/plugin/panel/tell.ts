import type { EngineInterface } from 'claude-code'
import type { HandoffRecord } from '../../handoff/record.ts'
import { oneLine } from '../../shared/printable.ts'
import { isServed } from '../../viewer/links.ts'
import type { News } from './news.ts'
import { panel } from './state.ts'
import { drawsPanel, outcomeOf, STEP_NAMES } from './wording.ts'

const DONE_MS = 10_000
const ATTENTION_TOAST_MS = 30_000

function showOnPanel($: EngineInterface, news: News): void {
  if (news.kind === 'attention') panel.notices = [...new Set([...panel.notices, oneLine(news.text)])]
  else if (news.kind !== 'stopped') panel.progress = news
  else if (panel.progress?.kind === 'step') panel.progress = undefined
  $.ui.invalidate('ui.render')
  if (news.kind !== 'done') return
  $.clock.after(DONE_MS, () => {
    if (panel.progress?.kind !== 'done' || panel.progress.record.id !== news.record.id) return
    panel.progress = undefined
    $.ui.invalidate('ui.render')
  })
}

function lineOf(news: Exclude<News, { kind: 'stopped' }>): string {
  if (news.kind === 'step') return `Handing off: ${STEP_NAMES[news.step].toLowerCase()}…`
  if (news.kind === 'attention') return oneLine(news.text)
  return oneLine(`${outcomeOf(news.record)}. Read it at ${isServed(news.link) ? news.link : news.file}`)
}

/** Shows the news on whatever the session draws on. It never rejects. */
export async function tell($: EngineInterface, news: News): Promise<void> {
  try {
    showOnPanel($, news)
    if (news.kind === 'stopped') return
    const surfaces = await $.session.surfaces()
    if (!surfaces.every(drawsPanel)) {
      $.ui.toast(lineOf(news), { timeoutMs: news.kind === 'attention' ? ATTENTION_TOAST_MS : DONE_MS })
    }
    // A toast cannot wait to be dismissed, and a headless run has neither: there the transcript keeps the line.
    if (news.kind !== 'step' && !surfaces.some(drawsPanel)) $.ui.log(lineOf(news))
  } catch {
    // News that cannot be shown must not stop the handoff that it is about.
  }
}

/** Puts the measured size in place of the estimate, if the panel still shows that handoff. */
export function remeasure($: EngineInterface, record: HandoffRecord): void {
  if (panel.progress?.kind !== 'done' || panel.progress.record.id !== record.id) return
  panel.progress = { ...panel.progress, record }
  $.ui.invalidate('ui.render')
}
