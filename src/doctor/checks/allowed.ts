import { joined } from '../../policy/refusals.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, type Exam, fail, pass, skip, unknown } from '../check.ts'
import { setupFix } from '../fixes.ts'

function problems(exam: Exam): Problem[] {
  const { diagnosis, install } = exam
  if (!install.source) return diagnosis.blockers
  if (install.tier !== 'user' || diagnosis.route === 'user') return install.blockers
  // Letting the user's own install through would fix nothing here, so the fixes are those for the managed one.
  const ofUsersAlone = install.blockers.filter(({ key }) => !diagnosis.blockers.some((other) => other.key === key))
  return [...diagnosis.blockers, ...ofUsersAlone.map(({ cause }) => ({ cause, fix: setupFix(exam) }))]
}

export const allowed: Check = {
  id: 'allowed',
  isForecast: true,
  run(exam) {
    if (exam.diagnosis.helperPlace) {
      const result = exam.probe?.verdict === 'reaches' ? skip : unknown
      return result('What the policy helper allows is unknown; only the live probe shows it.')
    }
    const problem = joined(problems(exam))
    return problem ? fail(problem) : pass('No setting blocks the plugin.')
  },
}
