import type { EngineInterface } from 'claude-code'
import { SERVER_FILE } from '../../product/identity.ts'
import type { Launch } from '../../viewer/links.ts'
import { tell } from '../panel/tell.ts'

const IDLE_SECONDS = 30 * 60
const ASK_EVERY_MS = 5 * 60_000

const server = { isWatched: false, hasToldFailure: false }

async function launchServer($: EngineInterface, configFolder: string, viewer: string): Promise<Launch> {
  const command = ['node', `${$.plugin.root}/${SERVER_FILE}`, 'launch', configFolder, viewer, String(IDLE_SECONDS)]
  try {
    // Not in the project's folder: Windows would look for `node` there first.
    const { exitCode, stdout } = await $.process.run(command, { cwd: $.plugin.root, timeoutMs: 15_000 })
    return exitCode === 0 ? JSON.parse(stdout) : { failure: 'Node could not run it (it needs version 20 or later)' }
  } catch {
    return { failure: 'it needs Node, and `node` could not be run' }
  }
}

/**
 * Gives the origin of the page server, which it starts if need be and keeps from going idle while this conversation
 * is open. Where there is none, the user is told once.
 */
export async function ensureServer(
  $: EngineInterface,
  configFolder: string,
  viewer: string,
): Promise<string | undefined> {
  const launch = await launchServer($, configFolder, viewer)
  if ('origin' in launch) {
    if (!server.isWatched) $.clock.every(ASK_EVERY_MS, () => void ensureServer($, configFolder, viewer))
    server.isWatched = true
    return launch.origin
  }
  if (server.hasToldFailure) return undefined
  server.hasToldFailure = true
  const text = `The page server (the viewer option, ${viewer}) is not running: ${launch.failure}. Links open the local file instead.`
  await tell($, { kind: 'attention', text })
  return undefined
}
