// The one pane, in which a command shows a text or a list to pick from. Esc closes it.
import type { EngineInterface, On, SelectOption } from 'claude-code'

type Body = string | SelectOption[]

const PANE = 'Handoff'

let shown: [heading: string, body: Body] = ['', '']

export function hookPane(on: On): void {
  on('ui.render', { component: 'Pane' }, ($, e) => {
    const [{ Box, Text, Select }, [heading, body]] = [$.ui.resolve(e), shown]
    const onSelect = (value: string): Promise<void> => $.ui.close({ id: PANE, value })
    const content =
      typeof body === 'string'
        ? Box({ overflowY: 'scroll', children: Text({ children: body }) })
        : Select({ key: PANE, label: 'Chosen', options: body, onSelect, autoFocus: true })
    return Box({ flexDirection: 'column', children: [Text({ bold: true, children: heading }), content] })
  })
}

/** For a list, it waits and gives the value that was picked. */
export async function showPane($: EngineInterface, heading: string, body: Body): Promise<string | undefined> {
  shown = [heading, body]
  $.ui.invalidate('ui.render')
  const wait = Array.isArray(body) || undefined
  const closed = await $.ui.open({ id: PANE, focus: true, closeOnEscape: true, placement: 'full', wait })
  return (closed as { value?: string }).value
}
