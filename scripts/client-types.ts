// Has the real client write the mod API's declarations for the type checker.
// They are Anthropic's text, so they are generated and never committed.
import { copyFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { Sandbox } from '../test/harness/sandbox.ts'

const target = '.types/claude-code.d.ts'

if (!existsSync(target)) {
  const box = await Sandbox.open()
  try {
    await box.claude(['-p', '/plugin-authoring'])
    const tmp = box.path('/tmp')
    const found = readdirSync(tmp, { recursive: true, encoding: 'utf8' }).find((name) =>
      name.endsWith('types/claude-code.d.ts'),
    )
    if (!found) throw new Error('Claude Code wrote no declarations for /plugin-authoring.')
    mkdirSync('.types', { recursive: true })
    copyFileSync(join(tmp, found), target)
  } finally {
    await box.close()
  }
}
