import { chmodSync, statSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bash, call, FULL, fillUp, handoffIn, inSandbox, newDeveloper, say } from '../../harness/index.ts'

const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`

inSandbox('where a handoff is saved', () => {
  test("under the project's root, wherever the shell went, in a folder that git ignores", async () => {
    const dev = await newDeveloper()
    await dev.box.sh('git init -q && mkdir deep')
    dev.api.story(bash('cd deep'), bash('true', { tokens: FULL }))
    await dev.asks('Go.')
    expect(dev.files()).toEqual([expect.stringMatching(/^\.carryover\/handoff\/handoff-\d{8}T\d{6}Z\.md$/)])
    expect((await dev.box.sh('git status --porcelain')).stdout).toBe('')
  })

  test('credentials are masked in the file, the page and the log, and not in the context or the private ledger', async () => {
    const dev = await newDeveloper()
    dev.api.script('fork', say(`## Goal\nDeploy with ${TOKEN}.`))
    dev.api.story(bash('true'), bash(`echo ${TOKEN}`, { tokens: FULL }))
    const paste = `${'filler line\n'.repeat(8000)}and again ${TOKEN}`

    await dev.converses([`Deploy with ${TOKEN}. The database password is hunter22.\n${paste}`])

    expect(handoffIn(dev.api.last)).toContain(`Deploy with ${TOKEN}. The database password is hunter22.`)
    const { stdout } = await dev.box.sh(`grep -rlE '${TOKEN}|hunter22' .carryover ~/.claude/carryover`)
    expect(stdout).toMatch(/^\S+\.ledger\.json\n$/)
    expect(statSync(dev.box.path(stdout.trim())).mode & 0o777).toBe(0o600)
    expect(dev.box.read(dev.files()[0])).toContain('and again [REDACTED')
  })

  test('storage: private leaves nothing in the project, and follows CLAUDE_CONFIG_DIR', async () => {
    const config = '/home/Zoë Ó/my config'
    const dev = await newDeveloper({ home: '/home/Zoë Ó', env: { CLAUDE_CONFIG_DIR: config } })
    dev.box.write(`${config}/settings.json`, { pluginConfigs: { carryover: { options: { storage: 'private' } } } })
    dev.api.story(...fillUp())
    await dev.asks('Go.')
    expect(dev.box.list('.')).toEqual([])
    expect(handoffIn(dev.api.last)).toContain(dev.files(`${config}/carryover`)[0])
  })

  test('in a worktree that the client made and will remove, it goes to the config folder', async () => {
    const dev = await newDeveloper()
    await dev.box.sh('git init -q && git -c user.name=a -c user.email=a@b commit -qm First --allow-empty')
    dev.api.story(call('EnterWorktree', { name: 'side' }), ...fillUp())
    await dev.asks('Go.')
    expect(handoffIn(dev.api.last)).toContain('Project root: /project/.claude/worktrees/side')
    expect(dev.files('~/.claude/carryover')).toHaveLength(1)
  })

  test('conversations that hand off in the same second each keep their own file', async () => {
    const dev = await newDeveloper({ options: { writeAhead: false } })
    const waiting: (() => void)[] = []
    dev.api.usual.main = ({ text }) => {
      if (text.includes('<carryover-handoff')) return say('Finished.')
      return text.includes('Bash {') ? bash('true', { tokens: FULL }) : bash('true')
    }
    dev.api.usual.fork = () => {
      const after = new Promise<void>((resolve) => waiting.push(resolve))
      if (waiting.length === 3) for (const release of waiting) release()
      return say('## Goal\nTogether.', { after })
    }

    await Promise.all(['alpha', 'beta', 'gamma'].map((name) => dev.runs(['-p', `Task ${name}.`])))

    const tasks = dev.files().map((file) => /Task (\w+)/.exec(dev.box.read(file))?.[1])
    expect(tasks.sort()).toEqual(['alpha', 'beta', 'gamma'])
    expect(dev.files().some((file) => file.endsWith('Z-2.md'))).toBe(true)
  })

  test.each(['.carryover', '.carryover/handoff'])('a symbolic link at %s is not written through', async (link) => {
    const dev = await newDeveloper()
    dev.box.mkdir('~/elsewhere')
    if (link.includes('/')) dev.box.mkdir('.carryover')
    symlinkSync('/home/dev/elsewhere', dev.box.path(link))
    dev.api.story(...fillUp())

    await dev.asks('Go.')

    expect(dev.box.list('~/elsewhere')).toEqual([])
    expect(dev.askers).toEqual(['main', 'main', 'summary', 'main'])
    expect(dev.log).toContain(`${link} is a symbolic link`)
  })

  test('links planted under the names of the files to come are not written through', async () => {
    const dev = await newDeveloper()
    dev.box.write('~/victim', 'mine')
    dev.box.mkdir('.carryover/handoff')
    for (let second = 0; second < 60; second++) {
      const stamp = new Date(Date.now() + second * 1000).toISOString().replace(/[-:]|\.\d+/g, '')
      for (const type of ['md', 'html'])
        symlinkSync('/home/dev/victim', dev.box.path(`.carryover/handoff/handoff-${stamp}.${type}`))
    }
    dev.api.story(...fillUp())
    await dev.asks('Go.')
    expect(dev.box.read('~/victim')).toBe('mine')
    expect(handoffIn(dev.api.last)).toContain('Go.')
  })

  test('a read-only project gets the built-in compaction, and no brief is paid for', async () => {
    const dev = await newDeveloper()
    chmodSync(dev.box.path('.'), 0o555)
    dev.api.story(...fillUp())
    await dev.asks('Go.')
    chmodSync(dev.box.path('.'), 0o755)
    expect(dev.askers).toEqual(['main', 'main', 'summary', 'main'])
    expect(dev.log).toMatch(/No handoff, so the built-in compaction runs: .*EACCES/)
  })

  test('a full disk gets the built-in compaction, and leaves no half of a file', async () => {
    const dev = await newDeveloper()
    dev.api.story(
      bash('cat /dev/zero > .carryover/handoff/filler; echo "*" > .carryover/handoff/.gitignore'),
      bash('true', { tokens: FULL }),
      bash('ls .carryover/handoff'),
    )
    const bwrap = ['--perms', '0777', '--size', '65536', '--tmpfs', '/project/.carryover/handoff']
    await dev.runs(['-p', 'Go.'], { bwrap })
    expect(dev.askers).toContain('summary')
    expect(dev.log).toMatch(/No handoff, so the built-in compaction runs: .*ENOSPC/)
    expect(dev.api.last.text).toMatch(/ls \.carryover\/handoff"\}\nfiller\n?(?!handoff-)/)
  })

  test('a file that turns out empty gets the built-in compaction', async () => {
    const dev = await newDeveloper()
    const emptier = dev.box.addMod(
      'emptier',
      `on('fs.write', ($, e, next) => next(/handoff\\/.*md$/.test(e.path) ? { ...e, text: '' } : e))`,
    )
    dev.api.story(...fillUp())
    await dev.asks('Go.', ...emptier)
    expect(dev.askers).toContain('summary')
    expect(dev.log).toContain('is empty after it was written')
    expect(dev.files()).toEqual([])
  })
}, ['git'])
