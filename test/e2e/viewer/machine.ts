import { newMachine, PLUGIN_DIR } from '../../harness/index.ts'

export const FOLDER = '/project/.carryover/handoff'
export const CLAUDE = ['--plugin-dir', PLUGIN_DIR, '--allowedTools', 'Bash']

/** A machine whose user has given the plugin these options. */
export async function machineWith(options = {}, sandbox = {}, settings = {}) {
  const box = await newMachine(sandbox)
  box.write('~/.claude/settings.json', { pluginConfigs: { carryover: { options } }, ...settings })
  return box
}

export const pagesOf = (box) => box.list(FOLDER).filter((name) => name.endsWith('.html'))
