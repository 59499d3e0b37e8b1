import type { Layer, Trouble } from '../../policy/diagnosis.ts'
import { PLUGIN_ID } from '../../policy/identity.ts'
import { readLayer } from '../../policy/read-layer.ts'
import { joined } from '../../policy/refusals.ts'
import { asObject, type Settings } from '../../policy/settings.ts'
import { enabledState } from '../../policy/standing.ts'
import { isSwitchedOn } from '../../policy/switches.ts'
import { type Check, type Exam, fail, pass } from '../check.ts'
import { givenOptions } from '../given-options.ts'
import { asUserSees } from '../plugin-folder.ts'

const SWITCHES = {
  AUTO_HANDOFF_DISABLE: 'turns Carryover off',
  DISABLE_AUTO_COMPACT: 'stops automatic handoffs',
  DISABLE_COMPACT: 'stops every compaction, and so every handoff',
}

/** The probe leaves a project's settings out, so that its hooks do not run. They are read here instead. */
async function projectLayers({ diagnosis: { host }, project }: Exam): Promise<Layer[]> {
  if (!project) return []
  const read = (name: string) => readLayer(asUserSees(host), host.platform.join(project, '.claude', name))
  const readings = await Promise.all(['settings.json', 'settings.local.json'].map(read))
  return readings.flatMap(({ layer }) => layer ?? [])
}

/** The value that wins, and where it is set. */
function deciding(layers: Layer[], valueIn: (settings: Settings) => unknown): { value?: unknown; place?: string } {
  const layer = layers.findLast(({ settings }) => valueIn(settings) !== undefined)
  return layer ? { value: valueIn(layer.settings), place: layer.place } : {}
}

function byVariables(layers: Layer[]): Trouble[] {
  return Object.entries(SWITCHES).flatMap(([name, effect]) => {
    const { value, place } = deciding(layers, ({ env }) => asObject(env)[name])
    return isSwitchedOn(value)
      ? [{ cause: `${name} in ${place} ${effect}.`, mend: `Remove ${name} from ${place}.` }]
      : []
  })
}

function byOption({ diagnosis }: Exam): Trouble[] {
  const { place } =
    givenOptions(diagnosis).find(({ name, value }) => name === 'compaction' && value === 'built-in') ?? {}
  if (!place) return []
  return [
    {
      cause: `The option compaction in ${place} is built-in, which turns Carryover off.`,
      mend: `Set compaction to handoff in ${place}.`,
    },
  ]
}

function bySettings({ standing }: Exam, layers: Layer[], project: Layer[]): Trouble[] {
  const isProjects = (place?: string): boolean => project.some((layer) => layer.place === place)
  const enabled = deciding(layers, enabledState)
  const hooks = deciding(layers, ({ disableAllHooks }) => disableAllHooks)
  const automatic = deciding(layers, ({ autoCompactEnabled }) => autoCompactEnabled)
  const trouble = (key: string, place: string | undefined, effect: string): Trouble => ({
    cause: `${key} in ${place} ${effect}.`,
    mend: `Remove ${key} from ${place}.`,
  })
  return [
    enabled.value === false &&
      isProjects(enabled.place) &&
      trouble(`"${PLUGIN_ID}": false`, enabled.place, 'turns the plugin off in this project'),
    hooks.value === true &&
      isProjects(hooks.place) &&
      standing.tier === 'user' &&
      trouble('disableAllHooks', hooks.place, 'turns your mods off in this project'),
    automatic.value === false && trouble('"autoCompactEnabled": false', automatic.place, 'stops automatic handoffs'),
  ].filter((one) => one !== false)
}

export const switchedOn: Check = {
  id: 'switched-on',
  async run(exam) {
    const { host, userSettings, layers: managed } = exam.diagnosis
    const project = (await projectLayers(exam)).filter(({ place }) => place !== userSettings.place)
    const layers = [{ place: 'the environment', settings: { env: host.env } }, userSettings, ...project, ...managed]
    const trouble = joined([...byOption(exam), ...byVariables(layers), ...bySettings(exam, layers, project)])
    return trouble ? fail(trouble) : pass('No option or variable switches the handoff off.')
  },
}
