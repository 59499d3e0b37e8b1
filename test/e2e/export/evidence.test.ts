import { expect, test } from 'vitest'
import { VERSION } from '../../../src/product/identity.ts'
import { parseStatus, STATUS_FILE, statusText } from '../../../src/store/status.ts'
import { MANUAL, TELEMETRY, withCollector } from '../../harness/collector.ts'
import { asRoot, exportTo, FOLDER, PLUGIN } from '../../harness/fleet.ts'
import { FULL, fail, fillUp, inSandbox, newMachine, say, VERSIONS } from '../../harness/index.ts'
import { serverPolicy } from '../../harness/organization.ts'
import { directory, ID, installManaged, withOptions } from '../../harness/policies.ts'
import { expectEachVerdict } from '../../harness/verdicts.ts'

const statusOf = (box) => parseStatus(box.read(`~/.claude/${STATUS_FILE}`))
const spelled = (version) => version.replaceAll('.', '_')

inSandbox("the plugin's evidence", () => {
  test.each(VERSIONS)(
    "tells the status file and the collector of a start on %s, but not of doctor's",
    async (client) => {
      const box = await newMachine({ client })
      installManaged(box, { env: TELEMETRY })
      const { claude, events } = withCollector(box)
      await claude(['-p', '/cost'], { env: { CARRYOVER_PROBE: '1' } })
      expect([box.exists(`~/.claude/${STATUS_FILE}`), events()]).toEqual([false, []])

      await claude(['-p', '/cost'])
      const found = { install: 'managed', hook: 'yes', state: 'on' }
      expect(statusOf(box)).toMatchObject({ version: VERSION, client, ...found, starts: '1' })
      expect(events()).toMatchObject([
        {
          plugin_event_name: 'carryover_start',
          'plugin_attr.version': spelled(VERSION),
          'plugin_attr.client_version': spelled(client),
          ...Object.fromEntries(Object.entries(found).map(([name, value]) => [`plugin_attr.${name}`, value])),
        },
      ])
    },
  )
})

/** Prints the rows of each query, over a table of the events in standard input. */
const SQLITE = `
import json, sqlite3, sys
events = json.load(sys.stdin)
keys = sorted({key for event in events for key in event})
db = sqlite3.connect(':memory:')
db.execute('CREATE TABLE events (%s)' % ','.join(key.replace('.', '_') for key in keys))
db.executemany('INSERT INTO events VALUES (%s)' % ','.join('?' * len(keys)), [[e.get(k) for k in keys] for e in events])
print(json.dumps([db.execute(query).fetchall() for query in sys.argv[1].split(';')[:-1]]))
`

inSandbox('a handoff and a fallback', () => {
  test.each(VERSIONS)(
    "reach the collector on %s as numbers and fixed words, which the manual's queries read",
    async (client) => {
      const box = await newMachine({ client })
      installManaged(box, { env: TELEMETRY, ...withOptions({ writeAhead: false }) })
      const { claude, events } = withCollector(box)
      const longTask = () => {
        box.api.story(...fillUp(), say('Finished.'))
        return claude(['-p', 'Port the secret parser.', '--allowedTools', 'Bash'])
      }
      await longTask()
      box.api.usual.fork = box.api.usual.haiku = fail(400)
      await longTask()

      const ours = (event) =>
        Object.fromEntries(
          Object.entries(event).flatMap(([key, value]) =>
            key.startsWith('plugin_attr.') ? [[key.slice(12), value]] : [],
          ),
        )
      const named = (name) =>
        events()
          .filter((event) => event.plugin_event_name === `carryover_${name}`)
          .map(ours)
      const versions = { version: spelled(VERSION), client_version: spelled(client) }
      const [counted, some] = [expect.any(Number), expect.toSatisfy((value) => value > 0)]
      const handoff = {
        ...{ ...versions, mode: 'in-place', handoff_tokens: some, pause_ms: some },
        tokens_before: expect.toSatisfy((tokens) => tokens >= FULL),
        ...{ brief_input_tokens: counted, brief_cache_read_tokens: counted, brief_cache_creation_tokens: counted },
      }
      expect(named('handoff')).toEqual([
        { ...handoff, writer: 'fork', brief_output_tokens: some },
        { ...handoff, writer: 'built-in', brief_output_tokens: counted },
      ])
      expect(named('fallback')).toEqual([{ ...versions, reason: 'writer-failed' }])
      expect(statusOf(box)).toMatchObject({ starts: '2', handoffs: '2', fallbacks: '1' })
      expect(box.read(`~/.claude/${STATUS_FILE}`)).toBe(statusText(statusOf(box)))

      const queries = /```sql\n(.*?)```/s.exec(MANUAL)[1]
      const { stdout } = await box.run(['python3', '-c', SQLITE, queries], { input: JSON.stringify(events()) })
      expect(JSON.parse(stdout)).toEqual([[[1, 1]], [[versions.version, versions.client_version, 1]], [[0.5]]])
    },
  )
}, ['python3'])

