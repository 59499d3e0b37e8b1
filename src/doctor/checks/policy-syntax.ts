import { brokenPolicy, joined } from '../../policy/refusals.ts'
import { type Check, fail, pass } from '../check.ts'

export const policySyntax: Check = {
  id: 'policy-syntax',
  run({ diagnosis }) {
    const trouble = joined(diagnosis.broken.map(brokenPolicy))
    return trouble ? fail(trouble) : pass('No managed policy is broken.')
  },
}
