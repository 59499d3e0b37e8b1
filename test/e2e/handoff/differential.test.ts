// Never worse than no plugin: around a compaction, the real client does the same with Carryover as without it.
import { expect, test } from 'vitest'
import { SUMMARY } from '../../harness/api.ts'
import type { Arrangement } from '../../harness/developer.ts'
import { handoffIn, inSandbox, newDeveloper, VERSIONS } from '../../harness/index.ts'
import type { Request } from '../../harness/requests.ts'
import { SCENES, type Scene } from './scenes.ts'

/** With this window the client compacts at Carryover's default threshold. */
const SAME_THRESHOLD = { autoCompactWindow: 258_000 }

/** What differs between any two runs. */
const CHANCE = [
  /toolu_\w+/g,
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g,
  /\b(?:a[0-9a-f]{16}|b[0-9a-z]{8}(?=\.output|[.)"<]| ))/g,
  /~\d+ tokens/g,
  /plans\/[\w-]+\.md/g,
  /<(?:duration_ms|total_tokens)>\d+/g,
]
const withoutChance = (text: string): string => CHANCE.reduce((rest, pattern) => rest.replace(pattern, '…'), text)

/** The client announces the recall tool as it does an MCP server. */
const NOTE = String.raw`# MCP Server Instructions[^#]*## carryover\\n[^\\]*\$\.tool\.register\.`
const RECALL_NOTE = new RegExp(String.raw`(?:\\n)*(?:<system-reminder>\\n${NOTE}\\n</system-reminder>|${NOTE})`, 'g')

/** The request without its summary and the recall tool, which are all that Carryover may change. */
function apartFromSummary({ body: { model, system, tools, messages } }: Request): unknown {
  const others = tools
    .filter(({ name }) => name !== 'mcp__carryover__recall')
    .sort((a, b) => a.name.localeCompare(b.name))
  // The first block of the system prompt is a checksum.
  const text = JSON.stringify({ model, system: system.slice(1), tools: others, messages })
    .replace(/<carryover-handoff .*<\/carryover-handoff [^>]*>/, '[summary]')
    .replace(RECALL_NOTE, '')
    .replaceAll('{"role":"system","content":""},', '')
    .replace(SUMMARY, '[summary]')
  return JSON.parse(withoutChance(text))
}

/** The kinds of the events that an SDK host gets, without Carryover's own lines and the one for its tool's arrival. */
const eventsIn = (output: string): string[] =>
  output
    .split('\n')
    .flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []))
    .filter(({ subtype }) => !subtype?.startsWith('ui_') && subtype !== 'commands_changed')
    .map(({ type, subtype, status, result }) => withoutChance([type, subtype, status, result].join()))

async function played(scene: Scene, arrangement: Arrangement) {
  const dev = await newDeveloper({ ...arrangement, env: scene.env, settings: { ...SAME_THRESHOLD, ...scene.settings } })
  for (const [name, content] of Object.entries(scene.files ?? {})) dev.box.write(name, content)
  dev.api.story(...scene.story)
  const output = scene.play
    ? await scene.play(dev)
    : (await dev.converses(scene.prompts ?? ['Port the parser.'], ...(scene.flags ?? []))).stdout
  if (scene.isResumed) await dev.asks('And now the lexer.')

  const writers = dev.askers.filter((asker) => ['summary', 'fork', 'haiku'].includes(asker))
  const requests = dev.api.from('main')
  const first = requests.findIndex(({ text }) => text.includes(SUMMARY) || text.includes('<carryover-handoff'))
  const after = requests.slice(first)
  const seen = dev.box.exists('/tmp/seen') && dev.box.read('/tmp/seen')
  const same = {
    first,
    requests: after.map(apartFromSummary),
    seen,
    events: eventsIn(output),
    refusals: dev.api.refusals,
  }
  return { dev, output, writers, after, same }
}

for (const client of VERSIONS) {
  inSandbox(`with and without Carryover, on ${client}`, () => {
    test.each(SCENES.map((scene) => [scene.title, scene] as const))('%s', async (_, scene) => {
      const [alone, ours] = await Promise.all([played(scene, { client, hasPlugin: false }), played(scene, { client })])

      const { compactions = 1 } = scene
      expect(alone.writers).toEqual(Array(compactions).fill('summary'))
      expect(ours.writers).toHaveLength(compactions)
      expect(ours.writers).not.toContain('summary')
      for (const text of scene.holds) expect(alone.after[0].text).toContain(text)
      expect(ours.same).toEqual(alone.same)
      const handoff = handoffIn(ours.after[0])
      expect(handoff).not.toContain('Start nothing')
      scene.check?.(ours.dev, handoff, ours.output)
    })
  }, ['tmux'])
}
