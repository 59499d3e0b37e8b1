import { asUserSees, type Host } from '../../../platforms/platform.ts'
import { forFleet } from '../../plan/fleet.ts'
import { straysIn } from '../../plan/plugin-files.ts'
import { isNewer, markedLike } from '../../plan/version.ts'
import { readLayer } from '../../policy/read-layer.ts'
import { isCarryover } from '../../product/plugin.ts'
import { decode } from '../../shared/text.ts'
import { type Check, fail, NOT_INSTALLED, pass, unknown, warn } from '../check.ts'
import { filesFix } from '../fixes.ts'

type Integrity = 'same' | 'missing' | 'unreadable' | 'altered'

const LARGEST_FILE_BYTES = 16 * 1024 * 1024

async function bytesAt(host: Host, path: string): Promise<Uint8Array | undefined> {
  const stat = await asUserSees(host).stat(path)
  const isOutlandish = stat && (stat.kind !== 'file' || stat.size > LARGEST_FILE_BYTES)
  return isOutlandish ? new Uint8Array() : asUserSees(host).read(path)
}

// Git may check files out with CRLF.
const withPlainLineEnds = (bytes: Uint8Array): string => decode(bytes).replaceAll('\r\n', '\n')

async function stateOf(host: Host, path: string, wanted: Uint8Array, isExecutable: boolean): Promise<Integrity> {
  const bytes = await bytesAt(host, path).catch(() => null)
  if (bytes === null) return 'unreadable'
  if (bytes === undefined) return 'missing'
  const isSame = Buffer.compare(bytes, wanted) === 0 || withPlainLineEnds(bytes) === withPlainLineEnds(wanted)
  const access = isExecutable ? (await asUserSees(host).stat(path))?.access : undefined
  return isSame && (!access || access.mode & 0o100) ? 'same' : 'altered'
}

export const pluginFiles: Check = {
  id: 'plugin-files',
  async run(exam) {
    const { diagnosis, install, pluginFolder: folder } = exam
    const { host } = diagnosis
    if (!install.source) return NOT_INSTALLED
    if (!folder)
      return unknown(
        'Claude Code has not fetched the plugin yet.',
        'Start Claude Code once, where it can reach the marketplace.',
      )
    const at = (name: string): string => host.platform.join(folder, name)
    const manifest = await readLayer(asUserSees(host), at('.claude-plugin/plugin.json'))
    const plugin = markedLike(exam.plugin, manifest.layer?.settings.version)
    const [found, mark, strays] = await Promise.all([
      Promise.all(
        [...plugin.files].map(async ([name, bytes]) => ({
          name,
          state: await stateOf(host, at(name), bytes, plugin.executables.has(name)),
        })),
      ),
      bytesAt(host, at('.installed-by')).catch(() => undefined),
      straysIn(
        plugin,
        async (below) =>
          (await asUserSees(host)
            .list(at(below))
            .catch(() => undefined)) ?? [],
      ),
    ])
    const installedBy = /^(?:deb|rpm|ansible|script|intune)$/.exec(mark ? decode(mark).trim() : '')?.[0]
    const fix = filesFix(exam, installedBy)
    const { files } = mark ? forFleet(plugin) : plugin
    const states = found.filter(({ name }) => files.has(name))
    const named = (wanted: Integrity): string[] =>
      states.filter(({ state }) => state === wanted).map(({ name }) => name)
    const failure = (what: string, files: string[]) =>
      fail({ cause: `${what} ${folder}: ${files.sort().join(', ')}.`, fix })

    if (named('unreadable').length > 0) return failure('You cannot read these files in', named('unreadable'))
    if (named('missing').length === states.length) return fail({ cause: `The plugin is missing from ${folder}.`, fix })
    const version = /^\d[\w.+-]*$/.exec(String(manifest.layer?.settings.version))?.[0] ?? plugin.version
    const wanted = isCarryover(plugin) ? 'this command' : 'the one that --plugin names'
    if (isNewer(plugin.version, version)) {
      return warn({
        cause: `The plugin in ${folder} is outdated: it is ${version}, and ${wanted} is ${plugin.version}.`,
        fix,
      })
    }
    if (version !== plugin.version) {
      return unknown(
        `The plugin in ${folder} is ${version}, so ${wanted} cannot verify it.`,
        isCarryover(plugin) ? 'Update the carryover command.' : 'Give --plugin that version.',
      )
    }
    if (named('missing').length > 0) return failure('Files are missing from', named('missing'))
    // The client's copy of a fetched plugin holds its own bookkeeping, in names that start with a dot.
    const added = strays.filter((path) => install.source?.source === 'directory' || !/^\.(?!mcp|lsp)/.test(path))
    const altered = [...named('altered'), ...added]
    if (altered.length > 0) return failure('Files were altered or added in', altered)
    return pass(
      `The files are those of ${plugin.title} ${plugin.version}${installedBy ? `, installed by the ${installedBy} export` : ''}.`,
    )
  },
}
