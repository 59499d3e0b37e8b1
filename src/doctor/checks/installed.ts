import { asUserSees } from '../../../platforms/platform.ts'
import { underTwoHomes } from '../../plan/other-homes.ts'
import { isOurFolder } from '../../plan/without-entries.ts'
import { lastLayer } from '../../policy/in-force.ts'
import { declaredSource, enabledState, namesPlugin } from '../../policy/install-status.ts'
import { userPluginFolder } from '../../policy/places.ts'
import type { Settings } from '../../policy/settings.ts'
import { isCarryover } from '../../product/plugin.ts'
import { type Check, type CheckResult, type Exam, fail, pass, skip, unknown } from '../check.ts'
import { setupFix } from '../fixes.ts'

/** Each kind of marketplace source, and the field that it cannot do without. */
const ADDRESS_FIELDS = {
  directory: 'path',
  file: 'path',
  git: 'url',
  url: 'url',
  github: 'repo',
  npm: 'package',
  settings: 'name',
}

const UNHEARD =
  " Claude Code does not let a plugin from there answer its summary request, so each handoff waits for one short reply of the model, or with no draft for the model's whole summary."

const isWellFormed = (source: Settings): boolean =>
  Object.entries(ADDRESS_FIELDS).some(([kind, field]) => source.source === kind && typeof source[field] === 'string')

function withoutMarketplace(exam: Exam): CheckResult {
  const { plugin, layers, hidden, helperPlace, broken, unreadable, userSettings, serverCache } = exam.diagnosis
  if (helperPlace) {
    return exam.probe?.verdict === 'reaches'
      ? pass('The policy helper enables it, as the live probe shows.')
      : unknown(`Whether the policy helper enables ${plugin.title} is unknown.`)
  }
  const place = lastLayer([userSettings, ...layers], (settings) => namesPlugin(plugin, settings))?.place
  if (!place && serverCache === 'missing' && exam.probe?.verdict === 'reaches') {
    return skip('The live probe reaches it, so the server-managed settings, which are unknown, may install it.')
  }
  const mayBeInBadFile = broken.length + unreadable.length > 0 || userSettings.fault !== undefined
  const isHidden = hidden.some(({ settings }) => namesPlugin(plugin, settings))
  const cause = place
    ? `${place} names ${plugin.id}, but extraKnownMarketplaces does not declare the marketplace ${plugin.marketplace}.`
    : `${plugin.title} is not installed${mayBeInBadFile || isHidden ? ' in any settings that Claude Code uses' : ''}.`
  return fail({ cause, fix: mayBeInBadFile ? `Fix the files named here first. ${setupFix(exam)}` : setupFix(exam) })
}

async function isUnderOtherHome({ plugin, install, diagnosis: { host } }: Exam, source: Settings): Promise<boolean> {
  if (install.declaredBy !== 'user' || !isOurFolder(plugin, { source }, 'user')) return false
  const exists = (path: string) =>
    asUserSees(host)
      .stat(path)
      .catch(() => undefined)
  return !(await exists(String(source.path))) && Boolean(await exists(userPluginFolder(host, plugin)))
}

export const installed: Check = {
  id: 'installed',
  isForecast: true,
  async run(exam) {
    const { plugin, layers, policy, userSettings, projectLayers = [], host } = exam.diagnosis
    const { source, declaredBy, isEnabled } = exam.install
    if (!source) return withoutMarketplace(exam)
    const { place } =
      lastLayer([userSettings, ...projectLayers, ...layers], (settings) => Boolean(declaredSource(plugin, settings))) ??
      userSettings
    if (!isWellFormed(source)) {
      const cause = `The marketplace ${plugin.marketplace} in ${place} has no source that Claude Code knows.`
      return fail({ cause, fix: setupFix(exam) })
    }
    if (source.source === 'directory' && declaredBy === 'managed' && !host.platform.isAbsolute(String(source.path))) {
      return fail({
        cause: `The path of the marketplace ${plugin.marketplace} in ${place} is not absolute.`,
        fix: setupFix(exam),
      })
    }
    if (await isUnderOtherHome(exam, source)) return fail(underTwoHomes(plugin, place))
    if (isEnabled) {
      const from = source.source === 'directory' ? source.path : `a ${source.source} source`
      const isUnheard = isCarryover(plugin) && declaredBy === 'managed' && /^git(?:hub)?$/.test(String(source.source))
      return pass(`Configured in ${place}, from ${from}.${isUnheard ? UNHEARD : ''}`)
    }
    if (enabledState(plugin, policy) === false) return skip(`Declared in ${place}, but the policy disables it.`)
    if (enabledState(plugin, userSettings.settings) === false) {
      const cause = `enabledPlugins in ${userSettings.place} sets ${plugin.id} to false.`
      return fail({ cause, fix: `Run "claude plugin enable ${plugin.id}".` })
    }
    const cause = `${place} declares the marketplace, but enabledPlugins does not set ${plugin.id} to true.`
    return fail({ cause, fix: setupFix(exam) })
  },
}
