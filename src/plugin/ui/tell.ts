import type { EngineInterface } from 'claude-code'
import { oneLine } from '../../shared/text.ts'
import { isServed } from '../../viewer/links.ts'
import { drawsPanel, type News, outcomeOf, type Progress, panel, STEP_NAMES, type Summary } from './news.ts'

const DONE_MS = 10_000
const ATTENTION_TOAST_MS = 30_000

function showProgress($: EngineInterface, progress?: Progress): void {
  panel.progress = progress
  $.ui.invalidate('ui.render')
}

/** Changes or takes away a handoff's outcome, if the panel still shows it. */
export function replaceOutcome($: EngineInterface, id: string, outcome?: Summary): void {
  const { progress } = panel
  if (progress?.kind === 'done' && progress.outcome.id === id) showProgress($, outcome && { ...progress, outcome })
}

function showOnPanel($: EngineInterface, news: News): void {
  let { progress } = panel
  if (news.kind === 'attention') panel.notices = [...new Set([...panel.notices, oneLine(news.text)])]
  else if (news.kind !== 'stopped') progress = news
  else if (progress?.kind === 'step') progress = undefined
  showProgress($, progress)
  if (news.kind === 'done') $.clock.after(DONE_MS, () => replaceOutcome($, news.outcome.id))
}

function lineOf(news: Exclude<News, { kind: 'stopped' }>): string {
  if (news.kind === 'step') return `Handing off: ${STEP_NAMES[news.step].toLowerCase()}…`
  if (news.kind === 'attention') return oneLine(news.text)
  const place = news.link && isServed(news.link) ? news.link : news.file
  return oneLine(`${outcomeOf(news.outcome)}.${place ? ` Read it at ${place}` : ''}`)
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

const unlogged: string[] = []

/**
 * A line in a terminal would save the empty conversation, and `claude --continue` would then open that. So there it
 * waits for the first turn, and a toast shows how it begins.
 */
export function tellAtStart($: EngineInterface, isInteractive: boolean, text: string): void {
  unlogged.push(text)
  if (isInteractive) $.ui.toast(text, { timeoutMs: DONE_MS })
  else logWaiting($)
}

export function logWaiting($: EngineInterface): void {
  for (const text of unlogged.splice(0)) $.ui.log(text)
}
