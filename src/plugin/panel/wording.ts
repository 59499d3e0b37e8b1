import type { RenderSurface } from 'claude-code'
import type { HandoffRecord } from '../../handoff/record.ts'
import { sizesInWords } from '../../viewer/sizes.ts'
import type { Step } from './news.ts'

export const STEP_NAMES: Record<Step, string> = {
  brief: 'Write the brief',
  clear: 'Clear the conversation',
  'new-session': 'Start the new session',
}

export const STEPS_OF: Record<HandoffRecord['mode'], Step[]> = {
  'in-place': ['brief'],
  'fresh-session': ['brief', 'clear', 'new-session'],
}

export const drawsPanel = (surface: RenderSurface): boolean => surface === 'terminal' || surface === 'desktop'

export const outcomeOf = (record: HandoffRecord): string =>
  `${record.writer === 'built-in' ? 'Compacted by Claude Code, with the ledger' : 'Handed off'}: ${sizesInWords(record)}`
