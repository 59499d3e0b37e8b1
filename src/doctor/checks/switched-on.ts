import type { Layer } from '../../policy/diagnosis.ts'
import { enabledState, givenOptions } from '../../policy/install-status.ts'
import { joined } from '../../policy/refusals.ts'
import { asObject, type Settings } from '../../policy/settings.ts'
import { isSwitchedOn } from '../../product/options.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, type Exam, fail, pass, warn } from '../check.ts'

/** The value that wins, and where it is set. */
function deciding(layers: Layer[], valueIn: (settings: Settings) => unknown): { value?: unknown; place?: string } {
  const layer = layers.findLast(({ settings }) => valueIn(settings) !== undefined)
  return layer ? { value: valueIn(layer.settings), place: layer.place } : {}
}

const removal = (what: string, place: string | undefined, effect: string): Problem => ({
  cause: `${what} in ${place} ${effect}.`,
  fix: `Remove ${what} from ${place}.`,
})

function byVariable(layers: Layer[], name: string, effect: string): Problem[] {
  const { value, place } = deciding(layers, ({ env }) => asObject(env)[name])
  return isSwitchedOn(value) ? [removal(name, place, effect)] : []
}

function byOption({ diagnosis }: Exam): Problem[] {
  return givenOptions(diagnosis)
    .filter(({ name, value }) => name === 'compaction' && value === 'built-in')
    .map(({ place }) => ({
      cause: `The option compaction in ${place} is built-in, which turns Carryover off.`,
      fix: `Set compaction to handoff in ${place}.`,
    }))
}

function byProject({ plugin, install }: Exam, layers: Layer[], project: Layer[]): Problem[] {
  const isProjects = (place?: string): boolean => project.some((layer) => layer.place === place)
  const enabled = deciding(layers, (settings) => enabledState(plugin, settings))
  const hooks = deciding(layers, ({ disableAllHooks }) => disableAllHooks)
  const problems: Problem[] = []
  if (enabled.value === false && isProjects(enabled.place)) {
    problems.push(removal(`"${plugin.id}": false`, enabled.place, 'turns the plugin off in this project'))
  }
  if (hooks.value === true && isProjects(hooks.place) && install.tier === 'user') {
    problems.push(removal('disableAllHooks', hooks.place, 'turns your mods off in this project'))
  }
  return problems
}

function leftToHand(layers: Layer[]): Problem[] {
  const effect = 'stops automatic handoffs; /compact and /handoff still make one'
  const { value, place } = deciding(layers, ({ autoCompactEnabled }) => autoCompactEnabled)
  const bySetting = value === false ? [removal('"autoCompactEnabled": false', place, effect)] : []
  return [...byVariable(layers, 'DISABLE_AUTO_COMPACT', effect), ...bySetting]
}

export const switchedOn: Check = {
  id: 'switched-on',
  isCarryoverOnly: true,
  run(exam) {
    const { host, userSettings, layers: managed, projectLayers: project = [] } = exam.diagnosis
    const layers = [{ place: 'the environment', settings: { env: host.env } }, userSettings, ...project, ...managed]
    const off = joined([
      ...byOption(exam),
      ...byVariable(layers, 'AUTO_HANDOFF_DISABLE', 'turns Carryover off'),
      ...byVariable(layers, 'DISABLE_COMPACT', 'stops every compaction, and so every handoff'),
      ...byProject(exam, layers, project),
    ])
    if (off) return fail(off)
    const manual = joined(leftToHand(layers))
    return manual ? warn(manual) : pass('No option or variable switches the handoff off.')
  },
}
