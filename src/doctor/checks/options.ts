import type { Host } from '../../../platforms/platform.ts'
import { joined } from '../../policy/refusals.ts'
import {
  expectationMissed,
  isOptionName,
  LOWEST_THRESHOLD,
  OPTION_ROWS,
  tokensOfVariable,
} from '../../product/options.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, fail, pass, warn } from '../check.ts'
import { type GivenOption, givenOptions } from '../given-options.ts'

/** The client takes a blank for no value, and gives a choice that is not on offer its default. */
function unloadsPlugin({ name, value }: GivenOption): boolean {
  if (!isOptionName(name) || value === '') return false
  const { type, options } = OPTION_ROWS[name]
  return value === null || typeof value === 'object' || (!options && typeof value !== type)
}

// A value is never shown, since the report may be pasted in public.
function problemWith(option: GivenOption): Problem[] {
  const { name, value, place } = option
  if (!isOptionName(name)) {
    return [
      {
        cause: `${place} sets ${name}, which is no option of Carryover's.`,
        fix: `Correct or remove ${name} in ${place}.`,
      },
    ]
  }
  const expected = value === '' ? undefined : expectationMissed(name, value)
  if (!expected) return []
  const effect = unloadsPlugin(option)
    ? 'has the wrong type, which unloads the plugin'
    : 'is not valid, so its default is used'
  return [{ cause: `The option ${name} in ${place} ${effect}.`, fix: `Make ${name} ${expected} in ${place}.` }]
}

function problemWithVariable({ AUTO_HANDOFF_TOKENS: value }: Host['env']): Problem[] {
  if (!value?.trim() || tokensOfVariable(value) !== undefined) return []
  const cause = 'AUTO_HANDOFF_TOKENS in the environment is not valid, so it is ignored.'
  return [{ cause, fix: `Make it a whole number from ${LOWEST_THRESHOLD}, or unset it.` }]
}

export const options: Check = {
  id: 'options',
  isForecast: true,
  run({ diagnosis }) {
    const given = givenOptions(diagnosis)
    const problem = joined([...given.flatMap(problemWith), ...problemWithVariable(diagnosis.host.env)])
    if (!problem) return pass(given.length > 0 ? 'Every option is valid.' : 'Every option has its default.')
    return given.some(unloadsPlugin) ? fail(problem) : warn(problem)
  },
}
