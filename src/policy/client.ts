import type { Host } from '../../platforms/platform.ts'
import { OLDEST_CLIENT } from '../product/identity.ts'
import type { Problem } from '../shared/problem.ts'
import type { Client } from './diagnosis.ts'

const sortable = (version: string): string => version.replace(/\d+/g, (part) => part.padStart(12, '0'))

export const isOlder = (version: string, than: string): boolean => sortable(version) < sortable(than)

/** The version in a text, such as `2.1.358`. */
export const versionIn = (text: unknown): string | undefined =>
  typeof text === 'string' ? /\d{1,9}\.\d{1,9}\.\d{1,9}/.exec(text)?.[0] : undefined

/** The client that printed this version. */
export function clientOf(versionText: string, command = 'claude'): Client {
  const version = versionIn(versionText)
  if (!version) return { state: 'unknown', command }
  return { state: isOlder(version, OLDEST_CLIENT) ? 'too-old' : 'supported', version, command }
}

export async function findClient(host: Host): Promise<Client> {
  if (host.isImage) return { state: 'unknown' }
  for (const command of host.platform.clientCommands(host.user.home, host.env)) {
    const outcome = await host.machine.run([command, '--version'])
    if (outcome) return clientOf(outcome.code === 0 ? outcome.stdout : '', command)
  }
  return { state: 'missing' }
}

/** How to start the client, where that is known. */
export const commandOf = (client: Client): string | undefined =>
  client.state === 'missing' ? undefined : client.command

export function clientProblem(client: Client): Problem | undefined {
  if (client.state === 'missing') {
    return {
      cause: 'Claude Code was not found: there is no claude on the PATH or in its usual folders.',
      fix: `Install Claude Code ${OLDEST_CLIENT} or later (https://code.claude.com/docs/en/setup), or put it on the PATH.`,
    }
  }
  if (client.state !== 'too-old') return undefined
  return {
    cause: `Claude Code ${client.version} is too old: Carryover needs ${OLDEST_CLIENT} or later.`,
    fix: 'Run "claude update".',
  }
}
