import type { PluginFiles } from '../plan/plugin-files.ts'
import type { Trouble } from '../policy/diagnosis.ts'
import type { Standing } from '../policy/standing.ts'
import type { Observation } from './observe.ts'

/** `fail`: compaction will not reach a sound plugin. `unknown`: it could not be checked. `skip`: nothing to check. */
export type Status = 'pass' | 'warn' | 'fail' | 'unknown' | 'skip'

export interface Result {
  status: Status
  message: string
  fix?: string
}

/** What every check looks at. */
export interface Exam extends Observation {
  standing: Standing
  /** The folder that the client loads the plugin from, where that is known. */
  pluginFolder?: string
  /** The plugin that this command ships. */
  bundled: PluginFiles
  /** The folder that doctor was run in. */
  project?: string
}

export interface Check {
  /** Stable: scripts and the docs refer to it. */
  id: string
  /** Whether a failure is only foretold from the settings, so that a live probe which succeeds overrules it. */
  isForecast?: true
  run(exam: Exam): Result | Promise<Result>
}

export const pass = (message: string): Result => ({ status: 'pass', message })
export const skip = (message: string): Result => ({ status: 'skip', message })
export const unknown = (message: string, fix?: string): Result => ({ status: 'unknown', message, fix })
export const warn = ({ cause, mend }: Trouble): Result => ({ status: 'warn', message: cause, fix: mend })
export const fail = ({ cause, mend }: Trouble): Result => ({ status: 'fail', message: cause, fix: mend })

export const NOT_INSTALLED: Result = skip('There is no install to check.')
