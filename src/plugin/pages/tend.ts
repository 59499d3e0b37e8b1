import type { EngineInterface } from 'claude-code'
import type { Options } from '../../product/options.ts'
import { pruneAtStart } from '../store/keep.ts'

export function tendHandoffs($: EngineInterface, options: Options, configFolder: string): void {
  $.session.waitUntil(pruneAtStart($, { options, configFolder }))
}
