// Python's plistlib is the judge: it shares no code with what wrote these files.
import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { exportTo } from '../../harness/fleet.ts'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { anyPolicy, rolloutOf, trickyText } from '../../harness/rollouts.ts'

const DOMAIN = 'com.anthropic.claudecode'
const PROFILE = readFileSync('test/fixtures/export/managed-preferences.mobileconfig')
const SOURCE = { source: 'directory', path: '/Library/Application Support/ClaudeCode/marketplaces/carryover' }
const ENTRIES = {
  extraKnownMarketplaces: { carryover: { source: SOURCE } },
  enabledPlugins: { 'carryover@carryover': true },
  appendPlugins: ['carryover@carryover'],
}

/** Prints each file as JSON. What JSON would blur, such as 48.0, a date or data, is printed as Python spells it. */
const READER = `
import json, plistlib, sys
def spelled(value):
    if isinstance(value, dict): return {key: spelled(item) for key, item in value.items()}
    if isinstance(value, list): return [spelled(item) for item in value]
    if isinstance(value, str) or isinstance(value, int) and abs(value) < 2**53: return value
    return value if isinstance(value, float) and not value.is_integer() else repr(value)
def load(path):
    content = open(path, 'rb').read()
    return plistlib.loads(b'<plist><dict>' + content + b'</dict></plist>' if path.endswith('.xml') else content)
print(json.dumps([spelled(load(path)) for path in sys.argv[1:]]))
`

async function read(box, ...paths) {
  const { stdout, stderr } = await box.run(['python3', '-c', READER, ...paths])
  expect(stderr).toBe('')
  return JSON.parse(stdout)
}

const forcedIn = (profile) => profile.PayloadContent.at(-1).PayloadContent[DOMAIN].Forced[0].mcx_preference_settings

inSandbox('exported profiles, as plistlib reads them', () => {
  test('a new profile forces our entries for the whole Mac', async () => {
    const box = await newMachine({ client: 'none' })
    await exportTo(box, 'out', 'mobileconfig', '--no-existing-policy')
    const [profile] = await read(box, `out/${DOMAIN}.mobileconfig`)
    expect(profile).toMatchObject({ PayloadType: 'Configuration', PayloadScope: 'System', PayloadVersion: 1 })
    expect(forcedIn(profile)).toEqual(ENTRIES)
  })

  test.each(['XML', 'BINARY'])('a merged %s profile keeps every payload, identifier and type', async (form) => {
    const box = await newMachine({ client: 'none' })
    box.write('given', PROFILE)
    const convert = `import plistlib; plistlib.dump(plistlib.load(open('given', 'rb')), open('binary', 'wb'), fmt=plistlib.FMT_BINARY)`
    await box.run(['python3', '-c', convert])
    await exportTo(box, 'out', 'mobileconfig', '--merge', form === 'XML' ? 'given' : 'binary')
    const [given, merged, rollback] = await read(
      box,
      'given',
      `out/${DOMAIN}.mobileconfig`,
      'out/rollback.mobileconfig',
    )
    expect(given.PayloadContent[0]).toMatchObject({ tilesize: '48.0', largesize: 48, serial: '9007199254740993' })
    expect(rollback).toEqual(given)
    Object.assign(forcedIn(given), ENTRIES)
    expect(merged).toEqual(given)
  })

  test('a flat profile stays flat, and gives a bare plist without its payload keys', async () => {
    const box = await newMachine({ client: 'none' })
    const payload = `<key>PayloadType</key><string>${DOMAIN}</string><key>PayloadUUID</key><string>A</string>`
    const keys = `${payload}<key>model</key><string>opus</string>`
    box.write('flat', `<plist><dict><key>PayloadContent</key><array><dict>${keys}</dict></array></dict></plist>`)
    await exportTo(box, 'profile', 'mobileconfig', '--merge', 'flat')
    await exportTo(box, 'bare', 'plist', '--merge', 'flat')
    expect(await read(box, `profile/${DOMAIN}.mobileconfig`, `bare/${DOMAIN}.plist`)).toEqual([
      { PayloadContent: [{ PayloadType: DOMAIN, PayloadUUID: 'A', model: 'opus', ...ENTRIES }] },
      { model: 'opus', ...ENTRIES },
    ])
  })

  test('any policy and any pinned text come back unchanged from all three forms', async () => {
    const box = await newMachine({ client: 'none' })
    const samples = fc.sample(fc.tuple(anyPolicy, trickyText), 60)
    const paths = []
    for (const [index, [merge, briefTemplate]] of samples.entries()) {
      for (const [format, ending] of [
        ['mobileconfig', 'mobileconfig'],
        ['plist', 'plist'],
        ['plist', 'intune.xml'],
      ]) {
        const { bytes } = await rolloutOf(format, { merge, options: { briefTemplate } })
        paths.push(`${index}.${ending}`)
        box.write(paths.at(-1), bytes(`${DOMAIN}.${ending}`))
      }
    }
    const values = await read(box, ...paths)
    for (const [index, [policy, briefTemplate]] of samples.entries()) {
      const [profile, bare, fragment] = values.slice(index * 3)
      const wanted = { ...policy, ...ENTRIES, pluginConfigs: { 'carryover@carryover': { options: { briefTemplate } } } }
      expect([forcedIn(profile), bare, fragment]).toEqual([wanted, wanted, wanted])
    }
  })
}, ['python3'])

inSandbox('a signed profile', () => {
  test('is refused, with the way to unsign it', async () => {
    const box = await newMachine({ client: 'none' })
    box.write('given', PROFILE)
    await box.sh(`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=it -keyout key -out cert -config /dev/null
      openssl smime -sign -nodetach -outform der -signer cert -inkey key -in given -out signed`)
    expect(await box.carryover(['export', 'mobileconfig', '--out', 'out', '--merge', 'signed'])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/signed is a signed profile.*\n.*security cms -D/),
    })
    expect(box.exists('out')).toBe(false)
  })
}, ['openssl'])
