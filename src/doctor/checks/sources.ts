import type { Diagnosis, Source } from '../../policy/diagnosis.ts'
import { enablesPlugin, namesPlugin } from '../../policy/install-status.ts'
import { GATEWAY_LOGIN } from '../../policy/login.ts'
import { lossesOf, summaryOf } from '../../policy/lost.ts'
import { describeBadFile } from '../../policy/read-layer.ts'
import { filesHidden } from '../../policy/refusals.ts'
import { SERVER_UNKNOWN } from '../../policy/sources.ts'
import { type Check, fail, pass, unknown, warn } from '../check.ts'

function describe(source: Source, { winner, hidden }: Diagnosis): string {
  const role = source === winner ? 'In force' : hidden.includes(source) ? 'Hidden' : 'Merged in'
  const fileNames = source.layers.map(({ place }) => place.split(/[\\/]/).at(-1)).join(', ')
  return `${role}: ${source.name}${source.kind.endsWith('files') ? ` (${fileNames})` : ''}.`
}

export const sources: Check = {
  id: 'sources',
  isForecast: true,
  run({ diagnosis, probe }) {
    const { plugin, winner, hidden, policy, helperPlace, unseen, login, serverCache } = diagnosis
    const lines = diagnosis.sources.map((source) => describe(source, diagnosis))
    const silenced = hidden.flatMap(({ layers }) => layers).find(({ settings }) => namesPlugin(plugin, settings))
    if (winner && silenced && !enablesPlugin(plugin, policy) && !helperPlace) {
      const cause = `${plugin.title}'s entries in ${silenced.place} are hidden by ${winner.name}: only the highest source counts.`
      const fix = filesHidden(diagnosis)?.fix ?? `An admin moves the entries to ${winner.name}.`
      return fail({ cause: [...lines, cause].join('\n'), fix })
    }
    const doubts = unseen.map((source) => `${describeBadFile(source)}.`)
    if (helperPlace) doubts.push(`The policyHelper in ${helperPlace} replaces all of it with a policy that is unknown.`)
    if (serverCache === 'missing' && (login.kind === 'organization' || login === GATEWAY_LOGIN))
      doubts.push(SERVER_UNKNOWN)
    const message = [...lines, ...doubts].join('\n') || 'No managed policy was found.'
    const losses = helperPlace ? [] : lossesOf(diagnosis).filter(({ lost }) => lost.length > 0)
    if (winner && losses.length > 0) {
      const lost = losses.map((loss) => `Lost from ${loss.source.name}: ${summaryOf(loss.lost)}.`)
      const fix = `An admin moves what is still wanted to ${winner.name}, or sets "managedSourcesBehavior": "merge" there. "carryover policy explain" lists it.`
      return warn({ cause: [message, ...lost].join('\n'), fix })
    }
    if (doubts.length === 0 || probe?.verdict === 'reaches') return pass(message)
    return unknown(message, 'Run /status in Claude Code: it names the source in force.')
  },
}
