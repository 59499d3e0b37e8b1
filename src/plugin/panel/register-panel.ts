import type { On } from 'claude-code'

/** Adds the hook that draws the panel above the prompt. */
export function registerPanel(on: On): void {
  on('ui.render', { component: 'AbovePrompt' }, (_$, e, next) => next(e))
}
