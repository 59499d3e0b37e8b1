import type { Host } from '../../../platforms/platform.ts'
import { type GivenOption, givenOptions, hasOptionsSetAside, restoreWords } from '../../policy/install-status.ts'
import { joined } from '../../policy/refusals.ts'
import { expectationMissed, LOWEST_THRESHOLD, type OptionRow, tokensOfVariable } from '../../product/options.ts'
import { isCarryover, type PluginSpec, rowOf } from '../../product/plugin.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, fail, pass, warn } from '../check.ts'

/** The client takes a blank for no value, and gives a choice that is not on offer its default. */
function unloadsPlugin(row: OptionRow | undefined, value: unknown): boolean {
  if (!row || value === '' || (row.options && typeof value !== 'object')) return false
  return expectationMissed({ ...row, options: undefined }, value) !== undefined
}

// A value is never shown, since the report may be pasted in public.
function problemWith(plugin: PluginSpec, { name, value, place }: GivenOption): Problem[] {
  const row = rowOf(plugin, name)
  if (!row) {
    return [
      {
        cause: `${place} sets ${name}, which is no option of ${plugin.title}'s.`,
        fix: `Correct or remove ${name} in ${place}.`,
      },
    ]
  }
  const expected = value === '' ? undefined : expectationMissed(row, value, plugin.optionRules?.[name])
  if (!expected) return []
  const effect = unloadsPlugin(row, value)
    ? 'has the wrong type, which unloads the plugin'
    : 'is not valid, so its default is used'
  return [{ cause: `The option ${name} in ${place} ${effect}.`, fix: `Make ${name} ${expected} in ${place}.` }]
}

function problemWithVariable({ AUTO_HANDOFF_TOKENS: value }: Host['env']): Problem[] {
  if (!value?.trim() || tokensOfVariable(value) !== undefined) return []
  const cause = 'AUTO_HANDOFF_TOKENS in the environment is not valid, so it is ignored.'
  return [{ cause, fix: `Make it a whole number from ${LOWEST_THRESHOLD}, or unset it.` }]
}

/** The page server is open to whoever can reach its address, and has only its links to keep them out. */
function openViewer({ name, value, place }: GivenOption): Problem[] {
  const url = `http://${value}`
  if (name !== 'viewer' || !URL.canParse(url) || !['0.0.0.0', '[::]'].includes(new URL(url).hostname)) return []
  const cause = `The option viewer in ${place} listens on every interface, so any network that this machine joins can reach the page server.`
  return [{ cause, fix: `Make viewer 127.0.0.1:PORT or tailscale:PORT in ${place}.` }]
}

export const options: Check = {
  id: 'options',
  isForecast: true,
  run({ plugin, diagnosis }) {
    const given = givenOptions(diagnosis)
    const own = isCarryover(plugin) ? [...given.flatMap(openViewer), ...problemWithVariable(diagnosis.host.env)] : []
    const problem = joined([...given.flatMap((option) => problemWith(plugin, option)), ...own])
    if (!problem) return pass(given.length > 0 ? 'Every option is valid.' : 'Every option has its default.')
    return given.some(({ name, value }) => unloadsPlugin(rowOf(plugin, name), value)) ? fail(problem) : warn(problem)
  },
}

export const setAside: Check = {
  id: 'set-aside',
  run({ plugin, diagnosis: { userSettings } }) {
    if (!hasOptionsSetAside(plugin, userSettings.settings)) return pass('No options are set aside.')
    return warn({
      cause: `Claude Code set your options aside in ${userSettings.place} when a managed install replaced your own.`,
      fix: `Run "claude ${restoreWords(plugin).join(' ')}".`,
    })
  },
}
