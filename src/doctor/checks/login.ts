import { UNASKED_LOGIN } from '../../policy/login.ts'
import { type Check, pass, skip, unknown } from '../check.ts'

export const login: Check = {
  id: 'login',
  run({ diagnosis, install, probe }) {
    const { kind, name } = diagnosis.login
    if (diagnosis.login === UNASKED_LOGIN) return skip('The login was not looked up, since the policy decides.')
    const message = `Claude Code has ${name}.`
    if (kind !== 'unknown' && kind !== 'unknown-plan') return pass(message)
    if (probe?.isGuardSeated !== undefined) return skip(`${message} The live probe shows its effect.`)
    if (install.tier !== 'user') return skip(`${message} A managed install works with any.`)
    if (diagnosis.guard.state !== 'unknown') return skip(`${message} The policy decides, whichever it is.`)
    return unknown(
      `${message} A Team or Enterprise plan would seat the guard.`,
      'Run "carryover doctor" on the machine itself, with its live probe.',
    )
  },
}
