import type { EngineInterface } from 'claude-code'
import { absolute } from '../../handoff/paths.ts'

export async function homeFolder($: EngineInterface): Promise<string> {
  // Windows sets the first, and goes by it even where a shell has set the second.
  const [profile, home] = await Promise.all([$.env.get('USERPROFILE'), $.env.get('HOME')])
  return (profile && /^[a-z]:\\/i.test(profile) ? profile : home) ?? ''
}

export async function configFolder($: EngineInterface): Promise<string> {
  const chosen = await $.env.get('CLAUDE_CONFIG_DIR')
  if (!chosen) return `${await homeFolder($)}/.claude`
  return absolute(chosen, await $.session.root()).replace(/(?<=.)[\\/]+$/, '')
}

/** A path as a person gives it: from `~`, from `base`, or whole. */
export async function pathFrom($: EngineInterface, path: string, base: string): Promise<string> {
  return /^~[\\/]/.test(path) ? (await homeFolder($)) + path.slice(1) : absolute(path, base)
}
