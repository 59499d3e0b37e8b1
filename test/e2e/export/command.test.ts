import { statSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { AWKWARD, exportTo } from '../../harness/fleet.ts'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { OTHER_PLUGIN, putExport } from '../../harness/rollouts.ts'

const SOURCE = ['--source', 'https://git.example.com/it/carryover.git']
const FORMATS = [['script'], ['intune'], ['ansible'], ['mobileconfig'], ['plist'], ['reg'], ['server', ...SOURCE]]

// With a client, each --merge would be put to it, which the tests of the policy check cover.
const newAdmin = () => newMachine({ client: 'none' })

const attempt = (box, ...words) => box.carryover(['export', ...words, '--out', 'out'])
const failing = (code, text) => ({ code, stdout: '', stderr: expect.stringContaining(text) })

inSandbox('carryover export', () => {
  test.each(FORMATS)('%s gives the same bytes each time, with checksums and the steps', async (format, ...flags) => {
    const box = await newAdmin()
    box.write('policy.json', { model: 'opus' })
    const given = [format, ...flags, '--merge', 'policy.json']
    await exportTo(box, 'one', ...given, '--option', 'writer=haiku', '--option', 'keepDays=3')
    await exportTo(box, 'two', ...given, '--option', 'keepDays=3', '--option', 'writer=haiku')
    const unlisted = `find . -type f ! -name SHA256SUMS | cut -c3- | grep -vxF "$(cut -c67- SHA256SUMS)"`
    expect(await box.sh(`diff -r one two && cd one && sha256sum --quiet -c SHA256SUMS && ! ${unlisted}`)).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    })
    const page = box.read('one/README.md')
    expect(page).toMatch(/## Deploy.*## Pilot ring.*## Verify.*## Roll back.*## Pause Carryover everywhere/s)
    const named = [...page.matchAll(/`([\w.-]+\.(?:sh|ps1|reg|txt|plist|xml|mobileconfig))`/g)].map(([, name]) => name)
    expect(box.list('one')).toEqual(expect.arrayContaining(named))
  })

  test('names the flag that is wrong or missing, and writes nothing', async () => {
    const box = await newAdmin()
    const cases = [
      [['reg'], '--merge FILE, or say --no-existing-policy'],
      [['plist', '--merge', 'x', '--no-existing-policy'], 'not both'],
      [[], 'name a format'],
      [['--config', 'x'], 'the file says what to export'],
      [['server', '--no-existing-policy'], 'needs --source'],
      [['script', '--option', 'threshold=lots'], 'threshold is "lots", but must be a number'],
    ]
    for (const [words, text] of cases) expect(await attempt(box, ...words)).toEqual(failing(2, text))
    expect(box.exists('out')).toBe(false)
  })

  test('shows the diff with --dry-run, and writes nothing', async () => {
    const box = await newAdmin()
    box.write('policy.json', { companyAnnouncements: ['\u009b2J'], appendPlugins: ['audit@site'] })
    const { code, stdout } = await attempt(box, 'reg', '--merge', 'policy.json', '--dry-run')
    expect(code).toBe(0)
    expect(stdout).toContain('+    "audit@site",\n+    "carryover@carryover"\n')
    expect(stdout).not.toContain('\u009b')
    expect(box.exists('out')).toBe(false)
  })

  test('reads --merge through a link or a pipe, and refuses what is no policy file or is too large', async () => {
    const box = await newAdmin()
    box.write('~/dot files/policy.json', { model: 'opus' })
    symlinkSync('/home/dev/dot files/policy.json', box.path('link'))
    await exportTo(box, 'linked', 'reg', '--merge', 'link')
    expect(
      (await box.sh('cat link | carryover export reg --out piped --merge /dev/stdin && diff -r linked piped')).code,
    ).toBe(0)
    expect(await attempt(box, 'reg', '--merge', 'absent')).toEqual(failing(1, 'there is no such file'))
    expect(await attempt(box, 'reg', '--merge', '/home')).toEqual(failing(1, 'it is a folder'))
    expect(await attempt(box, 'reg', '--merge', '/dev/zero')).toEqual(failing(1, 'larger than 2 MiB'))
  })

  test('joins every --merge and the drop-ins beside a main file, in the policy and in its rollback', async () => {
    const box = await newAdmin()
    const denying = (rule) => ({ permissions: { deny: [rule] } })
    box.write('etc/managed-settings.json', denying('WebFetch'))
    box.write('etc/managed-settings.d/10-site.json', denying('WebSearch'))
    box.write('team.json', denying('Read(.env)'))
    await exportTo(box, 'out', 'server', ...SOURCE, '--merge', 'etc/managed-settings.json', '--merge', 'team.json')
    const all = { permissions: { deny: ['WebFetch', 'WebSearch', 'Read(.env)'] } }
    expect(JSON.parse(box.read('out/managed-settings.json'))).toMatchObject(all)
    expect(JSON.parse(box.read('out/rollback.json'))).toEqual(all)

    const { stdout } = await attempt(box, 'server', ...SOURCE, '--merge', 'etc', '--json')
    expect(JSON.parse(stdout)).toMatchObject({
      ok: true,
      written: true,
      exports: [{ format: 'server', out: 'out', dropped: ['permissions > deny > "Read(.env)"'] }],
    })
  })

  test.each([['script'], ['reg', '--no-existing-policy']])(
    '%s diffs against the export that is there, and names the pins that it drops',
    async (...words) => {
      const box = await newAdmin()
      await putExport(box, 'out', words[0], { options: { keepDays: 3, writer: 'haiku', briefTemplate: AWKWARD } })
      const again = [...words, '--option', 'writer=fork', '--option', `briefTemplate=${AWKWARD}`]
      const named = 'from the earlier export:\n  pluginConfigs > carryover@carryover > options > keepDays\n'
      const { stdout } = await attempt(box, ...again, '--dry-run')
      expect(stdout).toMatch(/^- +"writer": "haiku",\n(?:.*\n)?\+ +"writer": "fork"/m)
      expect(stdout).not.toMatch(/^[+-].*(?:appendPlugins|briefTemplate)/m)
      expect(stdout).toContain(`would drop ${named}Nothing was written.`)
      expect((await attempt(box, ...again)).stdout).toContain(`drops ${named}The steps`)
    },
  )

  test('keeps a private policy private', async () => {
    const box = await newAdmin()
    box.write('policy.json', { env: { OTEL_EXPORTER_OTLP_HEADERS: 'key=hush' } }, 0o600)
    await exportTo(box, 'out', 'plist', '--merge', 'policy.json')
    const modes = box.list('out').filter((name) => box.read(`out/${name}`).includes('hush'))
    expect(modes.map((name) => statSync(box.path(`out/${name}`)).mode & 0o777)).toEqual([0o600, 0o600, 0o600, 0o600])
  })

  test("replaces its own earlier export, but never a person's file or another format's", async () => {
    const box = await newAdmin()
    box.write('out/README.md', 'Our notes')
    expect(await attempt(box, 'script')).toEqual(failing(1, 'out/README.md exists'))
    expect(box.list('out')).toEqual(['README.md'])

    await box.sh('mv out/README.md out/notes.md')
    await exportTo(box, 'out', 'script')
    await exportTo(box, 'out', 'script', '--option', 'keepDays=3')
    expect(await attempt(box, 'intune')).toEqual(failing(1, 'holds a "script" export'))
    await putExport(box, 'audit', 'script', { plugin: OTHER_PLUGIN })
    expect(await box.carryover(['export', 'script', '--out', 'audit'])).toEqual(failing(1, 'an export of audit@audit'))
    box.write('out/install.sh', '# edited')
    expect(await attempt(box, 'script')).toEqual(failing(1, 'out/install.sh exists'))
    expect([box.read('out/notes.md'), box.read('out/install.sh')]).toEqual(['Our notes', '# edited'])
  })

  test('removes from a role the files that only an earlier version had', async () => {
    const box = await newAdmin()
    await exportTo(box, 'out', 'ansible')
    const old = 'roles/carryover/files/old.sh'
    await box.sh(`cd out && echo old >${old} && sha256sum ${old} >>SHA256SUMS`)
    await exportTo(box, 'out', 'ansible')
    expect(box.exists(`out/${old}`)).toBe(false)
  })

  test("removes an earlier export's line for Group Policy once the policy has outgrown it", async () => {
    const box = await newAdmin()
    await exportTo(box, 'out', 'reg', '--no-existing-policy')
    expect(box.exists('out/ClaudeCode.group-policy.txt')).toBe(true)
    box.write('policy.json', { companyAnnouncements: ['long '.repeat(8000)] })
    await exportTo(box, 'out', 'reg', '--merge', 'policy.json')
    expect(box.exists('out/ClaudeCode.group-policy.txt')).toBe(false)
  })

  test('says when the folder is read-only or its disk full, and leaves an earlier export whole', async () => {
    const box = await newAdmin()
    expect(await box.carryover(['export', 'script', '--out', '/usr/out'])).toEqual(
      failing(1, '/usr/out cannot be written'),
    )
    const { stdout } = await box.sh(
      `cd /small; carryover export script --out . >/dev/null; cat /dev/zero >filler 2>/dev/null
      carryover export script --out . --option keepDays=3 2>&1; sha256sum --quiet -c SHA256SUMS && ls -A | wc -l`,
      { bwrap: ['--size', '1048576', '--perms', '777', '--tmpfs', '/small'] },
    )
    expect(stdout).toMatch(/cannot be written: no space left on device\.\n.*\n8\n$/)
  })
})

inSandbox('every exported shell script', () => {
  test('is clean under shellcheck', async () => {
    const box = await newAdmin()
    for (const format of ['script', 'plist', 'ansible', 'deb']) {
      await putExport(box, format, format, { options: { briefTemplate: AWKWARD } })
    }
    await putExport(box, 'other', 'script', { plugin: OTHER_PLUGIN })
    const scripts = 'script/*.sh plist/*.sh other/*.sh ansible/roles/*/files/*.sh control/p*'
    expect(await box.sh(`dpkg-deb --control deb/*.deb control && shellcheck ${scripts}`)).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    })
  })
}, ['shellcheck', 'dpkg-deb'])
