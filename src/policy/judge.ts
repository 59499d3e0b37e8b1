// The installed client as the judge of a policy or a plugin. It sees copies in a folder of its own, and has no login.
import type { Exit } from '../../platforms/machine.ts'
import type { Host } from '../../platforms/platform.ts'
import type { Problem } from '../shared/problem.ts'
import { clientProblem, commandOf, findClient } from './client.ts'
import type { Layer } from './diagnosis.ts'
import { rank } from './ranking.ts'
import { brokenPolicy } from './refusals.ts'
import { NAMES_COMMAND } from './secrets.ts'
import { asObject } from './settings.ts'
import { gatherSources } from './sources.ts'

export interface Judge {
  version?: string
  /** The file of this machine's own policy that a session would act on. Where there is one, none may be started. */
  activePlace?: string
  /** Runs the client in a new config folder that holds these files, and that is its working folder too. */
  run(words: string[], files: ReadonlyMap<string, Uint8Array | string>, input?: string): Promise<Exit | undefined>
}

const LOGIN_VARIABLE = /^(?:ANTHROPIC|CLAUDE|OTEL)/i

/** Even a bare session runs a policy's hooks, plugins and helpers, and sends its telemetry. `claude doctor` does not. */
const isActive = ({ settings }: Layer): boolean =>
  Object.keys(settings).some((key) => key === 'hooks' || key === 'enabledPlugins' || NAMES_COMMAND.test(key)) ||
  Object.keys(asObject(settings.env)).some((name) => LOGIN_VARIABLE.test(name))

/** The judge, or why there is none. */
export async function findJudge(host: Host): Promise<Judge | Problem> {
  const [client, { local, broken }] = await Promise.all([findClient(host), gatherSources(host)])
  const problem = clientProblem(client)
  if (problem) return problem
  // The client reads this machine's own policy whatever it is asked.
  const stopper = broken.find(({ isPassedOver }) => !isPassedOver)
  if (stopper) return brokenPolicy(stopper)
  const { helperPlace } = rank(local)
  if (helperPlace) {
    return {
      cause: `Claude Code was not started, since it would run the policyHelper in ${helperPlace}.`,
      fix: 'Run this on a machine without one, such as in CI.',
    }
  }
  const cleared = Object.keys(host.env).filter((name) => LOGIN_VARIABLE.test(name))
  const env = {
    ...Object.fromEntries(cleared.map((name) => [name, ''])),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
  }
  return {
    version: 'version' in client ? client.version : undefined,
    activePlace: local.flatMap(({ layers }) => layers).find(isActive)?.place,
    run: (words, files, input) =>
      host.machine.run([commandOf(client) ?? 'claude', ...words], {
        env,
        input,
        scratch: { variable: 'CLAUDE_CONFIG_DIR', files },
        timeoutMs: 60_000,
      }),
  }
}
