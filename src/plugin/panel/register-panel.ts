import type { On } from 'claude-code'
import { drawNotices, drawProgress } from './draw.ts'
import { panel } from './state.ts'
import { drawsPanel } from './wording.ts'

/** More at once could push the Dismiss button out of the band. */
const MOST_NOTICES = 3

/** Adds the hook that draws the panel above the prompt. */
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
}
