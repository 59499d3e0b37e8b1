import { PLUGIN_ID } from '../product/identity.ts'
import { asObject, type Settings } from './settings.ts'

/** The arguments with which the client gives the plugin its options back. */
export const RESTORE_WORDS = ['plugin', 'restore-set-aside', PLUGIN_ID]

/** Whether these user settings hold options that the client took from the plugin when its source was replaced. */
export const hasOptionsSetAside = ({ pluginConfigs }: Settings): boolean =>
  Object.keys(asObject(pluginConfigs)).some((name) => name.startsWith('.set-aside/') && name.endsWith(`/${PLUGIN_ID}`))
