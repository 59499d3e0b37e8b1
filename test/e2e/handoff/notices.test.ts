// What Carryover says unasked: how near a handoff is, and that the prompt cache has gone cold.
import { expect, test } from 'vitest'
import { BRIEF } from '../../harness/api.ts'
import { bash, gate, inSandbox, newDeveloper, SESSION, say } from '../../harness/index.ts'

const COLD = 'The prompt cache has gone cold: the next turn re-reads 150,000 tokens. /handoff avoids that.'

/** Has the client report a cache that lives for a second, where the real one lives for five minutes. */
const SHORT_CACHE = `on('session.usage', async ($, e, next) => {
  const { value } = await next(e)
  const expiresAt = value.promptCache?.expiresAt - 299000
  return { value: expiresAt ? { ...value, promptCache: { ...value.promptCache, expiresAt, isWarm: Date.now() < expiresAt } } : value }
})`

inSandbox('notices', () => {
  test.each([
    ['in place', {}],
    [
      'for fresh sessions under the guard, on the oldest client',
      { isGuarded: true, client: '2.1.337' as const, options: { compaction: 'fresh-session' } },
    ],
  ])("the status line follows a draft beside the user's own, and three commands use it, %s", async (_, arrangement) => {
    const dev = await newDeveloper({
      ...arrangement,
      settings: { statusLine: { type: 'command', command: 'echo My own line' } },
    })
    const writer = gate()
    dev.api.script('fork', say(BRIEF, { after: writer.opened }))
    dev.api.story(bash('true'), say('Far.', { tokens: 150_000 }), say('Near.', { tokens: 210_000 }), say('Second.'))
    const terminal = await dev.opensTerminal()
    await terminal.enter('Work.')
    expect(await terminal.sees('Far.')).not.toContain('Handoff in')
    await terminal.enter('More.')
    await terminal.sees(/My own line\s+Handoff in about 15k tokens · writing the brief/)
    writer.open()
    await terminal.sees('Handoff in about 15k tokens · brief ready')

    await terminal.enter('/handoff-preview')
    await terminal.sees('The scripted next step.')
    await terminal.press('Escape')
    await terminal.loses('would carry')
    await terminal.enter('/handoff-save')
    await terminal.sees(/To share.*\/project\/\.carryover\/handoff\/handoff-.*\.md/)
    await terminal.enter('/handoff')
    await terminal.sees('Second.')
    await terminal.loses('Handoff in')
    expect(dev.askers.filter((asker) => asker !== 'main')).toEqual(['fork'])
  })

  test.each([
    ['with the hook', {}],
    ['under the guard, on the oldest client', { isGuarded: true, client: '2.1.337' as const }],
  ])('a cold cache is told once, and /handoff then reads only a digest, %s', async (_, arrangement) => {
    const dev = await newDeveloper(arrangement)
    dev.api.story(say('Large.', { tokens: 150_000, isCached: true }), say('Second.'))
    const terminal = await dev.opensTerminal(...dev.box.addMod('short-cache', SHORT_CACHE))
    await terminal.enter('Work.')
    await terminal.sees(COLD)
    await terminal.enter('/handoff-pin Use tabs')
    expect((await terminal.sees('Pinned, for')).split(COLD)).toHaveLength(2)
    expect(dev.askers).toEqual(['main'])
    await terminal.enter('/handoff')
    await terminal.sees('Second.')
    expect(dev.askers).toEqual(['main', 'haiku', 'main'])
  })

  test('it is told when a large conversation is resumed the next day', async () => {
    const dev = await newDeveloper({ isGuarded: true, client: '2.1.337' })
    dev.api.story(say('Large.', { tokens: 150_000 }))
    await dev.asks('Work.')
    const path = `~/.claude/projects/-project/${SESSION}.jsonl`
    const yesterday = new Date(Date.now() - 86_400_000).toISOString()
    dev.box.write(path, dev.box.read(path).replace(/(?<="timestamp":")[^"]+/g, yesterday))
    const terminal = await dev.opensTerminal('--resume', SESSION)
    await terminal.sees(/gone cold: the next turn re-reads 15\d,\d+ tokens/)
    expect(dev.askers).toEqual(['main'])
  })
}, ['tmux'])