inSandbox("an endpoint's check", () => {
  const SITE = `${FOLDER}/managed-settings.d/90-site.json`

  async function endpoint(...flags) {
    const box = await newMachine()
    await exportTo(box, 'out', 'script', ...flags)
    await asRoot(box, 'sh out/install.sh')
    const check = async () => {
      const { stdout, ...rest } = await asRoot(box, 'sh out/check.sh')
      expect(rest).toEqual({ code: 0, stderr: '' })
      return stdout
    }
    const afterStart = async (options?) => {
      await box.claude(['-p', '/cost'], options)
      return check()
    }
    return { box, check, afterStart }
  }

  test('judges each status file, and does not wait on a pipe in its place', async () => {
    const { box, check } = await endpoint()
    await expectEachVerdict(box, { homes: '/home', folder: FOLDER, check })
    await box.sh(`mkdir -p ~/.claude/carryover && mkfifo ~/.claude/${STATUS_FILE}`)
    expect(await check()).toMatch(/^unconfirmed: /)
  })

  test('is never compliant on a machine where the real client does not hand off', async () => {
    const { box, afterStart } = await endpoint()
    expect(await afterStart()).toMatch(/^compliant: /)
    for (const dead of [
      '{"model": "opus",}',
      { requiredMaximumVersion: '2.1.300' },
      { blockedMarketplaces: [directory(`${FOLDER}/${PLUGIN}`)] },
      { env: { DISABLE_COMPACT: '1' } },
      withOptions({ threshold: 'lots' }),
      { disableAllHooks: true },
      { enabledPlugins: { [ID]: false } },
      { strictKnownMarketplaces: [] },
    ]) {
      box.write(SITE, dead)
      expect(await afterStart(), JSON.stringify(dead)).toMatch(/^unconfirmed: /)
    }
    box.write(SITE, withOptions({ compaction: 'built-in' }))
    expect(await afterStart()).toMatch(/^paused: /)
    box.write(SITE, {})
    expect(await afterStart({ env: { AUTO_HANDOFF_DISABLE: '1' } })).toMatch(/^unconfirmed: .*switched it off/)
    expect(await afterStart()).toMatch(/^compliant: /)

    const { checks } = JSON.parse((await box.carryover(['doctor', '--json'])).stdout)
    expect(checks.find(({ id }) => id === 'evidence').message).toMatch(
      /^Claude Code 2\.1\.358 last loaded Carryover \S+ as a managed install, with the hook, switched on\. It counts 5 starts, the last at 2.*; 0 handoffs/,
    )
  })

  test('says paused as soon as the drop-in does, and gives both consoles any verdict with exit code 0', async () => {
    const { box, check } = await endpoint('--option', 'compaction=built-in')
    expect(await check()).toMatch(/^paused: /)
    box.write(`${FOLDER}/${PLUGIN}/<b>&`, '')
    const line = (await asRoot(box, 'sh out/check.sh')).stdout
    expect(line).toMatch(/^not compliant: .*<b>& does not belong\n$/)
    expect(await asRoot(box, 'sh out/intune-custom-attribute.sh')).toMatchObject({ code: 0, stdout: line })
    expect(await asRoot(box, 'sh out/jamf-extension-attribute.sh')).toMatchObject({
      code: 0,
      stdout: `<result>${line.trim().replace('<b>&', '?b??')}</result>\n`,
    })
  })
}, ['root'])

inSandbox("an endpoint's check under server-managed settings", () => {
  test('stops being compliant when they hide the drop-in, and is again when they merge', async () => {
    const box = await newMachine()
    await exportTo(box, 'out', 'script')
    await asRoot(box, 'sh out/install.sh')
    const hasNotedCopy = () =>
      box
        .read('~/.claude/carryover/status.txt')
        .includes(`serverBytes=${box.read('~/.claude/remote-settings.json').length}\n`)
    for (const [settings, verdict] of [
      [{}, 'compliant'],
      [{ model: 'opus' }, 'unconfirmed'],
      [{ model: 'opus', managedSourcesBehavior: 'merge' }, 'compliant'],
    ]) {
      const run = await serverPolicy(box, settings)
      const afterStart = async () => {
        await run(['claude', '-p', '/cost'])
        return (await asRoot(box, 'sh out/check.sh')).stdout.split(':')[0]
      }
      // The start that fetches a policy may still run on the copy that it replaces.
      if (Object.keys(settings).length > 0) expect(await afterStart()).toBe('unconfirmed')
      // If that copy hid the plugin, it is the next start at which the plugin first finds the new one, and is unsure.
      if (settings.managedSourcesBehavior && !hasNotedCopy()) expect(await afterStart()).toBe('unconfirmed')
      expect(await afterStart()).toBe(verdict)
    }
  })
}, ['root', 'openssl'])
