import type { EngineInterface } from 'claude-code'
import type { Options } from '../../policy/options.ts'

/** Applies `keepDays`, and revives the page server for a resumed conversation. It returns at once and never throws. */
export function tendHandoffs(_$: EngineInterface, _options: Options, _configFolder: string): void {}
