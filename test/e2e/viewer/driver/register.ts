// A plugin that is Carryover's panel and little else. `/news JSON` tells it news that a real handoff cannot be held at,
// and `/serve` asks for the page server.
import { ensureServer } from '../../../../src/plugin/store/server.ts'
import { hookPanel } from '../../../../src/plugin/ui/panel.ts'
import { tell } from '../../../../src/plugin/ui/tell.ts'

export function register(on) {
  hookPanel(on)
  on('session.start', async ($, e, next) => {
    await $.command.register({ name: 'news', description: 'Tell the panel' })
    return next(e)
  })
  on('command.run', { command: 'serve' }, ($) =>
    ensureServer($, { configFolder: '/config', options: { viewer: '127.0.0.1:3846' } }).then(() => ({})),
  )
  on('command.run', { command: 'news' }, async ($, e) => {
    await tell($, JSON.parse(e.args))
    return {}
  })
}
