import { asUserSees, type Host } from '../../../platforms/platform.ts'
import type { BadFile } from '../../policy/diagnosis.ts'
import { clientStateFile, KNOWN_MARKETPLACES } from '../../policy/places.ts'
import { describeBadFile, readLayer } from '../../policy/read-layer.ts'
import { joined } from '../../policy/refusals.ts'
import type { Problem } from '../../shared/problem.ts'
import { type Check, fail, pass, warn } from '../check.ts'

/** These may pass the size of a settings file. One that does is not looked into. */
async function faultOf(host: Host, place: string): Promise<BadFile | undefined> {
  const { broken, unreadable } = await readLayer(asUserSees(host), place)
  return unreadable ?? (broken?.isPassedOver ? undefined : broken)
}

async function damage(host: Host, place: string, effect: string, fix: string): Promise<Problem[]> {
  const fault = await faultOf(host, place)
  return fault ? [{ cause: `${describeBadFile(fault)}, so ${effect}.`, fix }] : []
}

export const clientFiles: Check = {
  id: 'client-files',
  async run({ diagnosis: { host }, probe }) {
    const { join } = host.platform
    const remake = (name: string, effect: string): Promise<Problem[]> => {
      const place = join(host.configFolder, name)
      return damage(
        host,
        place,
        effect,
        `Delete ${place}. Claude Code makes it anew; add any marketplace that is gone.`,
      )
    }
    const problems = await Promise.all([
      // It can hold a login, so it is opened only when the client has failed to start.
      probe?.startError
        ? damage(
            host,
            clientStateFile(host),
            'Claude Code does not start',
            `Restore it from ${join(host.configFolder, 'backups')}.`,
          )
        : [],
      remake(KNOWN_MARKETPLACES, 'Claude Code may load no plugin'),
      remake('plugins/installed_plugins.json', 'Claude Code forgets the plugins that it has fetched'),
    ])
    const problem = joined(problems.flat())
    if (!problem) return pass("None of Claude Code's own files is damaged.")
    return probe && probe.verdict !== 'reaches' ? fail(problem) : warn(problem)
  },
}
