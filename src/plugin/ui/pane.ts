// The one pane, in which a command shows a text or a list to pick from. Esc closes it.
import type { Elements, EngineInterface, On, RenderElement, SelectOption } from 'claude-code'

type Draw = (kit: Pick<Elements['terminal'], 'Box' | 'Text' | 'Select'>) => RenderElement

const PANE = { id: 'carryover', title: 'Handoff', focus: true, closeOnEscape: true } as const

let shown: { heading: string; body: Draw } | undefined

export function hookPane(on: On): void {
  on('ui.render', { component: 'Pane' }, ($, e, next) => {
    if (!shown) return next(e)
    const kit = $.ui.resolve(e)
    const children = [kit.Text({ bold: true, children: shown.heading }), shown.body(kit)]
    return kit.Box({ flexDirection: 'column', children })
  })
}

export async function showText($: EngineInterface, heading: string, text: string): Promise<void> {
  shown = { heading, body: ({ Box, Text }) => Box({ overflowY: 'scroll', children: Text({ children: text }) }) }
  $.ui.invalidate('ui.render')
  await $.ui.open({ ...PANE, placement: 'full' })
}

export async function pick($: EngineInterface, heading: string, options: SelectOption[]): Promise<string | undefined> {
  const onSelect = (value: string): Promise<void> => $.ui.close({ id: PANE.id, value })
  shown = {
    heading,
    body: ({ Select }) => Select({ key: 'list', label: 'Chosen', options, onSelect, autoFocus: true }),
  }
  $.ui.invalidate('ui.render')
  const closed = await $.ui.open({ ...PANE, placement: 'full', wait: true })
  return closed.isPlaced ? (closed.value as string | undefined) : undefined
}
