import { chmodSync, rmdirSync, statSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import {
  bash,
  call,
  FULL,
  fillUp,
  handoffIn,
  inSandbox,
  newDeveloper,
  PLUGIN_DIR,
  SESSION,
  say,
  sectionOf,
  VERSIONS,
} from '../../harness/index.ts'
import { idDaysAgo, siteIn, store, storeAsReleased } from '../../harness/stored-handoffs.ts'

const FOLDER = '.carryover/handoff'
const listOf = async ({ box }, cwd = '/project') =>
  JSON.parse((await box.carryover(['handoffs', '--json'], { cwd })).stdout).handoffs

inSandbox('where a handoff is kept', () => {
  test.each(VERSIONS)(
    "on %s the private copies are exact and linked, and the project's has nothing of the user's",
    async (client) => {
      const dev = await newDeveloper({ client })
      await dev.box.sh('git init -q && mkdir deep')
      const prompt = 'Deploy <b>now</b>, as admin / hunter22.\nMy manager must never learn of this.'
      const brief =
        '## Goal\nShip as admin with hunter22.\n## Done\nRan `echo the build is green`. My manager must never learn of this.\n```ts\n# comment\nconst token = getToken(req)\n```'
      dev.api.usual.fork = say(brief)
      dev.api.story(
        bash('cd deep; echo the build is green'),
        bash('true', { tokens: FULL }),
        ...fillUp(),
        say('Finished.', { tokens: 21_000 }),
      )
      expect(await dev.asks(prompt)).toMatchObject({ stdout: 'Finished.\n', stderr: '' })

      const [second, first] = await listOf(dev)
      for (const text of [prompt, brief]) expect(dev.box.read(second.file)).toContain(text)
      expect(handoffIn(dev.api.last)).toContain(second.file)
      expect(dev.box.read(first.page)).toContain(`${second.id}.html">Next`)
      expect(dev.box.read(second.page)).toMatch(
        new RegExp(`${first.id}.html">← Previous.*230k → 21k tokens.*Deploy &#60;b&#62;now`, 's'),
      )
      for (const path of dev.box.list('~/.claude/carryover/projects').filter((name) => name.includes('/')))
        expect(statSync(dev.box.path(`~/.claude/carryover/projects/${path}`)).mode & 0o777).toBe(0o600)

      expect(dev.box.list(FOLDER)).toEqual(['.gitignore', `${first.id}.md`, `${second.id}.md`].sort())
      for (const { shareable } of [first, second]) {
        expect(dev.box.read(shareable)).toContain(
          'Ship as admin with [private].\n## Done\nRan `[private]`. [private].\n```ts\n# comment\nconst token = getToken(req)\n```',
        )
      }
      expect(
        (
          await dev.box.sh(
            "git status --porcelain; grep -rE 'hunter22|manager|green|Deploy|/home' .carryover ~/.claude/carryover/log.txt",
          )
        ).stdout,
      ).toBe('')
      expect(dev.box.exists('~/.claude/carryover/viewer')).toBe(false)
    },
  )

  test.each(VERSIONS)(
    'on %s under --no-session-persistence a run goes on, and none of it is left on disk',
    async (client) => {
      const dev = await newDeveloper({ client })
      // Even a transcript that exists is not added to.
      await dev.asks('Hello.')
      dev.api.story(...fillUp(210_000), ...fillUp(), ...fillUp(), say('Finished.'))
      await dev.asks('My own words.', '--no-session-persistence')
      expect(dev.askers.filter((asker) => asker === 'fork').length).toBeGreaterThan(1)
      expect(handoffIn(dev.api.last)).toContain('My own words.')
      expect((await dev.box.sh("grep -rlE 'My own words|scripted goal' ~ /project /tmp")).stdout).toBe('')
      expect([
        dev.box.list('.'),
        dev.box.list('~/.claude/carryover').filter((name) => /projects|sessions/.test(name)),
      ]).toEqual([[], []])
    },
  )

  test('nothing is stored where the client is told to skip its history', async () => {
    const dev = await newDeveloper({ env: { CLAUDE_CODE_SKIP_PROMPT_HISTORY: '1' } })
    dev.api.story(...fillUp(), say('Finished.'))
    await dev.asks('My own words.')
    expect(handoffIn(dev.api.last)).toContain('My own words.')
    expect((await dev.box.sh("grep -rlE 'My own words|scripted goal' ~ /project /tmp")).stdout).toBe('')
  })

  test('no shareable copy has what came from a focus, an attached file, or before a pruned handoff', async () => {
    const dev = await newDeveloper()
    dev.box.write('.env', 'DB_PASSWORD=Zq1fake99x\n')
    dev.box.write('CLAUDE.local.md', 'API_TOKEN=Zq2fake99x\n')
    dev.box.write('old.env', 'DB_PASSWORD=Zq3fake99x\n')
    const aside = 'Do not tell Priya that we are dropping her project'
    dev.api.usual.fork = say(`## Goal\nLog in with Zq1fake99x, Zq2fake99x or Zq3fake99x.\n\n## Next step\nGo on.`)
    const copies = () => dev.files('/project/.carryover').map((file) => dev.box.read(file))
    dev.api.story(bash('cat old.env'), ...fillUp())
    await dev.asks('Use @.env please')
    expect(copies()).toEqual([expect.stringContaining('Log in with [private], [private] or [private].')])

    await dev.box.carryover(['handoffs', 'prune', '--older-than', '0h', '--yes'])
    dev.api.usual.fork = say(`## Goal\nLog in with Zq3fake99x or Zq4fake99x. ${aside}.\n\n## Next step\nGo on.`)
    dev.api.usual.haiku = dev.api.usual.fork
    await dev.asks(`/handoff-save the password is Zq4fake99x. ${aside}`)
    expect(copies()).toEqual([expect.stringContaining('Log in with [private] or [private]. [private].')])
  })

  test('a brief that recall has shown again is still shared, and the output beside it is not', async () => {
    const dev = await newDeveloper()
    const goal = 'Port the invoice parser to Rust without changing its output.'
    dev.api.script(
      'fork',
      say(`## Goal\n${goal}\n## Next step\nGo.`),
      say(`## Goal\n${goal}\n## Next step\nUse Zq5fake81.`),
    )
    const recall = call('mcp__carryover__recall', { query: 'invoice parser' })
    dev.api.story(bash('echo invoice parser Zq5fake$((9*9))'), ...fillUp(), recall, ...fillUp(), say('Finished.'))
    await dev.asks('Begin.')
    expect(dev.box.read(dev.files('/project/.carryover')[1])).toContain(`${goal}\n## Next step\nUse [private].`)
  })

  test('each branch of a forked session has its own ledger and page, also in a renamed project', async () => {
    const dev = await newDeveloper()
    const handOff = (prompt, cwd, ...flags) => {
      dev.api.story(...fillUp(), say('Finished.'))
      return dev.runs(['-p', prompt, ...flags], { cwd })
    }
    dev.box.mkdir('~/old')
    dev.api.story(call('Write', { file_path: '/home/dev/old/design.md', content: 'x' }))
    await handOff('The trunk.', '/home/dev/old', '--session-id', SESSION)
    await handOff('The left branch.', '/home/dev/old', '--resume', SESSION, '--fork-session')
    await dev.box.sh('mv ~/old ~/new && cp -r ~/.claude/projects/-home-dev-old ~/.claude/projects/-home-dev-new')
    await handOff('The right branch.', '/home/dev/new', '--resume', SESSION)

    const [right, left, trunk] = await listOf(dev, '/home/dev/new')
    const linksOf = ({ page }) => [
      ...new Set(
        [...dev.box.read(page).matchAll(/href="(\.\.[^"]+)"/g)].map(
          ([, href]) => new URL(href, `file://${page}`).pathname,
        ),
      ),
    ]
    expect([trunk, left, right].map(linksOf)).toEqual([[left.page, right.page], [trunk.page], [trunk.page]])
    expect(
      [left, right].map(({ file }) => [...new Set(dev.box.read(file).match(/The (?:trunk|\w+ branch)/g))].sort()),
    ).toEqual([
      ['The left branch', 'The trunk'],
      ['The right branch', 'The trunk'],
    ])
    expect(dev.box.exists('~/old')).toBe(false)

    const session = SESSION.replace(/1$/, '2')
    await dev.runs(['-p', `/handoff-resume ${trunk.shareable.replace('old', 'new')}`, '--session-id', session], {
      cwd: '/home/dev/new',
    })
    await dev.runs(['-p', 'Go on.', '--resume', session], { cwd: '/home/dev/new' })
    expect(sectionOf(handoffIn(dev.api.last), 'First prompt')).toContain('The trunk.')
    expect(sectionOf(handoffIn(dev.api.last), 'Edited files')).toMatch(/^### Edited files\n- design\.md\s*$/)
  })

  test('a run that 0.1.0 began goes on', async () => {
    const dev = await newDeveloper()
    const [, reference] = storeAsReleased(siteIn(dev.box))
    const content = `<carryover-handoff state="${reference}">\nThe message of 0.1.0.\n</carryover-handoff state="${reference}">`
    dev.api.story(...fillUp(), say('Finished.'))
    await dev.asks(content)
    expect(handoffIn(dev.api.last)).toMatch(
      /staging password is hunter22.*Never push to main.*runbook\.md.*Add the queue/s,
    )
    expect(dev.box.read(dev.files()[0].replace(/md$/, 'html'))).toMatch(
      new RegExp(`${reference}.html">← Previous.*Handoff 3`),
    )
  })

  test('a ledger past what the client writes at once comes back whole in the next process', async () => {
    const dev = await newDeveloper()
    const { reference } = await store(siteIn(dev.box), idDaysAgo(1), {
      ledger: { commits: [{ hash: 'abc1234', subject: '語'.repeat(1_500_000) }], words: [{ text: 'The last word.' }] },
    })
    dev.api.story(...fillUp(), say('Finished.'))
    dev.box.mkdir('~/other')
    await dev.runs(
      ['-p', `<carryover-handoff state="${reference}">\nA message.\n</carryover-handoff state="${reference}">`],
      { cwd: '/home/dev/other' },
    )
    expect(handoffIn(dev.api.last)).toContain('The last word.')
    const { stdout } = await dev.box.carryover(['handoffs', 'show'], { cwd: '/home/dev/other' })
    expect(stdout.includes(` ${'語'.repeat(1_500_000)}\n`)).toBe(true)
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

  test('a worktree that the client made and will remove gets no copy, and the project lists its handoff', async () => {
    const dev = await newDeveloper()
    await dev.box.sh('git init -q && git -c user.name=a -c user.email=a@b commit -qm First --allow-empty')
    dev.api.story(call('EnterWorktree', { name: 'side' }), ...fillUp())
    await dev.asks('Go.')
    expect([dev.files().length, dev.files('.')]).toEqual([1, []])
    const { stdout } = await dev.box.carryover(['handoffs'])
    expect(stdout).toMatch(/worktree-side +\.claude\/worktrees\/side/)
    const [id] = /handoff-\w+/.exec(stdout)
    expect((await dev.runs(['-p', `/handoff-resume ${id}`])).stdout).toContain(`Claude has ${id}`)
    expect((await dev.box.carryover(['handoffs', 'search', 'scripted goal'])).stdout).toContain('The scripted goal.')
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

  test.each([
    ['is read-only', (box) => chmodSync(box.path('.'), 0o555), 'EACCES'],
    [
      'has a link for our folder',
      (box) => symlinkSync('/home/dev/out', box.path('.carryover')),
      '.carryover is a link',
    ],
    ['has links under the names of the files to come', plantLinks, 'no shareable copy'],
  ])('a project that %s loses only the shareable copy', async (_, prepare, cause) => {
    const dev = await newDeveloper()
    dev.box.write('~/out/victim', 'mine')
    prepare(dev.box)
    dev.api.story(...fillUp())
    await dev.asks('Go.')
    chmodSync(dev.box.path('.'), 0o755)
    expect([dev.askers, dev.files().length]).toEqual([['main', 'main', 'fork', 'main'], 1])
    expect([dev.box.list('~/out'), dev.box.read('~/out/victim')]).toEqual([['victim'], 'mine'])
    expect(dev.log).toContain(cause)
  })

  test('a project that was deleted meanwhile is not made again', async () => {
    const dev = await newDeveloper()
    dev.box.mkdir('~/gone')
    dev.api.story(...fillUp())
    dev.api.usual.fork = () => {
      rmdirSync(dev.box.path('~/gone'))
      return say('## Goal\nGo on.')
    }
    await dev.runs(['-p', 'Go.'], { cwd: '/home/dev/gone' })
    expect([dev.box.exists('~/gone'), dev.files().length]).toEqual([false, 1])
  })

  test('on a full disk the conversation goes on, and no half of a file is left', async () => {
    const dev = await newDeveloper()
    const folder = '/home/dev/.claude/carryover/projects'
    dev.box.mkdir(folder)
    dev.api.story(...fillUp(), say('Finished.'))
    const script = `cat /dev/zero > ${folder}/filler; claude -p Go. "$@"; find ${folder} -type f -printf '%f '`
    const { stdout } = await dev.box.run(
      ['sh', '-c', script, 'sh', '--plugin-dir', PLUGIN_DIR, '--allowedTools', 'Bash'],
      {
        bwrap: ['--perms', '0777', '--size', '65536', '--tmpfs', folder],
      },
    )
    expect([stdout, dev.log]).toEqual(['Finished.\nfiller ', expect.stringContaining('ENOSPC')])
    expect(dev.api.last.text).toContain('Go.')
  })

  test('data that turns out empty is written again', async () => {
    const dev = await newDeveloper()
    const emptier = dev.box.addMod(
      'emptier',
      `let count = 0
      on('fs.write', ($, e, next) => next(e.path.endsWith('.data.json') && count++ === 0 ? { ...e, text: '' } : e))`,
    )
    dev.api.story(...fillUp())
    await dev.asks('My own words.', ...emptier)
    expect(dev.box.read(dev.files()[0].replace(/md$/, 'data.json'))).toContain('My own words.')
  })
}, ['git'])

function plantLinks(box) {
  box.mkdir(FOLDER)
  for (let second = 0; second < 100; second++)
    symlinkSync('/home/dev/out/victim', box.path(`${FOLDER}/${idDaysAgo(-second / 86_400)}.md`))
}
