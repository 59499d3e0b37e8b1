// The plugin as a value: the one that this command ships, or the one in a folder that `--plugin` names.
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { nodeFiles } from '../../platforms/node/files.ts'
import type { Host } from '../../platforms/platform.ts'
import { utf8 } from '../plan/bytes.ts'
import { loadCarryover, MANIFEST } from '../plan/plugin-files.ts'
import { guardedAmong } from '../policy/guard.ts'
import { findJudge } from '../policy/judge.ts'
import { parseSettings } from '../policy/parse.ts'
import { describeBadFile, readLayer } from '../policy/read-layer.ts'
import { asArray, asObject, jsonText, type Settings } from '../policy/settings.ts'
import { CARRYOVER, type Plugin, type PluginFiles, type PluginSpec, slugOf } from '../product/plugin.ts'
import { ProblemError } from '../shared/problem.ts'
import { readPluginFolder } from './plugin-folder.ts'

const MARKETPLACE = '.claude-plugin/marketplace.json'

/** They go into paths, package names and scripts, so nothing else is taken. */
const NAME_FORM = /^[a-z\d](?:[a-z\d-]{0,46}[a-z\d])?$/
const VERSION_FORM = /^\d[\da-z.+-]{0,39}$/i

/** This code runs from dist/chunks, beside dist/plugin. */
export const bundledPlugin = (): Promise<Plugin> =>
  loadCarryover(fileURLToPath(new URL('../plugin', import.meta.url)), nodeFiles)

async function manifestAt({ machine }: Host, place: string): Promise<Settings | undefined> {
  const { layer, broken, unreadable } = await readLayer(machine, place)
  const fault = broken ?? unreadable
  if (fault) throw new ProblemError(`${describeBadFile(fault)}.`, 'Fix the file, then try again.')
  return layer?.settings
}

function checked(value: unknown, form: RegExp, what: string, expected: string): string {
  if (typeof value === 'string' && form.test(value)) return value
  throw new ProblemError(`${what} is ${JSON.stringify(value)?.slice(0, 80) ?? 'missing'}.`, `Make it ${expected}.`)
}

const checkedName = (value: unknown, place: string): string =>
  checked(value, NAME_FORM, `The name in ${place}`, 'up to 48 lower-case letters, digits and inner hyphens')

/** A folder that is its own marketplace, and no other plugin's, keeps that marketplace's name. */
async function ownMarketplace(host: Host, folder: string, name: string): Promise<string | undefined> {
  const place = join(folder, MARKETPLACE)
  const marketplace = await manifestAt(host, place)
  const [only, ...others] = asArray(marketplace?.plugins).map(asObject)
  const isOwn = others.length === 0 && only?.name === name && (only.source === './' || only.source === '.')
  return isOwn ? checkedName(marketplace?.name, place) : undefined
}

/** What the manifests say. That is all that uninstall needs, so no program is run. */
export async function readPluginSpec(host: Host, folder: string): Promise<PluginSpec & { hasMarketplace: boolean }> {
  const place = join(folder, MANIFEST)
  const manifest = await manifestAt(host, place)
  if (!manifest) {
    throw new ProblemError(`${place} does not exist.`, `Give --plugin the folder of one plugin: it holds ${MANIFEST}.`)
  }
  const name = checkedName(manifest.name, place)
  const version = checked(manifest.version ?? '0.0.0', VERSION_FORM, `The version in ${place}`, 'a version like 1.2.0')
  if (name === CARRYOVER.name) return { ...CARRYOVER, version, hasMarketplace: true }
  const own = await ownMarketplace(host, folder, name)
  const marketplace = own ?? name
  return {
    name,
    marketplace,
    id: `${name}@${marketplace}`,
    slug: slugOf(name),
    title: name,
    version,
    options: asObject(manifest.userConfig) as PluginSpec['options'],
    ...hooksOf({}),
    hasMarketplace: own !== undefined,
  }
}

/** What the validator's report says of a plugin's hooks. */
function hooksOf(report: Settings): Pick<PluginSpec, 'isMod' | 'hasHooks' | 'guardedEvents' | 'guardedHooks'> {
  const modules = asArray(report.contents).flatMap((part) => asArray(asObject(part).modules))
  const patterns = modules.flatMap((module) => asArray(asObject(asObject(module).uses).events).map(String))
  const guardedEvents = guardedAmong(patterns)
  return {
    isMod: modules.length > 0,
    hasHooks: modules.length + asArray(asObject(report.provides).hooks).length > 0,
    guardedEvents,
    guardedHooks: `the ${guardedEvents.length > 1 ? 'hooks' : 'hook'} on ${guardedEvents.join(', ')}`,
  }
}

/** The client's report on the very files that would be installed. */
async function validated(host: Host, folder: string, files: PluginFiles): Promise<Settings> {
  const judge = await findJudge(host)
  if ('cause' in judge) throw new ProblemError(`${folder} cannot be validated. ${judge.cause}`, judge.fix)
  const staged = new Map([...files].map(([path, bytes]) => [`plugin/${path}`, bytes]))
  const parsed = parseSettings((await judge.run(['plugin', 'validate', '--json', 'plugin'], staged))?.stdout ?? '')
  const report = 'settings' in parsed ? parsed.settings : {}
  if (report.success === true) return report
  const errors = [report.manifest, ...asArray(report.contents)].map(asObject).flatMap(({ file, errors }) =>
    asArray(errors).map((error) => {
      const { path, message } = asObject(error)
      return `${String(file).replace(/^.*?[\\/]plugin(?=[\\/])/, () => folder)}: ${path}: ${message}`
    }),
  )
  throw new ProblemError(
    errors.length > 0
      ? [`Claude Code refuses the plugin in ${folder}:`, ...errors].join('\n')
      : `Claude Code gave no report on the plugin in ${folder}.`,
    'Fix it until "claude plugin validate" passes it, then try again.',
  )
}

/** The plugin in a folder, once the client on `host` has validated it. */
export async function loadPlugin(host: Host, folder: string): Promise<Plugin> {
  const { hasMarketplace, ...spec } = await readPluginSpec(host, folder)
  const found = await readPluginFolder(folder)
  const listing = { name: spec.name, owner: { name: spec.name }, plugins: [{ name: spec.name, source: './' }] }
  const all = hasMarketplace ? found.files : new Map([...found.files, [MARKETPLACE, utf8(jsonText(listing))]])
  // The manifests come last, so that they never name a file that is not there yet.
  const rank = ([path]: [string, unknown]): number => [MANIFEST, MARKETPLACE].indexOf(path)
  const files = new Map([...all].sort((one, other) => rank(one) - rank(other)))
  const hooks = hooksOf(await validated(host, folder, files))
  return { ...spec, ...(spec.name !== CARRYOVER.name && hooks), files, executables: found.executables }
}
