// Which of the user's mods would lose hooks if a first managed file seated the guard. It reads their text and runs none.

import { asUserSees, type Host } from '../../platforms/platform.ts'
import { guardedAmong } from '../policy/guard.ts'
import { parseSettings } from '../policy/parse.ts'
import { KNOWN_MARKETPLACES } from '../policy/places.ts'
import { asArray, asObject, type Settings } from '../policy/settings.ts'
import type { PluginSpec } from '../product/plugin.ts'
import { decode } from '../shared/text.ts'
import { marketplacesKey } from './entries.ts'

const EVENT_NAME = /(?<=\bon\d*\(\s*['"`])[\w.*]+/g
const LOCAL_IMPORT = /\bfrom\s*['"]\./
const LARGEST_MODULE = 4 * 1024 * 1024

async function textAt(host: Host, folder: string, path: string): Promise<string> {
  const machine = asUserSees(host)
  const place = host.platform.join(folder, path)
  const stat = await machine.stat(place).catch(() => undefined)
  const bytes = stat?.kind === 'file' && stat.size <= LARGEST_MODULE && (await machine.read(place).catch(() => false))
  return bytes instanceof Uint8Array ? decode(bytes) : ''
}

async function jsonAt(host: Host, folder: string, path: string): Promise<Settings> {
  const parsed = parseSettings(await textAt(host, folder, path))
  return 'settings' in parsed ? parsed.settings : {}
}

/** Where a plugin may lie: in the client's cache, or in place in its marketplace. */
async function foldersOf(host: Host, id: string, settings: Settings): Promise<string[]> {
  const [name, marketplace = ''] = id.split('@')
  const installed = await jsonAt(host, host.configFolder, 'plugins/installed_plugins.json')
  const folders = asArray(asObject(installed.plugins)[id]).map((record) => asObject(record).installPath)
  const known = asObject((await jsonAt(host, host.configFolder, KNOWN_MARKETPLACES))[marketplace])
  const declared = asObject(asObject(settings[marketplacesKey(settings)])[marketplace])
  const root = known.installLocation ?? asObject(declared.source).path
  if (typeof root === 'string') {
    const { plugins } = await jsonAt(host, root, '.claude-plugin/marketplace.json')
    const { source } = asObject(asArray(plugins).find((plugin) => asObject(plugin).name === name))
    if (typeof source === 'string') folders.push(host.platform.join(root, source))
  }
  return folders.filter((folder) => typeof folder === 'string')
}

async function lossOf(host: Host, id: string, settings: Settings): Promise<string[]> {
  let code = ''
  for (const folder of await foldersOf(host, id, settings)) {
    const { modules } = await jsonAt(host, folder, 'hooks/hooks.json')
    for (const module of asArray(modules)) code += await textAt(host, folder, `hooks/${module}`)
  }
  const events = guardedAmong([...new Set(code.match(EVENT_NAME))])
  if (events.length > 0) return [`${id} (${events.join(', ')})`]
  return LOCAL_IMPORT.test(code) ? [`${id} (perhaps: its hooks lie in several files)`] : []
}

export async function firstFileWarning(host: Host, userSettings: Settings, plugin: PluginSpec): Promise<string> {
  const enabled = Object.entries(asObject(userSettings.enabledPlugins)).filter(([id, isOn]) => isOn && id !== plugin.id)
  const losses = (await Promise.all(enabled.map(([id]) => lossOf(host, id, userSettings)))).flat()
  const yours =
    losses.length > 0
      ? `These mods of ${host.user.name}'s would lose hooks: ${losses.join('; ')}.`
      : `No mod that ${host.user.name}'s settings enable was found to use them; other users' mods were not looked at.`
  return (
    "This is the machine's first managed setting. It seats Claude Code's guard for everyone here: mods that users " +
    `install themselves no longer get the compaction, classic, context and skill hooks. ${yours}`
  )
}
