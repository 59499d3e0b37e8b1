import { PLUGIN_ID } from '../../policy/identity.ts'
import { asObject } from '../../policy/settings.ts'
import { type Check, pass, warn } from '../check.ts'

export const setAside: Check = {
  id: 'set-aside',
  run({ diagnosis: { userSettings } }) {
    const names = Object.keys(asObject(userSettings.settings.pluginConfigs))
    if (!names.some((name) => name.startsWith('.set-aside/') && name.endsWith(`/${PLUGIN_ID}`))) {
      return pass('No options are set aside.')
    }
    return warn({
      cause: `Claude Code set your options aside in ${userSettings.place} when a managed install replaced your own.`,
      mend: `Run "claude plugin restore-set-aside ${PLUGIN_ID}".`,
    })
  },
}
