import { brokenPolicy, joined } from '../../policy/refusals.ts'
import { type Check, fail, pass, warn } from '../check.ts'

export const policySyntax: Check = {
  id: 'policy-syntax',
  run({ diagnosis: { broken, winner } }) {
    const problem = joined(broken.map(brokenPolicy))
    if (!problem) return pass('No managed policy is broken.')
    return winner && broken.every(({ isPassedOver }) => isPassedOver) ? warn(problem) : fail(problem)
  },
}
