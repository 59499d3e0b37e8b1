import { describeBadFile } from '../../policy/read-layer.ts'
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
