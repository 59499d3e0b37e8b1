// What a policy loses when a higher source hides it.
import type { Findings, Source } from './diagnosis.ts'
import { policyKeys } from './in-force.ts'
import { missingFrom, type PlacedLeaf } from './origins.ts'

/** Anthropic documents that Claude Code looks for these in every admin's source, each by a rule of its own. */
const READ_FROM_EVERY_SOURCE = [
  'env',
  'allowAllClaudeAiMcps',
  'allowManagedMcpServersOnly',
  'attribution',
  'deniedMcpServers',
  'forceRemoteSettingsRefresh',
  'includeCoAuthoredBy',
  'maxEffortLevel',
  'syncClaudeAiSkills',
  'useAutoModeDuringPlan',
  ...['bwrapPath', 'socatPath', 'ripgrep'].map((key) => `sandbox.${key}`),
  ...['allowManagedDomainsOnly', 'strictAllowlist'].map((key) => `sandbox.network.${key}`),
  ...['allowManagedReadPathsOnly', 'disabled'].map((key) => `sandbox.filesystem.${key}`),
]

export interface Loss {
  source: Source
  lost: PlacedLeaf[]
  /** Values that may count even so. */
  stillRead: PlacedLeaf[]
}

export function lossesOf({ hidden, policy }: Pick<Findings, 'hidden' | 'policy'>): Loss[] {
  return hidden.map((source) => {
    const keys = new Set(policyKeys(source.settings).filter((key) => key !== '$schema'))
    const missing = missingFrom(policy, [...source.layers]).filter(({ path }) => keys.has(path[0] ?? ''))
    const isStillRead = ({ path }: PlacedLeaf): boolean =>
      source.kind !== 'user-registry' &&
      READ_FROM_EVERY_SOURCE.some((key) => `${path.join('.')}.`.startsWith(`${key}.`))
    return { source, lost: missing.filter((leaf) => !isStillRead(leaf)), stillRead: missing.filter(isStillRead) }
  })
}

const NAMED_KEYS = 6

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`

/** `17 deny rules, hooks, model`. It names top-level keys alone, so it may be shown in public. */
export function summaryOf(lost: PlacedLeaf[]): string {
  const rulesIn = (kind: string): PlacedLeaf[] =>
    lost.filter(({ path, value }) => path.join('.') === `permissions.${kind}` && Array.isArray(value))
  const kinds = ['deny', 'ask', 'allow']
  const rules = kinds.flatMap((kind) => {
    const { size } = new Set(rulesIn(kind).flatMap(({ value }) => value))
    return size > 0 ? counted(size, `${kind} rule`) : []
  })
  const lists = new Set(kinds.flatMap(rulesIn))
  const nameOf = ({ path }: PlacedLeaf): string => path.slice(0, path[0] === 'permissions' ? 2 : 1).join('.')
  const keys = [...new Set(lost.filter((leaf) => !lists.has(leaf)).map(nameOf))]
  const more = keys.length > NAMED_KEYS ? [counted(keys.length - NAMED_KEYS, 'more key')] : []
  return [...rules, ...keys.slice(0, NAMED_KEYS), ...more].join(', ')
}
