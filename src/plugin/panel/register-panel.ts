import type { On } from 'claude-code'
import { openEnvelope } from '../../handoff/conversation/envelope.ts'
import { paragraphs } from '../../handoff/markdown.ts'
import { drawNotices, drawProgress } from './draw.ts'
import { panel } from './state.ts'
import { drawsPanel } from './wording.ts'

/** More at once could push the Dismiss button out of the band. */
const MOST_NOTICES = 3

/** Adds the hooks that draw the panel above the prompt, and fold a handoff's message in the transcript. */
export function registerPanel(on: On): void {
  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => {
    const { progress, notices } = panel
    if ((!progress && notices.length === 0) || e.props.hasSurvey || !drawsPanel(e.surface)) return next(e)
    const kit = $.ui.resolve(e)
    const shown = notices.slice(0, MOST_NOTICES)
    const dismiss = (): void => {
      panel.notices = panel.notices.filter((notice) => !shown.includes(notice))
      $.ui.invalidate('ui.render')
    }
    const rows = [
      ...(progress ? drawProgress(kit, e.surface, progress) : []),
      ...drawNotices(kit, shown, notices.length - shown.length, dismiss),
    ]
    return kit.Box({ flexDirection: 'column', children: rows })
  })

  // Drawn whole, the message would push the conversation out of sight. A fresh session's is always drawn whole.
  on(
    'ui.render',
    { component: 'UserMessage', surface: 'terminal', props: { text: /^<carryover-handoff / } },
    (_$, e, next) => {
      const envelope = !e.props.isExpanded && openEnvelope(e.props.text)
      if (!envelope) return next(e)
      const text = paragraphs(`Carryover ${envelope.reference.split('/')[1]} (ctrl+o shows it)`, envelope.rest)
      return next({ ...e, props: { ...e.props, text } })
    },
  )
}
