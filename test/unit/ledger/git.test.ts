// Real git in a temporary folder, behind the few calls of the client that the ledger makes.
import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, lstatSync, mkdtempSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { callsIn } from '../../../src/handoff/conversation/exchange.ts'
import { gitFacts, withGit } from '../../../src/plugin/facts/git.ts'
import { called, conversationOf, itemsOf, ledgerOf, textOf } from './scenes.ts'

const SINCE = Date.parse('2021-01-01')
const OLD = "GIT_COMMITTER_DATE='2020-01-01 00:00' git commit -q --allow-empty -m Old"

function newProject(setup: string) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'carryover-git-')))
  onTestFinished(() => rmSync(home, { recursive: true }))
  const root = `${home}/project`
  const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1', GIT_CEILING_DIRECTORIES: home }
  const sh = (script: string, cwd = root) =>
    execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' })
  sh(
    'git config --global user.name Dev; git config --global user.email dev@example.com; git init -q -b work project',
    home,
  )
  sh(setup)
  const $ = {
    plugin: { root: home },
    process: {
      run: async ([program, ...args], init) => {
        const { status, stdout } = spawnSync(program, args, { ...init, env: { ...env, ...init.env }, encoding: 'utf8' })
        return { exitCode: status, stdout }
      },
    },
    fs: {
      stat: async (path) => statSync(path),
      list: async (path) => readdirSync(path).map((name) => ({ name, mtimeMs: lstatSync(join(path, name)).mtimeMs })),
    },
  } as never
  const steps = []
  return {
    home,
    root,
    /** Someone else, at the same working copy. */
    sh,
    runs: (command: string) => steps.push(called('Bash', { command }, sh(command))),
    edits(...names: string[]) {
      for (const name of names) {
        sh(`mkdir -p "$(dirname '${name}')"; echo edit >> '${name}'`)
        steps.push(called('Write', { file_path: join(root, name) }))
      }
    },
    async told(shell = root) {
      const calls = callsIn(conversationOf(steps).exchanges)
      const copies = await gitFacts($, root, [shell], SINCE)
      const ledger = await withGit($, ledgerOf(steps), copies, { root, since: SINCE, calls, ignoreFiles: '\\.lock$' })
      return textOf(ledger, { root })
        .replaceAll(home, '~')
        .replace(/^- [0-9a-f]{7} /gm, '- ')
    },
  }
}

test('each edited file says whether it is deleted, uncommitted or committed', async () => {
  const project = newProject(`echo .env > .gitignore; touch undone removed; git add .; ${OLD}`)
  project.edits('done ü.ts', 'again', 'dropped', 'undone', 'removed', 'scratch', '.env', '[new].ts', 'deps.lock')
  project.runs('git add done* again dropped; git commit -m One; git rm -q dropped; git commit -m Two')
  project.runs('echo more >> again; git checkout -q undone; rm removed scratch')
  expect(itemsOf(await project.told(), /^Edited files$/)).toEqual([
    'done ü.ts (committed)',
    'again (uncommitted)',
    'dropped (deleted)',
    'undone (committed)',
    'removed (deleted)',
    'scratch (deleted)',
    '.env (not in git)',
    '[new].ts (uncommitted)',
  ])
})

