import type { Route } from '../policy/diagnosis.ts'
import type { Plan } from './plan.ts'

/** All that setup or uninstall would do on one machine. */
export interface Proposal {
  route: Route
  /** A whole sentence. */
  why: string
  /** What this process can do itself, in order. None is empty. */
  plans: Plan[]
  /** What takes more rights than this process has. */
  elevated?: Plan
  /** One shell command that does the rest. */
  command?: string
  /** What a person must do, ready to send or to follow. */
  instructions?: string
  warnings: string[]
}

/** Where one of the machine's paths lies for a shell: elsewhere, when the machine is an image. */
export type Locate = (path: string) => string

export const withChanges = (...plans: Plan[]): Plan[] => plans.filter(({ changes }) => changes.length > 0)
