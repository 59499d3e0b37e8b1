import { symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bash, call, fillUp, handoffIn, inSandbox, newDeveloper, say, sectionOf } from '../../harness/index.ts'

const TASKS = '# Tasks\n\n- [x] 1.2 Done already\n- [ ] 1.3 Añadir the index\n- [ ] 1.4 Later\n'
const read = (path: string) => call('Read', { file_path: `/project/${path}` })

inSandbox('a change in progress', () => {
  test.each(['minispec', 'openspec'])(
    "under %s gets the handoff, replaced each time and without the user's words",
    async (kind) => {
      const dev = await newDeveloper()
      const folder = `${kind}/changes/add-search`
      dev.box.write(`${folder}/tasks.md`, TASKS)
      dev.api.script('fork', say('## Goal\nFirst brief.'), say('## Goal\nSecond brief.'))
      dev.api.story(read(`${folder}/tasks.md`), ...fillUp(), ...fillUp())

      await dev.asks('My private words.')

      const shared = dev.box.read(`${folder}/handoff.md`)
      expect(shared).toContain(`Folder: ${folder}\n- Next open task in its tasks.md: 1.3 Añadir the index`)
      expect(shared).toContain('Second brief.')
      expect(shared).not.toMatch(/First brief|My private words|\/home\/dev|\/project/)
      expect(dev.files('.')).toEqual([])
      for (const file of dev.files()) expect(dev.box.read(file)).toContain('My private words.')
      expect(sectionOf(handoffIn(dev.api.last), 'Change in progress')).toContain('1.3 Añadir the index')
    },
  )

  test('only a change that was touched and has an open task counts, and of several the latest', async () => {
    const dev = await newDeveloper()
    for (const name of ['early', 'late', 'untouched', 'archive/old'])
      dev.box.write(`minispec/changes/${name}/tasks.md`, TASKS)
    dev.box.write('minispec/changes/finished/tasks.md', '- [x] 1.1 All done\n\n```\n- [ ] an example\n```\n')
    const touch = (name: string) => read(`minispec/changes/${name}/tasks.md`)
    dev.api.story(
      touch('early'),
      bash('cat minispec/changes/late/tasks.md'),
      touch('archive/old'),
      touch('finished'),
      ...fillUp(),
    )
    await dev.asks('Go.')
    expect(dev.box.list('minispec').filter((name) => name.endsWith('handoff.md'))).toEqual(['changes/late/handoff.md'])
  })

  test.each([
    ['Tasks.MD', Buffer.from(`\ufeff${TASKS.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['tasks.md', Buffer.from('\ufeff\t* [ ]\t1.3 Añadir the index')],
  ])('a task list saved as people save it (%s) gives the same task', async (name, bytes) => {
    const dev = await newDeveloper()
    dev.box.write(`minispec/changes/x/${name}`, bytes)
    dev.box.write('minispec/changes/x/proposal.md', 'Why')
    dev.api.story(read('minispec/changes/x/proposal.md'), ...fillUp())
    await dev.asks('Go.')
    expect(dev.box.read('minispec/changes/x/handoff.md')).toContain('tasks.md: 1.3 Añadir the index\n')
  })

  test("a handoff.md that somebody wrote stays, and the copy goes to the project's folder", async () => {
    const dev = await newDeveloper()
    dev.box.write('openspec/changes/x/tasks.md', TASKS)
    dev.box.write('openspec/changes/x/handoff.md', '# Handoff notes\n')
    dev.api.story(read('openspec/changes/x/tasks.md'), ...fillUp())
    await dev.asks('Go.')
    expect(dev.box.read('openspec/changes/x/handoff.md')).toBe('# Handoff notes\n')
    expect(dev.files('/project/.carryover')).toHaveLength(1)
  })

  test('storage: private names the change and writes nothing into it', async () => {
    const dev = await newDeveloper({ options: { storage: 'private' } })
    dev.box.write('minispec/changes/x/tasks.md', TASKS)
    dev.api.story(read('minispec/changes/x/tasks.md'), ...fillUp())
    await dev.asks('Go.')
    expect(handoffIn(dev.api.last)).toContain('Folder: minispec/changes/x')
    expect(dev.box.list('minispec/changes/x')).toEqual(['tasks.md'])
  })

  test.each([
    ['handoff.md', 'minispec/changes/x/handoff.md', '/home/dev/out/victim'],
    ['the change folder', 'minispec/changes/y', '/home/dev/out'],
  ])('a symbolic link in the place of %s is not written through', async (_, link, target) => {
    const dev = await newDeveloper()
    for (const path of ['minispec/changes/x/tasks.md', '~/out/tasks.md', '~/out/victim']) dev.box.write(path, TASKS)
    symlinkSync(target, dev.box.path(link))
    dev.api.story(bash(`cat ${link.split('/').slice(0, 3).join('/')}/tasks.md`), ...fillUp())
    await dev.asks('Go.')
    expect(dev.box.list('~/out')).toEqual(['tasks.md', 'victim'])
    expect(dev.box.read('~/out/victim')).toBe(TASKS)
    expect(handoffIn(dev.api.last)).toContain('Go.')
  })
})
