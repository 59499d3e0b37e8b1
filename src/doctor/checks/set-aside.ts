import { hasOptionsSetAside, restoreWords } from '../../policy/install-status.ts'
import { type Check, pass, warn } from '../check.ts'

export const setAside: Check = {
  id: 'set-aside',
  run({ plugin, diagnosis: { userSettings } }) {
    if (!hasOptionsSetAside(plugin, userSettings.settings)) return pass('No options are set aside.')
    return warn({
      cause: `Claude Code set your options aside in ${userSettings.place} when a managed install replaced your own.`,
      fix: `Run "claude ${restoreWords(plugin).join(' ')}".`,
    })
  },
}
