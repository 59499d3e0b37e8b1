import type { Elements, On, RenderElement, RenderSurface } from 'claude-code'
import type { Progress } from './news.ts'
import { drawsPanel, outcomeOf, panel, STEP_NAMES, STEPS_OF } from './news.ts'

/** More at once could push the Dismiss button out of the band. */
const MOST_NOTICES = 3

/** Draws the panel above the prompt. */
export function hookPanel(on: On): void {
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

type Kit = Pick<Elements[RenderSurface], 'Box' | 'Text' | 'Link' | 'Button'>

function drawChecklist({ Text }: Kit, { mode, step }: Extract<Progress, { kind: 'step' }>): RenderElement[] {
  const now = STEPS_OF[mode].indexOf(step)
  const rows = STEPS_OF[mode].map((one, index) => {
    if (index < now) return Text({ color: 'success', children: `✓ ${STEP_NAMES[one]}` })
    return index === now
      ? Text({ children: `● ${STEP_NAMES[one]}…` })
      : Text({ dimColor: true, children: `○ ${STEP_NAMES[one]}` })
  })
  return [Text({ bold: true, children: 'Carryover is handing off' }), ...rows]
}

function drawProgress(kit: Kit, surface: RenderSurface, progress: Progress): RenderElement[] {
  if (progress.kind === 'step') return drawChecklist(kit, progress)
  const { Text, Link } = kit
  // A terminal without links prints the address after the label by itself. The desktop app would print the label alone.
  const label = surface === 'terminal' ? 'Read the brief' : progress.link
  return [
    Text({ color: 'success', children: `✓ ${outcomeOf(progress.outcome)}` }),
    ...(progress.link ? [Text({ children: ['  ', Link({ href: progress.link, label })] })] : []),
  ]
}

function drawNotices(
  { Box, Text, Button }: Kit,
  notices: string[],
  waiting: number,
  dismiss: () => void,
): RenderElement[] {
  if (notices.length === 0) return []
  const label = waiting > 0 ? `Dismiss (${waiting} more)` : 'Dismiss'
  return [
    ...notices.map((notice) => Text({ color: 'warning', children: `! Carryover: ${notice}` })),
    Box({
      paddingLeft: 2,
      children: Button({ key: 'dismiss', label, hotkey: '0', plain: true, role: 'dismiss', onPress: dismiss }),
    }),
  ]
}
