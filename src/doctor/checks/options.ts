import type { Host } from '../../../platforms/platform.ts'
import type { Trouble } from '../../policy/diagnosis.ts'
import {
  expectationMissed,
  isOptionName,
  LOWEST_THRESHOLD,
  OPTION_ROWS,
  tokensOfVariable,
} from '../../policy/options.ts'
import { joined } from '../../policy/refusals.ts'
import { type Check, fail, pass, warn } from '../check.ts'
import { type GivenOption, givenOptions } from '../given-options.ts'

/** The client takes a blank for no value, and gives a choice that is not on offer its default. */
function unloadsPlugin({ name, value }: GivenOption): boolean {
  if (!isOptionName(name) || value === '') return false
  const { type, options } = OPTION_ROWS[name]
  return value === null || typeof value === 'object' || (!options && typeof value !== type)
}

// A value is never shown, since the report may be pasted in public.
function troubleWith(option: GivenOption): Trouble[] {
  const { name, value, place } = option
  if (!isOptionName(name)) {
    return [
      {
        cause: `${place} sets ${name}, which is no option of Carryover's.`,
        mend: `Correct or remove ${name} in ${place}.`,
      },
    ]
  }
  const expected = value === '' ? undefined : expectationMissed(name, value)
  if (!expected) return []
  const effect = unloadsPlugin(option)
    ? 'has the wrong type, which unloads the plugin'
    : 'is not valid, so its default is used'
  return [{ cause: `The option ${name} in ${place} ${effect}.`, mend: `Make ${name} ${expected} in ${place}.` }]
}

function troubleWithVariable({ AUTO_HANDOFF_TOKENS: value }: Host['env']): Trouble[] {
  if (!value?.trim() || tokensOfVariable(value) !== undefined) return []
  const cause = 'AUTO_HANDOFF_TOKENS in the environment is not valid, so it is ignored.'
  return [{ cause, mend: `Make it a whole number from ${LOWEST_THRESHOLD}, or unset it.` }]
}

export const options: Check = {
  id: 'options',
  isForecast: true,
  run({ diagnosis }) {
    const given = givenOptions(diagnosis)
    const trouble = joined([...given.flatMap(troubleWith), ...troubleWithVariable(diagnosis.host.env)])
    if (!trouble) return pass(given.length > 0 ? 'Every option is valid.' : 'Every option has its default.')
    return given.some(unloadsPlugin) ? fail(trouble) : warn(trouble)
  },
}
