import { appendFileSync, chmodSync, chownSync, rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { bash, inSandbox, newMachine, PLUGIN_DIR, say, VERSIONS } from '../../harness/index.ts'
import {
  copyPlugin,
  DROP_INS,
  declaring,
  directory,
  ID,
  installForUser,
  installManaged,
  MANAGED,
  MANAGED_PLUGIN,
  POLICY,
  SETTINGS,
  withOptions,
} from '../../harness/policies.ts'
import { recordInstall, visitUntil } from '../../harness/visit.ts'
import { doctor, expectConfirmed, expectFailure, expectHealthy } from './reports.ts'

const MODULE = `${MANAGED_PLUGIN}/hooks/register.js`

function addMod(box, name, dropIn, hook, event = 'session.compact') {
  const folder = `${MANAGED}/marketplaces/${name}`
  box.write(`${folder}/.claude-plugin/marketplace.json`, { name, owner: { name }, plugins: [{ name, source: './' }] })
  box.write(`${folder}/.claude-plugin/plugin.json`, { name, version: '1.0.0' })
  box.write(`${folder}/hooks/hooks.json`, { modules: ['./mod.js'] })
  box.write(`${folder}/hooks/mod.js`, `export function register(on) { on('${event}', ${hook}) }`)
  box.write(`${DROP_INS}/${dropIn}`, {
    extraKnownMarketplaces: { [name]: { source: directory(folder) } },
    enabledPlugins: { [`${name}@${name}`]: true },
    appendPlugins: [`${name}@${name}`],
  })
}

/** Who writes when a conversation passes every trigger. */
async function writersAtTrigger(box, options) {
  box.api.story(bash('true', { tokens: 990_000 }), say('ok'))
  await box.claude(['-p', 'go', '--allowedTools', 'Bash'], options)
  return ['fork', 'haiku', 'summary'].filter((asker) => box.api.from(asker).length > 0)
}

inSandbox("doctor checks the plugin's files", () => {
  test.each([
    [MANAGED_PLUGIN, 'The plugin is missing'],
    [MODULE, 'hooks/register.js'],
  ])('%s is missing', async (path, words) => {
    const box = await newMachine()
    installManaged(box)
    rmSync(box.path(path), { recursive: true })
    const report = await expectConfirmed(box, 'plugin-files', words, 'sudo carryover setup')
    expect(report.by.installed.status).toBe('pass')
  })

  test('a file is altered and another added, though the plugin still loads', async () => {
    const box = await newMachine()
    installManaged(box)
    box.write(`${MANAGED_PLUGIN}/.installed-by`, 'deb\n')
    box.write(`${MANAGED_PLUGIN}/commands/extra.md`, 'Do something else.')
    appendFileSync(box.path(MODULE), '// changed\n')
    const report = await doctor(box)
    expectFailure(report, 'plugin-files', 'commands, hooks/register.js', 'carryover export deb')
    expect(report.by.probe.status).toBe('pass')
  })

  test('an outdated plugin is a warning, which only --strict fails on', async () => {
    const box = await newMachine()
    installForUser(box)
    const manifest = '~/.claude/carryover/marketplace/.claude-plugin/plugin.json'
    box.write(manifest, { ...JSON.parse(box.read(manifest)), version: '0.0.9' })
    const report = await doctor(box)
    expect(report).toMatchObject({ ok: true, code: 0, doubts: ['plugin-files'] })
    expect(report.by['plugin-files'].text).toMatch(/outdated: it is 0\.0\.9.*carryover setup/)
    expect(await doctor(box, ['--strict', '--no-probe'])).toMatchObject({ ok: true, code: 1 })
  })
})

inSandbox('doctor finds a managed plugin that users can replace', () => {
  test.each([
    [MANAGED_PLUGIN, (path) => chmodSync(path, 0o777)],
    [MODULE, (path) => chownSync(path, 1000, 1000)],
    [`${MANAGED}/marketplaces`, (path) => chownSync(path, 1000, 1000)],
  ])('through %s, which the client does not mind', async (path, expose) => {
    const box = await newMachine()
    installManaged(box)
    expose(box.path(path))
    const report = await doctor(box)
    expectFailure(report, 'ownership', `Users can write ${path},`)
    expect(report.by.probe.status).toBe('pass')
  })

  test.each([
    [MANAGED_PLUGIN, '/var/shared/kept/it'],
    [MODULE, '../../../../../var/shared/kept/it'],
  ])('through a folder above where the link at %s leads', async (path, target) => {
    const box = await newMachine()
    installManaged(box)
    await box.sh(`mkdir -p /var/shared/kept && mv ${path} /var/shared/kept/it && ln -s ${target} ${path}`, {
      as: 'root',
    })
    expect((await doctor(box, ['--no-probe'])).by.ownership.status).toBe('pass')
    chmodSync(box.path('/var/shared'), 0o777)
    expectFailure(await doctor(box, ['--no-probe']), 'ownership', '/var/shared, so any of them')
  })
}, ['root'])

inSandbox('doctor finds a managed plugin in a closed folder', () => {
  test('its fix opens nothing else in that folder', async () => {
    const box = await newMachine()
    copyPlugin(box, '/var/private/carryover')
    installManaged(box, declaring(directory('/var/private/carryover')))
    chmodSync(box.path('/var/private'), 0o700)
    const report = await expectConfirmed(box, 'readable', '/var/private cannot be read', 'chmod go+x')
    expect(report.by.readable.fix).not.toContain('-R')
  })
}, ['root'])

inSandbox('doctor checks options and switches', () => {
  test('an option of the wrong type unloads the plugin, from either file', async () => {
    const box = await newMachine()
    installManaged(box, withOptions({ threshold: '150000' }))
    box.write(SETTINGS, withOptions({ writeAhead: 'false' }))
    await expectConfirmed(
      box,
      'options',
      `Make threshold a number in ${POLICY}`,
      `Make writeAhead true or false in ${SETTINGS}`,
    )
  })

  test('a value out of range, a misspelt name, an open page server and a bad variable are warnings', async () => {
    const box = await newMachine()
    installForUser(box, withOptions({ threshold: 5, keepdays: 3, viewer: '0.0.0.0:3846' }))
    const report = await doctor(box, [], { env: { AUTO_HANDOFF_TOKENS: 'many' } })
    expect(report).toMatchObject({ ok: true, doubts: ['options'] })
    expect(report.by.options.message).toMatch(
      /threshold .* is not valid.*\n.*keepdays.*\n.*every interface.*\nAUTO_HANDOFF_TOKENS/,
    )
  })

  test('with nothing switched off, the trigger brings a handoff', async () => {
    const box = await newMachine()
    installForUser(box)
    expect(await writersAtTrigger(box)).toEqual(['fork'])
  })

  test.each([
    ['fail', `compaction in ${SETTINGS} is built-in`, { user: withOptions({ compaction: 'built-in' }) }],
    ['fail', 'AUTO_HANDOFF_DISABLE in the environment', { env: { AUTO_HANDOFF_DISABLE: '1' } }],
    ['fail', `AUTO_HANDOFF_DISABLE in ${SETTINGS}`, { user: { env: { AUTO_HANDOFF_DISABLE: 'true' } } }],
    ['fail', 'DISABLE_COMPACT in the environment', { env: { DISABLE_COMPACT: '1' } }],
    ['fail', 'false in .claude/settings.local.json', { project: { enabledPlugins: { [ID]: false } } }],
    ['fail', 'disableAllHooks in .claude/settings.local.json', { project: { disableAllHooks: true } }],
    ['warn', 'DISABLE_AUTO_COMPACT in the environment', { env: { DISABLE_AUTO_COMPACT: '1' } }],
    ['warn', `"autoCompactEnabled": false in ${SETTINGS}`, { user: { autoCompactEnabled: false } }],
  ])('it says %s for %s, and indeed no handoff comes', async (status, words, { user, project, env }) => {
    const box = await newMachine()
    installForUser(box, user)
    if (project) box.write('.claude/settings.local.json', project)
    const report = await doctor(box, ['--no-probe'], { env })
    expect(report.by['switched-on']).toMatchObject({ status, message: expect.stringContaining(words) })
    expect(await writersAtTrigger(box, { env })).not.toContain('fork')
  })
})

inSandbox('doctor after a fleet rollout', () => {
  test('notices the options that the client set aside from another copy, and its fix brings them back', async () => {
    const box = await newMachine()
    installForUser(box, { ...withOptions({ keepDays: 7 }), ...declaring(directory(PLUGIN_DIR)) })
    await recordInstall(box)
    installManaged(box)
    await visitUntil(box, SETTINGS, '.set-aside')
    await box.claude(['-p', '/cost'])
    const { by } = await doctor(box, ['--no-probe'])
    expect(by['set-aside'].status).toBe('warn')
    await box.sh(/"(.*)"/.exec(by['set-aside'].fix)[1])
    expect(JSON.parse(box.read(SETTINGS)).pluginConfigs[ID].options).toEqual({ keepDays: 7 })
    expect((await doctor(box, ['--no-probe'])).by['set-aside'].status).toBe('pass')
  })
}, ['tmux'])

inSandbox('doctor follows a compaction through other managed mods', () => {
  test.each(VERSIONS)(
    'on %s it names one that takes it, before the plugin or after, and not those that pass it on',
    async (client) => {
      const box = await newMachine({ client })
      installManaged(box, {}, `${DROP_INS}/50-carryover.json`)
      addMod(box, 'audit', '10-audit.json', '($, e, next) => next(e)')
      addMod(box, 'watch', '80-watch.json', '($, e, next) => next(e)')
      const passedOn = await doctor(box)
      expect(passedOn.by['mod-order']).toMatchObject({
        status: 'pass',
        message: expect.stringContaining('audit@audit, watch@watch'),
      })
      expect(passedOn.by.probe.status).toBe('pass')

      addMod(box, 'proxy', '15-proxy.json', '($, e, next) => next(e)', 'http.fetch')
      expect((await doctor(box)).by['mod-order']).toMatchObject({
        status: 'unknown',
        message: expect.stringContaining('proxy@proxy'),
      })
      addMod(box, 'late', '90-late.json', "() => ({ skip: 'late' })")
      expectFailure(await doctor(box), 'mod-order', 'late@late', '90-late.json', "in Carryover's place")
      addMod(box, 'squeeze', '20-squeeze.json', "() => ({ skip: 'mine' })")
      expectFailure(await doctor(box), 'mod-order', 'squeeze@squeeze', '20-squeeze.json', 'before Carryover')
      expect(box.api.requests).toEqual([])
    },
  )
})

inSandbox('doctor checks the client', () => {
  test('it is missing', async () => {
    const box = await newMachine({ client: 'none' })
    installForUser(box)
    expectFailure(await doctor(box), 'client', 'not found', 'Install Claude Code')
  })

  test('it is too old, by a stand-in that prints an old version', async () => {
    const box = await newMachine({ client: 'none' })
    installForUser(box)
    box.write('/bench/bin/claude', '#!/bin/sh\necho "2.1.99 (Claude Code)"\n', 0o755)
    expectFailure(await doctor(box), 'client', '2.1.99 is too old', '2.1.337', 'claude update')
  })

  test('it is found in its usual folder when the PATH lacks it, as under sudo', async () => {
    const box = await newMachine()
    installForUser(box)
    box.write('~/.local/bin/claude', '#!/bin/sh\nexec /opt/bin/claude "$@"\n', 0o755)
    expectHealthy(await doctor(box, ['--strict'], { env: { PATH: '/bench/bin:/opt/runtime' } }))
  })
})
