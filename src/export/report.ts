import { join } from 'node:path'
import { unifiedDiff } from '../plan/preview.ts'
import type { Settings } from '../policy/settings.ts'
import { PAGE, type Rollout } from './rollout.ts'

function shown(_key: string, value: unknown): unknown {
  if (value instanceof Uint8Array) return `<${value.length} bytes of data>`
  return typeof value === 'bigint' ? String(value) : value
}

const textOf = (policy: Settings | null): string | null => policy && `${JSON.stringify(policy, shown, 2)}\n`

/** How the policy changes on each kind of machine, as JSON whatever the format. */
export function policyDiffs({ deliveries }: Rollout): string[] {
  return deliveries.map(({ before, after, place }) => {
    const [old, fresh] = [textOf(before), textOf(after)]
    return old === fresh ? `The policy in ${place} stays as it is.\n` : unifiedDiff(old, fresh, place)
  })
}

export function summary({ files, notes }: Rollout, folder: string, isDryRun: boolean): string {
  return [
    `${isDryRun ? 'Would write' : 'Wrote'} to ${folder}:`,
    ...files.map(({ path }) => `  ${path}`),
    ...notes.map((note) => `Note: ${note}`),
    isDryRun ? 'Nothing was written.' : `The steps to deploy, verify and roll back are in ${join(folder, PAGE)}.`,
  ].join('\n')
}
