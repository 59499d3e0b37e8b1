import { lastLayer } from '../../policy/in-force.ts'
import { declaredSource, namesPlugin } from '../../policy/install-status.ts'
import { NAME, PLUGIN_ID } from '../../product/identity.ts'
import { type Check, type Exam, fail, pass, skip, unknown } from '../check.ts'
import { REQUEST_MEND, setupFix } from '../fixes.ts'

/** Why managed settings that name the plugin still leave it a user's mod. */
function halfInstall({ diagnosis: { layers, policy } }: Exam): string {
  const place = lastLayer(layers, namesPlugin)?.place
  if (!place) return ''
  const lack = declaredSource(policy)
    ? `its enabledPlugins does not set ${PLUGIN_ID} to true`
    : `appendPlugins and enabledPlugins do nothing until extraKnownMarketplaces there declares ${NAME}`
  return ` ${place} names the plugin, but ${lack}.`
}

export const guard: Check = {
  id: 'guard',
  isForecast: true,
  run(exam) {
    const { diagnosis, install, probe } = exam
    const foretold = diagnosis.guard.state === 'unknown' ? undefined : diagnosis.guard.state === 'seated'
    const isSeated = probe?.isGuardSeated ?? foretold
    const why =
      isSeated === foretold
        ? diagnosis.guard.why
        : `Claude Code says that the guard is ${isSeated ? '' : 'not '}seated.`
    const tier = probe?.tier ?? (install.isEnabled && install.source ? install.tier : undefined)
    if (tier === undefined) return skip(why)
    if (isSeated === undefined && (tier === 'user' || diagnosis.helperPlace)) return unknown(why)
    if (tier !== 'user') return pass(isSeated ? `${why} It lets a managed mod have the compaction hook.` : why)
    if (!isSeated) return pass(why)
    return fail({
      cause: `${why} It withholds the compaction hook from a mod that a user installed.${halfInstall(exam)}`,
      // A guard that nothing on the machine explains comes from an organization.
      fix: foretold ? setupFix(exam) : REQUEST_MEND,
    })
  },
}
