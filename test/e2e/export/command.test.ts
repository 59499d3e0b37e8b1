import { statSync, symlinkSync } from 'node:fs'
import { expect, test } from 'vitest'
import { AWKWARD, exportTo } from '../../harness/fleet.ts'
import { inSandbox, newMachine } from '../../harness/index.ts'

const SOURCE = ['--source', 'https://git.example.com/it/carryover.git']
const FORMATS = [['script'], ['intune'], ['ansible'], ['mobileconfig'], ['plist'], ['reg'], ['server', ...SOURCE]]

const attempt = (box, ...words) => box.carryover(['export', ...words, '--out', 'out'])
const failing = (code, text) => ({ code, stdout: '', stderr: expect.stringContaining(text) })

inSandbox('carryover export', () => {
  test.each(FORMATS)('%s gives the same bytes each time, with checksums and the steps', async (format, ...flags) => {
    const box = await newMachine()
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
    expect(page).toMatch(/## Deploy.*## Verify.*## Roll back/s)
    const named = [...page.matchAll(/`([\w.-]+\.(?:sh|ps1|reg|txt|plist|xml|mobileconfig))`/g)].map(([, name]) => name)
    expect(box.list('one')).toEqual(expect.arrayContaining(named))
  })

  test('names the flag that is wrong or missing, and writes nothing', async () => {
    const box = await newMachine()
    const cases = [
      [['reg'], '--merge FILE, or say --no-existing-policy'],
      [['plist', '--merge', 'x', '--no-existing-policy'], 'not both'],
      [['server', '--no-existing-policy'], 'needs --source'],
      [['script', '--option', 'threshold=lots'], 'threshold is "lots", but must be a number'],
    ]
    for (const [words, text] of cases) expect(await attempt(box, ...words)).toEqual(failing(2, text))
    expect(box.exists('out')).toBe(false)
  })

  test('shows the diff with --dry-run, and writes nothing', async () => {
    const box = await newMachine()
    box.write('policy.json', { companyAnnouncements: ['\u009b2J'], appendPlugins: ['audit@site'] })
    const { code, stdout } = await attempt(box, 'reg', '--merge', 'policy.json', '--dry-run')
    expect(code).toBe(0)
    expect(stdout).toContain('+    "audit@site",\n+    "carryover@carryover"\n')
    expect(stdout).not.toContain('\u009b')
    expect(box.exists('out')).toBe(false)
  })

  test('reads --merge through a link or a pipe, and refuses what is no policy file or is too large', async () => {
    const box = await newMachine()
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

  test('keeps a private policy private', async () => {
    const box = await newMachine()
    box.write('policy.json', { env: { OTEL_EXPORTER_OTLP_HEADERS: 'key=hush' } }, 0o600)
    await exportTo(box, 'out', 'plist', '--merge', 'policy.json')
    const modes = box.list('out').filter((name) => box.read(`out/${name}`).includes('hush'))
    expect(modes.map((name) => statSync(box.path(`out/${name}`)).mode & 0o777)).toEqual([0o600, 0o600, 0o600, 0o600])
  })

  test("replaces its own earlier export, but never a person's file or another format's", async () => {
    const box = await newMachine()
    box.write('out/README.md', 'Our notes')
    expect(await attempt(box, 'script')).toEqual(failing(1, 'out/README.md exists'))
    expect(box.list('out')).toEqual(['README.md'])

    await box.sh('mv out/README.md out/notes.md')
    await exportTo(box, 'out', 'script')
    await exportTo(box, 'out', 'script', '--option', 'keepDays=3')
    expect(await attempt(box, 'intune')).toEqual(failing(1, 'holds a "script" export'))
    box.write('out/install.sh', '# edited')
    expect(await attempt(box, 'script')).toEqual(failing(1, 'out/install.sh exists'))
    expect([box.read('out/notes.md'), box.read('out/install.sh')]).toEqual(['Our notes', '# edited'])
  })

  test('removes from a role the files that only an earlier version had', async () => {
    const box = await newMachine()
    await exportTo(box, 'out', 'ansible')
    const old = 'roles/carryover/files/plugin/old.js'
    await box.sh(`cd out && echo old >${old} && sha256sum ${old} >>SHA256SUMS`)
    await exportTo(box, 'out', 'ansible')
    expect(box.exists(`out/${old}`)).toBe(false)
  })

  test("removes an earlier export's line for Group Policy once the policy has outgrown it", async () => {
    const box = await newMachine()
    await exportTo(box, 'out', 'reg', '--no-existing-policy')
    expect(box.exists('out/ClaudeCode.group-policy.txt')).toBe(true)
    box.write('policy.json', { companyAnnouncements: ['long '.repeat(8000)] })
    await exportTo(box, 'out', 'reg', '--merge', 'policy.json')
    expect(box.exists('out/ClaudeCode.group-policy.txt')).toBe(false)
  })

  test('says when the folder is read-only or its disk full, and leaves an earlier export whole', async () => {
    const box = await newMachine()
    expect(await box.carryover(['export', 'script', '--out', '/usr/out'])).toEqual(
      failing(1, '/usr/out cannot be written'),
    )
    const { stdout } = await box.sh(
      `cd /small; carryover export script --out . >/dev/null; cat /dev/zero >filler 2>/dev/null
      carryover export script --out . --option keepDays=3 2>&1; sha256sum --quiet -c SHA256SUMS && ls -A | wc -l`,
      { bwrap: ['--size', '1048576', '--perms', '777', '--tmpfs', '/small'] },
    )
    expect(stdout).toMatch(/cannot be written: no space left on device\.\n.*\n7\n$/)
  })
})

inSandbox('every exported shell script', () => {
  test('is clean under shellcheck', async () => {
    const box = await newMachine()
    for (const format of ['script', 'plist', 'ansible', 'deb']) {
      await exportTo(box, format, format, '--no-existing-policy', '--option', `briefTemplate=${AWKWARD}`)
    }
    const scripts = 'script/*.sh plist/*.sh ansible/roles/*/files/inspect.sh control/p*'
    expect(await box.sh(`dpkg-deb --control deb/*.deb control && shellcheck ${scripts}`)).toEqual({
      code: 0,
      stdout: '',
      stderr: '',
    })
  })
}, ['shellcheck', 'dpkg-deb'])
