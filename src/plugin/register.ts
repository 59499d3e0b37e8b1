import type { On } from 'claude-code'

export function register(on: On): void {
  on('session.compact', (_$, e, next) => next(e))
}
