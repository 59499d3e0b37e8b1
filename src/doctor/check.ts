import type { InstallStatus } from '../policy/install-status.ts'
import type { Plugin } from '../product/plugin.ts'
import type { Problem } from '../shared/problem.ts'
import type { Observation } from './observe.ts'

/** `fail`: the plugin will not work. `unknown`: it could not be checked. `skip`: nothing to check. */
export type Status = 'pass' | 'warn' | 'fail' | 'unknown' | 'skip'

export interface CheckResult {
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
  run(exam: Exam): CheckResult | Promise<CheckResult>
}

export const pass = (message: string): CheckResult => ({ status: 'pass', message })
export const skip = (message: string): CheckResult => ({ status: 'skip', message })
export const unknown = (message: string, fix?: string): CheckResult => ({ status: 'unknown', message, fix })
export const warn = ({ cause, fix }: Problem): CheckResult => ({ status: 'warn', message: cause, fix: fix })
export const fail = ({ cause, fix }: Problem): CheckResult => ({ status: 'fail', message: cause, fix: fix })

export const NOT_INSTALLED: CheckResult = skip('There is no install to check.')
