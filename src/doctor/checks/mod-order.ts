import { lastLayer } from '../../policy/in-force.ts'
import { asObject } from '../../policy/settings.ts'
import { PLUGIN_ID } from '../../product/identity.ts'
import { type Check, fail, pass, skip, unknown } from '../check.ts'

export const modOrder: Check = {
  id: 'mod-order',
  isCarryoverOnly: true,
  run({ diagnosis: { layers, userSettings }, probe }) {
    if (!probe?.tier || (!probe.earlier && probe.verdict !== 'reaches')) {
      return skip('Only a live probe that reaches the plugin shows which mods come before it.')
    }
    if (!probe.earlier) return pass('No other mod comes before the plugin at a compaction.')
    const { mods, taker } = probe.earlier
    if (probe.verdict === 'reaches') return pass(`Earlier mods pass the compaction on: ${mods.join(', ')}.`)
    if (!taker) return unknown(probe.detail, 'Run /compact in Claude Code, and see whether it hands off.')
    const id = mods.find((mod) => mod.startsWith(`${taker}@`)) ?? taker
    const managed = lastLayer(layers, ({ enabledPlugins }) => asObject(enabledPlugins)[id] === true)
    return fail({
      cause: `The mod ${id}, enabled in ${(managed ?? userSettings).place}, answers the compaction before Carryover sees it.`,
      fix: managed
        ? `An admin disables ${id}, or lists it after ${PLUGIN_ID} in appendPlugins and nowhere earlier.`
        : `Run "claude plugin disable ${id}".`,
    })
  },
}
