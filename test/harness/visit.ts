import type { Sandbox } from './sandbox.ts'
import { openTerminal, until } from './terminal.ts'

/** Keeps Claude Code open in a terminal until a file holds this text. Some of its records are made only there. */
export async function visitUntil(box: Sandbox, file: string, text: string): Promise<void> {
  const terminal = await openTerminal(box, ['claude'])
  await until(() => box.exists(file) && box.read(file).includes(text))
  await terminal.sees('❯')
  await terminal.enter('/exit')
  await terminal.sees('[exit')
}

/** One start records the user's marketplace, and the next the install that a managed one can then replace. */
export async function recordInstall(box: Sandbox): Promise<void> {
  await box.claude(['-p', '/cost'])
  await visitUntil(box, '~/.claude/plugins/installed_plugins.json', 'carryover@carryover')
}
