import type { InstallStatus } from '../policy/install-status.ts'
import type { Plugin } from '../product/plugin.ts'
import type { Problem } from '../shared/problem.ts'
import type { Observation } from './observe.ts'

/** `fail`: the plugin will not work. `unknown`: it could not be checked. `skip`: nothing to check. */
export type Status = 'pass' | 'warn' | 'fail' | 'unknown' | 'skip'

export interface Result {
  status: Status
  message: string
  fix?: string
}

/** What every check looks at. */
export interface Exam extends Observation {
  install: InstallStatus
  /** The folder that the client loads the plugin from, where that is known. */
  pluginFolder?: string
  /** The plugin that this command ships, or the one that `--plugin` names. */
  plugin: Plugin
  /** The folder that doctor was run in. */
  project?: string
}

export interface Check {
  /** Stable: scripts and the docs refer to it. */
  id: string
  /** Whether a failure is only foretold from the settings, so that a live probe which succeeds overrules it. */
  isForecast?: true
  /** Whether it is about handoffs, and so is left out for another plugin. */
  isCarryoverOnly?: true
  run(exam: Exam): Result | Promise<Result>
}

export const pass = (message: string): Result => ({ status: 'pass', message })
export const skip = (message: string): Result => ({ status: 'skip', message })
export const unknown = (message: string, fix?: string): Result => ({ status: 'unknown', message, fix })
export const warn = ({ cause, fix }: Problem): Result => ({ status: 'warn', message: cause, fix: fix })
export const fail = ({ cause, fix }: Problem): Result => ({ status: 'fail', message: cause, fix: fix })

export const NOT_INSTALLED: Result = skip('There is no install to check.')
