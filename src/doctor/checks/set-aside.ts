import { hasOptionsSetAside, RESTORE_WORDS } from '../../policy/set-aside.ts'
import { type Check, pass, warn } from '../check.ts'

export const setAside: Check = {
  id: 'set-aside',
  run({ diagnosis: { userSettings } }) {
    if (!hasOptionsSetAside(userSettings.settings)) return pass('No options are set aside.')
    return warn({
      cause: `Claude Code set your options aside in ${userSettings.place} when a managed install replaced your own.`,
      fix: `Run "claude ${RESTORE_WORDS.join(' ')}".`,
    })
  },
}
