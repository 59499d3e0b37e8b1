// Installs laid out by hand, so that detection is judged apart from the installer.
import { readFileSync } from 'node:fs'
import { PLUGIN_FILES } from '../../src/product/identity.ts'
import type { Sandbox } from './sandbox.ts'

export const ID = 'carryover@carryover'
export const MANAGED = '/etc/claude-code'
export const POLICY = `${MANAGED}/managed-settings.json`
export const DROP_INS = `${MANAGED}/managed-settings.d`
export const MANAGED_PLUGIN = `${MANAGED}/marketplaces/carryover`
export const SETTINGS = '~/.claude/settings.json'

export const directory = (path: string) => ({ source: 'directory', path })

export const declaring = (source: object) => ({ extraKnownMarketplaces: { carryover: { source } } })

export const ENABLED = { enabledPlugins: { [ID]: true } }
export const APPENDED = { appendPlugins: [ID] }
export const ENTRIES = { ...declaring(directory(MANAGED_PLUGIN)), ...ENABLED, ...APPENDED }

export const withOptions = (options: object) => ({ pluginConfigs: { [ID]: { options } } })

export function copyPlugin(box: Sandbox, folder: string): void {
  for (const name of PLUGIN_FILES) box.write(`${folder}/${name}`, readFileSync(`dist/plugin/${name}`))
}

export function installForUser(box: Sandbox, more = {}, config = `${box.home}/.claude`): void {
  const folder = `${config}/carryover/marketplace`
  copyPlugin(box, folder)
  box.write(`${config}/settings.json`, { ...declaring(directory(folder)), ...ENABLED, ...more })
}

export function installManaged(box: Sandbox, more = {}, file = POLICY): void {
  copyPlugin(box, MANAGED_PLUGIN)
  box.write(file, { ...ENTRIES, ...more })
}
