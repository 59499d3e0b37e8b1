import { rmSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { fingerprint } from '../../../src/handoff/ref.ts'
import { bash, FULL, fillUp, handoffIn, inSandbox, newDeveloper, say, sectionOf, until } from '../../harness/index.ts'

const BRIEF = '~/.claude/carryover/brief.md'
const INSTRUCTIONS = '~/.claude/carryover/instructions.md'
const OWN = '## Ziel\nWas der Nutzer will.\n\n## Größte Risiken\nWas schiefgehen kann.\n'

inSandbox('the brief', () => {
  test('both templates are copied on first start, an edit stays, and a deleted copy comes back', async () => {
    const dev = await newDeveloper()
    await dev.asks('Hello.')
    const original = dev.box.read(INSTRUCTIONS)
    expect(original).toContain('Verify before you act')
    expect(dev.box.read(BRIEF)).toContain('## Dead ends')

    dev.box.write(BRIEF, OWN)
    rmSync(dev.box.path(INSTRUCTIONS))
    await dev.asks('Again.')

    expect(dev.box.read(BRIEF)).toBe(OWN)
    expect(dev.box.read(INSTRUCTIONS)).toBe(original)
  })

  test('an unedited copy follows an upgrade, and an edited one does not', async () => {
    const dev = await newDeveloper()
    const old = '## Old default'
    dev.box.write('~/.claude/carryover/templates.json', {
      format: 1,
      copied: { brief: fingerprint(old), instructions: fingerprint(old) },
    })
    dev.box.write(BRIEF, `${old}\r\n`)
    dev.box.write(INSTRUCTIONS, `${old}, edited`)
    await dev.asks('Hello.')
    expect(dev.box.read(BRIEF)).toContain('## Dead ends')
    expect(dev.box.read(INSTRUCTIONS)).toBe(`${old}, edited`)
  })

  test.each([
    ['as UTF-8', Buffer.from(OWN)],
    [
      'with a BOM, CRLF, a tab and no final newline',
      Buffer.from(`\ufeff${OWN.trim().replace('## Z', '##\tZ').replaceAll('\n', '\r\n')}`),
    ],
    ['as UTF-16', Buffer.from(`\ufeff${OWN}`, 'utf16le')],
  ])("the user's templates win, saved %s behind a symbolic link", async (_, bytes) => {
    const dev = await newDeveloper({ options: { instructionsTemplate: '~/dotfiles/reader.md' } })
    dev.box.write('~/dotfiles/brief.md', bytes)
    dev.box.write('~/dotfiles/reader.md', 'Lies zuerst die Tests.')
    dev.box.mkdir('~/.claude/carryover')
    symlinkSync('/home/dev/dotfiles/brief.md', dev.box.path(BRIEF))
    dev.api.script('fork', say('Gern!\n\n## ZIEL\nPortieren.'))
    dev.api.story(...fillUp())

    await dev.asks('Go.')

    expect(dev.api.from('fork')[0].text).toContain('Was der Nutzer will.\n\n## Größte Risiken\n')
    expect(dev.api.from('fork')[0].text).not.toContain('Dead ends')
    expect(handoffIn(dev.api.last)).toMatch(/Lies zuerst die Tests\.[\s\S]*## Brief\n\n```\n## ZIEL\nPortieren\./)
  })

  test.each([
    ['has no heading', 'Just write something.', 'it has no ## heading'],
    ['is empty', '', 'it is empty'],
    ['is too large', '## Goal\n'.repeat(5000), 'it is over 16 KiB'],
    ['is missing', undefined, 'it is missing'],
  ])('a template that %s gets one notice and the default', async (_, text, cause) => {
    const dev = await newDeveloper({ options: { briefTemplate: 'mine.md' } })
    if (text !== undefined) dev.box.write('~/.claude/carryover/mine.md', text)
    dev.api.story(...fillUp(), ...fillUp())
    await dev.asks('Go.')
    expect(dev.api.from('fork').map((request) => request.text.includes('## Dead ends'))).toEqual([true, true])
    expect(dev.log.split(`mine.md: ${cause}`)).toHaveLength(2)
  })

  test('code supplies the sizes, and what nothing bears out is listed after the brief, which stays as it is', async () => {
    const dev = await newDeveloper()
    const lines = [
      'At 230k tokens of 225,000 tokens.',
      'It began at 90k tokens.',
      'Loaded 10k rows.',
      'See src/real.ts and src/made-up.ts at 9f8e7d6.',
    ]
    dev.api.script('fork', say(`## Goal\n${lines.join('\n')}`))
    dev.api.story(bash('echo src/real.ts', { tokens: 14_000 }), bash('true', { tokens: FULL }))
    await dev.asks('Go.')

    const handoff = handoffIn(dev.api.last)
    expect(sectionOf(handoff, 'Handoff Numbers')).toMatch(
      /230,000 tokens[\s\S]*start: 14,000 tokens\n- Threshold: 225,000 tokens \(the default for claude-opus/,
    )
    expect(handoff).toContain(lines.join('\n'))
    expect(handoff).toMatch(/Unverified.*\n```\n90k tokens\nsrc\/made-up\.ts\n9f8e7d6\n```/)
  })

  test.each(['/compact', '/handoff'])(
    '%s FOCUS steers a new brief, and never comes back as a request',
    async (command) => {
      const dev = await newDeveloper()
      dev.api.story(bash('true'), bash('true', { tokens: 210_000 }), () =>
        say('Done.', { after: until(() => dev.log.includes('Brief written')) }),
      )
      await dev.converses(['Work.', `${command} the flaky test`, 'Go on.', '/compact', 'And on.'])

      expect(dev.api.from('fork').map(({ text }) => text.includes('<focus>the flaky test</focus>'))).toEqual([
        false,
        true,
        false,
      ])
      expect(dev.files()).toHaveLength(2)
      for (const request of dev.api.from('main')) expect(handoffIn(request)).not.toContain('flaky')
    },
  )

  test('the log stays bounded', async () => {
    const dev = await newDeveloper()
    dev.box.write('~/.claude/carryover/log.txt', 'an old decision\n'.repeat(8190))
    dev.api.story(...fillUp())
    await dev.asks('Go.')
    expect(dev.log.length).toBeLessThan(128 * 1024)
    expect(dev.log).toMatch(
      /^an old decision\n[\s\S]*Threshold 225000[\s\S]*Compaction \(auto\)[\s\S]*Handoff handoff-/,
    )
  })
})
