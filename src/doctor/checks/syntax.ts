import { refusalsOf, stoppingHook } from '../../policy/check/skipped.ts'
import { askClient } from '../../policy/check/verdicts.ts'
import { describeBadFile } from '../../policy/read-layer.ts'
import { brokenPolicy, joined } from '../../policy/refusals.ts'
import { type Check, fail, pass, warn } from '../check.ts'

export const policySyntax: Check = {
  id: 'policy-syntax',
  async run({ diagnosis: { host, broken, winner, layers }, probe }) {
    const problem = joined(broken.map(brokenPolicy))
    if (!problem) {
      // Only the client can judge a hook, and it is asked only where it did not start.
      const complaints = probe?.startError ? (await askClient(host, layers, false)).complaints : []
      const stopper = stoppingHook(layers, refusalsOf(layers, complaints))
      if (stopper) return fail(stopper)
      const hasUnjudgedHooks = !probe && layers.some(({ settings }) => 'hooks' in settings)
      return pass(
        hasUnjudgedHooks
          ? 'The managed policy can be read. "carryover policy check" judges its hooks.'
          : 'No managed policy is broken.',
      )
    }
    return winner && broken.every(({ isPassedOver }) => isPassedOver) ? warn(problem) : fail(problem)
  },
}

export const userSettings: Check = {
  id: 'user-settings',
  isForecast: true,
  run({ diagnosis, install, probe }) {
    const { place, fault } = diagnosis.userSettings
    const refused = probe?.skippedSetting?.startsWith(place) ? probe.skippedSetting : undefined
    const found = fault ? describeBadFile(fault) : refused && `Claude Code refuses a value in ${refused}`
    if (!found) return pass(`Nothing is wrong with ${place}.`)
    const problem = {
      cause: `${found}. One such fault can make Claude Code skip the whole file.`,
      fix: `Fix ${place}.`,
    }
    return install.tier === 'user' ? fail(problem) : warn(problem)
  },
}
