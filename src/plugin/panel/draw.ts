import type { Elements, RenderElement, RenderSurface } from 'claude-code'
import type { Progress } from './state.ts'
import { outcomeOf, STEP_NAMES, STEPS_OF } from './wording.ts'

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

export function drawProgress(kit: Kit, surface: RenderSurface, progress: Progress): RenderElement[] {
  if (progress.kind === 'step') return drawChecklist(kit, progress)
  const { Text, Link } = kit
  // A terminal without links prints the address after the label by itself. The desktop app would print the label alone.
  const label = surface === 'terminal' ? 'Read the brief' : progress.link
  return [
    Text({ color: 'success', children: `✓ ${outcomeOf(progress.record)}` }),
    Text({ children: ['  ', Link({ href: progress.link, label })] }),
  ]
}

export function drawNotices(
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
