import type { EngineInterface } from 'claude-code'
import { SERVER_FILE } from '../../product/identity.ts'
import type { Launch } from '../../viewer/links.ts'
import type { Where } from '../client/files.ts'

const IDLE_SECONDS = '1800'
const ASK_EVERY_MS = 60_000

let isWatched = false

async function launchServer($: EngineInterface, { configFolder, options }: Where): Promise<Launch> {
  const command = ['node', `${$.plugin.root}/${SERVER_FILE}`, 'launch', configFolder, options.viewer, IDLE_SECONDS]
  try {
    // Not in the project's folder: Windows would look for `node` there first.
    const { exitCode, stdout } = await $.process.run(command, { cwd: $.plugin.root, timeoutMs: 15_000 })
    return exitCode === 0 ? JSON.parse(stdout) : { failure: 'Node could not run it (it needs version 20 or later)' }
  } catch {
    return { failure: 'it needs Node, and `node` could not be run' }
  }
}

/**
 * Gives the origin of the page server, which it starts if need be. While this conversation is open and has a link, the
 * server is kept from going idle, and started again if it stops.
 */
export async function ensureServer($: EngineInterface, where: Where, hasLink = false): Promise<string> {
  const launch = await launchServer($, where)
  if (!isWatched && (hasLink || 'origin' in launch)) {
    isWatched = true
    $.clock.every(ASK_EVERY_MS, () => void launchServer($, where))
  }
  if ('origin' in launch) return launch.origin
  throw new Error(`the viewer option is ${where.options.viewer}, but ${launch.failure}`)
}
