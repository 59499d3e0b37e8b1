// A proposal as blocks for the screen.
import type { Host } from '../../../platforms/platform.ts'
import type { Plan } from '../../plan/plan.ts'
import { type Preview, preview } from '../../plan/preview.ts'
import type { Diagnosis } from '../../policy/diagnosis.ts'
import { layoutOf } from '../../policy/places.ts'
import type { PluginSpec } from '../../product/plugin.ts'
import type { Block } from './draw.tsx'
import { say } from './screen.ts'

const LABELS = { plugin: 'Plugin', backup: 'Backup', receipt: 'Receipt', script: 'For sudo', folder: '', shared: '' }

export function shortPath(path: string, { user, platform }: Host): string {
  const isInHome = platform.elevation === 'sudo' && user.home !== '/' && path.startsWith(`${user.home}/`)
  return isInHome ? `~${path.slice(user.home.length)}` : path
}

export function findingRows({ host, client, login, winner, hidden }: Diagnosis): [string, string][] {
  const hiding = hidden.length > 0 ? `, hiding ${hidden.map(({ name }) => name).join(' and ')}` : ''
  return [
    ['Machine', host.isImage ? `an image of ${host.platform.title}` : host.platform.title],
    ['Claude Code', 'version' in client ? `${client.version}, with ${login.name}` : 'version unknown'],
    ['Policy', winner ? `${winner.name}${hiding}` : 'none found'],
  ]
}

/** A row for each of Carryover's own folders and files, then the diffs. */
export function planBlocks(title: string, plan: Plan, host: Host, plugin: PluginSpec): Block[] {
  const { pluginFolder, backups } = layoutOf(plugin)
  const previews = preview(plan, host.platform)
  const folders: Partial<Record<Preview['role'], string>> = {
    plugin: host.platform.join(plan.folder, pluginFolder[plan.scope]),
    backup: host.platform.join(plan.folder, backups),
  }
  const rowOf = ({ role, path, isRemoval }: Preview): [string, string] => [
    isRemoval ? 'Remove' : LABELS[role],
    shortPath(folders[role] ?? path, host),
  ]
  const own = previews.filter(({ role }) => role !== 'shared').map(rowOf)
  const rows = [...new Map(own.map((row) => [row.join(), row])).values()]
  return [
    say(title, 'heading'),
    ...(rows.length > 0 ? [{ kind: 'facts', rows } as const] : []),
    ...previews.filter(({ role }) => role === 'shared').map(({ diff }) => ({ kind: 'diff', text: diff }) as const),
  ]
}
