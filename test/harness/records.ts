import type { HandoffRecord } from '../../src/handoff/record.ts'
import { timeOf } from '../../src/viewer/stored.ts'

export const recordOf = (id: string, fields: Partial<HandoffRecord> = {}): HandoffRecord => ({
  format: 1,
  id,
  createdAt: timeOf(id),
  earlier: [],
  mode: 'in-place',
  writer: 'draft',
  goal: `The goal of ${id}`,
  threshold: 225_000,
  tokensBefore: { tokens: 231_000, isEstimate: false },
  tokensAfter: { tokens: 18_400, isEstimate: true },
  growth: [20_000, 90_000, 160_000],
  folder: '/project/.carryover/handoff',
  ...fields,
})
