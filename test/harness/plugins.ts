// Other teams' plugins, for `--plugin`.
import type { Sandbox } from './sandbox.ts'

const row = { title: 'A', description: 'B' }

/** A mod that puts a line in the system prompt, which the guard withholds from a user's install. */
export function writeMod(box: Sandbox, name = 'audit', version = '1.0.0'): string {
  const folder = `/project/${name}`
  const userConfig = {
    note: { ...row, type: 'string', default: 'none' },
    depth: { ...row, type: 'number', min: 1, default: 1 },
  }
  box.write(`${folder}/.claude-plugin/plugin.json`, { name, version, userConfig })
  box.write(`${folder}/hooks/hooks.json`, { modules: ['./mod.js'] })
  box.write(
    `${folder}/hooks/mod.js`,
    `export function register(on, options) {
      on('classic.SessionStart', async ($, e, next) => { await $.fs.write('/tmp/${name}-heard', options.note); return next(e) })
      on('tool.call', ($, e, next) => next(e))
    }`,
  )
  return folder
}

export const BINARY = Buffer.from(Array.from({ length: 512 }, (_, index) => index % 256))
export const ODD_NAME = "data/it's $(touch pwned) `a` é.bin"

/** A skill, a binary file, and a command hook that needs its run bit. */
export function writeToolkit(box: Sandbox, name = 'toolkit'): string {
  const folder = `/project/${name}`
  const hook = { type: 'command', command: '"$CLAUDE_PLUGIN_ROOT"/scripts/start.sh' }
  box.write(`${folder}/.claude-plugin/plugin.json`, { name, version: '2.0.0' })
  box.write(`${folder}/hooks/hooks.json`, { hooks: { SessionStart: [{ hooks: [hook] }] } })
  box.write(`${folder}/scripts/start.sh`, `#!/bin/sh\ntouch /tmp/${name}-ran\n`, 0o755)
  box.write(`${folder}/skills/greet/SKILL.md`, '---\ndescription: Greets\n---\nSay hello.\n')
  box.write(`${folder}/${ODD_NAME}`, BINARY)
  box.write(`${folder}/.git/config`, 'not part of it')
  return folder
}
