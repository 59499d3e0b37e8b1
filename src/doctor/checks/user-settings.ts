import { describeBadFile } from '../../policy/read-layer.ts'
import { type Check, fail, pass, warn } from '../check.ts'

export const userSettings: Check = {
  id: 'user-settings',
  isForecast: true,
  run({ diagnosis, standing, probe }) {
    const { place, fault } = diagnosis.userSettings
    const refused = probe?.skippedSetting?.startsWith(place) ? probe.skippedSetting : undefined
    const found = fault ? describeBadFile(fault) : refused
    if (!found) return pass(`Nothing is wrong with ${place}.`)
    const trouble = {
      cause: `${found}. Claude Code skips what it cannot read, up to the whole file.`,
      mend: `Mend ${place}.`,
    }
    return standing.tier === 'user' ? fail(trouble) : warn(trouble)
  },
}
