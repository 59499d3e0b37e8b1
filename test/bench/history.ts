import { randomUUID } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { SESSION } from '../harness/developer.ts'
import type { Sandbox } from '../harness/sandbox.ts'

export const TRANSCRIPT = `~/.claude/projects/-project/${SESSION}.jsonl`

/** The name and the text of each transcript in a folder. */
export function transcriptsIn(folder: string): [name: string, text: string][] {
  const files = readdirSync(folder).filter((name) => /\.jsonl(?:\.gz)?$/.test(name))
  if (files.length === 0) throw new Error(`${folder} holds no .jsonl or .jsonl.gz transcript.`)
  return files.map((file) => {
    const bytes = readFileSync(join(folder, file))
    return [file.replace(/\.jsonl.*/, ''), (file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString()]
  })
}

/** A conversation at the default threshold has about this many steps. */
export const USUAL_STEPS = 250

/** The messages of a made-up working session: a prompt every tenth step, and 3,000 characters of output a step. */
export function* workingSession(steps: number): Generator<{ role: 'user' | 'assistant'; content: object[] }> {
  for (let step = 0; step < steps; step++) {
    if (step % 10 === 0)
      yield {
        role: 'user',
        content: [{ type: 'text', text: `Now port module ${step}, and keep its tests as they are.` }],
      }
    const id = `toolu_${step}`
    const file_path = `/project/src/module-${step % 120}.ts`
    const use = [
      { name: 'Read', input: { file_path } },
      { name: 'Edit', input: { file_path, old_string: 'var total', new_string: 'const total' } },
      { name: 'Bash', input: { command: `npm test -- module-${step}` } },
    ][step % 3]
    yield { role: 'assistant', content: [{ type: 'tool_use', id, ...use }] }
    yield {
      role: 'user',
      content: [
        { type: 'tool_result', tool_use_id: id, content: `line of step ${step} with some code in it\n`.repeat(80) },
      ],
    }
  }
  yield { role: 'assistant', content: [{ type: 'text', text: 'Ported.' }] }
}

export const writeHistory = (box: Sandbox, steps: number): void => writeTranscript(box, [...workingSession(steps)])

/** Puts these messages where `--resume` finds them. */
export function writeTranscript(box: Sandbox, messages: { role: string; content: object[] }[]): void {
  let parentUuid: string | null = null
  const rows = messages.map((message) => {
    const uuid = randomUUID()
    const reply = message.role === 'assistant' && {
      id: `msg_${uuid}`,
      model: 'claude-opus-5-6',
      usage: { input_tokens: 50_000, output_tokens: 10 },
    }
    const row = {
      parentUuid,
      uuid,
      type: message.role,
      sessionId: SESSION,
      cwd: '/project',
      timestamp: new Date().toISOString(),
      message: { ...message, ...reply },
    }
    parentUuid = uuid
    return `${JSON.stringify(row)}\n`
  })
  box.write(TRANSCRIPT, rows.join(''))
}
