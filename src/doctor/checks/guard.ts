import { lastLayer } from '../../policy/in-force.ts'
import { declaredSource, namesPlugin } from '../../policy/install-status.ts'
import { type Check, type Exam, fail, pass, skip, unknown } from '../check.ts'
import { requestFix, setupFix } from '../fixes.ts'

/** Why managed settings that name the plugin still leave it a user's mod. */
function halfInstall({ plugin, diagnosis: { layers, policy } }: Exam): string {
  const place = lastLayer(layers, (settings) => namesPlugin(plugin, settings))?.place
  if (!place) return ''
  const lack = declaredSource(plugin, policy)
    ? `its enabledPlugins does not set ${plugin.id} to true`
    : `appendPlugins and enabledPlugins do nothing until extraKnownMarketplaces there declares ${plugin.marketplace}`
  return ` ${place} names the plugin, but ${lack}.`
}

export const guard: Check = {
  id: 'guard',
  isForecast: true,
  run(exam) {
    const { plugin, diagnosis, install, probe } = exam
    if (plugin.guardedEvents.length === 0) return skip(`The guard withholds nothing from ${plugin.title}.`)
    const foretold = diagnosis.guard.state === 'unknown' ? undefined : diagnosis.guard.state === 'seated'
    const isSeated = probe?.isGuardSeated ?? foretold
    const why =
      isSeated === foretold
        ? diagnosis.guard.why
        : `Claude Code says that the guard is ${isSeated ? '' : 'not '}seated.`
    const tier = probe?.tier ?? (install.isEnabled && install.source ? install.tier : undefined)
    if (tier === undefined) return skip(why)
    if (isSeated === undefined && (tier === 'user' || diagnosis.helperPlace)) return unknown(why)
    if (tier !== 'user') return pass(isSeated ? `${why} It lets a managed mod have ${plugin.guardedHooks}.` : why)
    if (!isSeated) return pass(why)
    return fail({
      cause: `${why} It withholds ${plugin.guardedHooks} from a mod that a user installed.${halfInstall(exam)}`,
      // A guard that nothing on the machine explains comes from an organization.
      fix: foretold ? setupFix(exam) : requestFix(plugin),
    })
  },
}
