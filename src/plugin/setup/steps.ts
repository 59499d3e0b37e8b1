import type { EngineInterface } from 'claude-code'

/** The output of `/handoff-setup`. */
export async function setupSteps(_$: EngineInterface, hasHook: boolean): Promise<string> {
  return hasHook ? 'Carryover has the compaction hook.' : 'Managed settings withhold the compaction hook.'
}
