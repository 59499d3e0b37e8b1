import type { Trouble } from '../../policy/diagnosis.ts'
import { joined } from '../../policy/refusals.ts'
import { type Check, type Exam, fail, pass, skip, unknown } from '../check.ts'
import { setupMend } from '../mends.ts'

function troubles(exam: Exam): Trouble[] {
  const { diagnosis, standing } = exam
  if (!standing.source) return diagnosis.blockers
  if (standing.tier !== 'user' || diagnosis.route === 'user') return standing.blockers
  // Letting the user's own install through would mend nothing here, so the mends are those for the managed one.
  const ofUsersAlone = standing.blockers.filter(({ key }) => !diagnosis.blockers.some((other) => other.key === key))
  return [...diagnosis.blockers, ...ofUsersAlone.map(({ cause }) => ({ cause, mend: setupMend(exam) }))]
}

export const allowed: Check = {
  id: 'allowed',
  isForecast: true,
  run(exam) {
    if (exam.diagnosis.helperPlace) {
      const result = exam.probe?.verdict === 'reaches' ? skip : unknown
      return result('What the policy helper allows is unknown; only the live probe shows it.')
    }
    const trouble = joined(troubles(exam))
    return trouble ? fail(trouble) : pass('No setting blocks the plugin.')
  },
}
