import type { EngineInterface } from 'claude-code'
import { detectPlatform } from '../../../../platforms/index.ts'
import type { Machine } from '../../../../platforms/machine.ts'
import type { Host } from '../../../../platforms/platform.ts'
import { clientReader, findConfigFolder, homeFolder } from '../../client/files.ts'

function clientMachine($: EngineInterface): Machine {
  return {
    ...clientReader($),
    // Not in the project's folder: Windows would look for the program there first.
    run: (command, { env, cwd = $.plugin.root, timeoutMs } = {}) =>
      $.process.run(command, { env, cwd, timeoutMs }).then(
        ({ exitCode, stdout, stderr }) => ({ code: exitCode, stdout, stderr }),
        () => undefined,
      ),
  }
}

/** This machine as the plugin sees it. The plugin writes no policy itself, so it never counts as privileged. */
export async function clientHost($: EngineInterface): Promise<Host> {
  const machine = clientMachine($)
  const home = await homeFolder($)
  const name = (await $.env.get('USER')) ?? (await $.env.get('USERNAME')) ?? home.replace(/.*[\\/]/, '')
  const platform = await detectPlatform(machine, home)
  const env = {
    ANTHROPIC_BASE_URL: await $.env.get('ANTHROPIC_BASE_URL'),
    CLAUDE_CODE_USE_BEDROCK: await $.env.get('CLAUDE_CODE_USE_BEDROCK'),
    CLAUDE_CODE_USE_VERTEX: await $.env.get('CLAUDE_CODE_USE_VERTEX'),
    CLAUDE_CODE_USE_FOUNDRY: await $.env.get('CLAUDE_CODE_USE_FOUNDRY'),
  }
  return {
    machine,
    platform,
    user: { name, home },
    configFolder: await findConfigFolder($),
    isPrivileged: false,
    isImage: false,
    env,
  }
}