test("another conversation's commit and files stand apart, and the run's quiet or amended ones do not", async () => {
  const project = newProject(`touch old; git add .; ${OLD}; echo dirty > old; touch -d 2020-01-01 old`)
  project.runs('git commit -q --allow-empty -m "Fix the parser (#77)"')
  project.sh(
    'touch theirs; git add theirs; git commit -qm Fix; git commit -q --allow-empty -m "Theirs (#99)"; touch draft',
  )
  project.runs('git commit --allow-empty -m Typo && git commit -q --allow-empty --amend -m Mended')
  const told = await project.told()
  expect(itemsOf(told, /^Commits$/)).toEqual(['Fix the parser (#77)', 'Mended'])
  expect(itemsOf(told, /^Other commits.*someone else's/)).toEqual(['Fix', 'Theirs (#99)'])
  expect(itemsOf(told, /^Other changes.*someone else's/)).toEqual(['theirs (committed)', 'draft (uncommitted)'])
  expect(itemsOf(told, /^Issues/)).toEqual(['#77'])
})

test('800 generated files are one line beside the real edits, in one folder or in 400', async () => {
  const project = newProject(`mkdir src; touch src/by-sed.ts; git add .; ${OLD}`)
  project.edits('src/by-tool.ts')
  project.runs('echo x > src/by-sed.ts; cd src; touch $(seq -f %g.ts 800); mkdir -p $(seq -f gen/%g 400)')
  project.runs('cd src; touch $(seq -f gen/%g/a.json 400) $(seq -f gen/%g/b.json 400)')
  const told = await project.told()
  expect(itemsOf(told, /^Edited/)).toEqual(['src/by-tool.ts (uncommitted)'])
  expect(itemsOf(told, /^Other changes/)).toEqual([
    'src/**/*.ts (800 files, uncommitted)',
    'src/gen/**/*.json (800 files, uncommitted)',
    'src/by-sed.ts (uncommitted)',
  ])
})

test.each([
  ['is in', '/.trees/f'],
  ['has left', ''],
])('a working copy that the shell %s is told apart from the project', async (_, shell) => {
  const project = newProject(`${OLD}; git worktree add -q .trees/f -b feature`)
  project.edits('a.ts', '.trees/f/a.ts', '../plan.md')
  project.runs('git commit --allow-empty -m Here; cd .trees/f; git add a.ts; git commit -m There')
  const told = await project.told(project.root + shell)
  expect(itemsOf(told, /^Edited files, in ~\/project$/)).toEqual(['a.ts (uncommitted)'])
  expect(itemsOf(told, /^Edited files, in .*\/f$/)).toEqual(['.trees/f/a.ts (committed)'])
  expect(itemsOf(told, /^Edited files$/)).toEqual(['~/plan.md'])
  expect(itemsOf(told, /^Commits, in ~\/project$/)).toEqual(['Here'])
  expect(itemsOf(told, /^Commits, in .*\/f$/)).toEqual(['There'])
  expect(told).toMatch(/~\/project, on branch work\n.*~\/project\/.trees\/f, on branch feature/)
})

const SPY = 'printf \'#!/bin/sh\\ntouch "$HOME/ran"\\nexit 1\\n\' > ~/spy; chmod +x ~/spy'
const FILTERED = (name: string) => `echo '* filter=${name}' > .gitattributes; touch -d 2020-01-01 a`
const SIGNED =
  "git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN PGP SIGNATURE-----\\n x' | git hash-object -wt commit --stdin"

test.each([
  ['a clean filter', `git config filter.x.clean ~/spy; git config filter.x.required true; ${FILTERED('x')}`],
  [
    'a process filter from an included file',
    `git config -f .git/more filter.X.y.process ~/spy; git config include.path more; ${FILTERED('X.y')}`,
  ],
  ['a filter with an awkward name', `git config filter.a=b.clean ~/spy; ${FILTERED('a=b')}`],
  ['a file system monitor', 'git config core.fsmonitor ~/spy'],
  ['a hook', 'cp ~/spy .git/hooks/post-index-change; touch -d 2020-01-01 a'],
  [
    'a signature program',
    `git update-ref -m 'commit: Signed' HEAD $(${SIGNED}); git config log.showSignature true; git config gpg.program ~/spy`,
  ],
  [
    'a diff driver',
    "echo '* diff=x' > .gitattributes; git config diff.x.textconv ~/spy; git config diff.external ~/spy",
  ],
  [
    "a submodule's filter",
    `git init -q s; (cd s; echo 1 > a; git add a; ${OLD}); git add s; cd s; git config filter.x.clean ~/spy; ${FILTERED('x')}`,
  ],
  [
    "a partial clone's fetch",
    'rm .git/objects/$(git rev-parse HEAD^{tree} | sed "s|..|&/|"); git config remote.origin.promisor true; git config remote.origin.url ~/none; git config remote.origin.uploadpack ~/spy',
  ],
])('git does not run %s', async (_, arm) => {
  const project = newProject(`${SPY}; echo 1 > a; echo b > .git/info/exclude; git add a; git commit -qm One; ${arm}`)
  project.edits('b')
  await project.told()
  expect(existsSync(`${project.home}/ran`)).toBe(false)
  project.sh('git status || true; git log -g -p || true')
  expect(existsSync(`${project.home}/ran`), 'plain git does run it').toBe(true)
})

test('a repository with a required filter still gives its states', async () => {
  const project = newProject(
    `git config filter.x.clean false; git config filter.x.required true; echo 1 > a; git add a; ${OLD}; ${FILTERED('x')}`,
  )
  project.edits('b')
  expect(itemsOf(await project.told(), /^Edited/)).toEqual(['b (uncommitted)'])
})
