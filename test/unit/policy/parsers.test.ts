import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { locateIn } from '../../../platforms/node/locate.ts'
import { readClientLog } from '../../../src/doctor/client-log.ts'
import { forPublic } from '../../../src/doctor/for-public.ts'
import { isOlder } from '../../../src/policy/client.ts'
import { installStatusOf } from '../../../src/policy/install-status.ts'
import { outline } from '../../../src/policy/json-outline.ts'
import { loginOf } from '../../../src/policy/login.ts'
import { parseSettings } from '../../../src/policy/parse.ts'
import { policyHolders } from '../../../src/policy/profile.ts'
import { diagnose } from '../../../src/policy/route.ts'
import { CARRYOVER } from '../../../src/product/plugin.ts'
import { DROP_INS, ENTRIES, POLICY } from '../../harness/policies.ts'
import { hostWith, printed } from './hosts.ts'

const object = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { minKeys: 1 })

function succeeds(work) {
  try {
    work()
    return true
  } catch {
    return false
  }
}

describe('settings text', () => {
  test.each([
    ['{\n  /* why */\n}', 'has a comment', 2],
    ['{"url": "https://a//b"}\n// end', 'has a comment', 2],
    ['{\r\n"a": [\r\n1,\r\n\r\n]}', 'has a trailing comma', 3],
    ['{\n"a": 1\n"b": 2}', 'is not valid JSON', 3],
    ['{\n"path": "C:\\Users"}', 'is not valid JSON', 2],
    ['{\n\u201ca\u201d: 1}', 'is not valid JSON', 2],
    ['{\n"a": [1\n\n', 'ends too early', 2],
    ['\nnull', 'is not a JSON object', 2],
  ])('%j %s on line %i', (text, fault, line) => {
    expect(parseSettings(text)).toEqual({ fault, line })
  })

  test('a comment is found on whichever line it is put', () => {
    fc.assert(
      fc.property(object, fc.nat(), (value, at) => {
        const lines = JSON.stringify(value, null, '\t').split('\n')
        const index = at % lines.length
        expect(parseSettings(lines.toSpliced(index, 0, '// note').join('\n'))).toEqual({
          fault: 'has a comment',
          line: index + 1,
        })
      }),
    )
  })

  test('damaged text gives settings or a line within it, and is outlined only if it is strict JSON', () => {
    fc.assert(
      fc.property(
        object,
        fc.nat(),
        fc.nat(3),
        fc.string({ unit: 'binary', maxLength: 2 }),
        (value, at, length, noise) => {
          const whole = JSON.stringify(value, null, 1)
          const text = whole.slice(0, at % whole.length) + noise + whole.slice((at % whole.length) + length)
          const parsed = parseSettings(text)
          if (parsed.settings) expect(parsed.settings).toEqual(text.trim() ? JSON.parse(text) : {})
          else expect(parsed.line).toBeLessThanOrEqual(text.split(/[\r\n]/).length)
          if (text.trim()) expect(succeeds(() => outline(text))).toBe(succeeds(() => JSON.parse(text)))
        },
      ),
      { numRuns: 1000 },
    )
  })

  test('nesting as deep as the size limit allows is survived', async () => {
    expect(parseSettings('['.repeat(2_000_000))).toHaveProperty('fault')
    const deep = `${'{"a":'.repeat(100_000)}1${'}'.repeat(100_000)}`
    const host = hostWith('linux', { files: { [POLICY]: deep, [`${DROP_INS}/a.json`]: deep } })
    expect((await diagnose(host)).route).toBe('sudo')
  })
})

describe('whatever a machine holds', () => {
  const keys = [
    ...Object.keys(ENTRIES),
    'prependPlugins',
    'strictKnownMarketplaces',
    'blockedMarketplaces',
    'pluginConfigs',
    'env',
    '__proto__',
  ]
  const odd = fc.dictionary(fc.constantFrom(...keys), fc.jsonValue({ maxDepth: 3 }))

  test('values of any type under the keys that matter give a route', async () => {
    const property = fc.asyncProperty(odd, odd, odd, async (first, later, own) => {
      const files = {
        [POLICY]: { ...ENTRIES, ...first },
        [`${DROP_INS}/a.json`]: later,
        '/home/dev/.claude/settings.json': own,
      }
      const diagnosis = await diagnose(hostWith('linux', { files }))
      expect(['user', 'sudo']).toContain(diagnosis.route)
      expect(['prepend', 'append', 'user']).toContain(installStatusOf(diagnosis).tier)
    })
    await fc.assert(property, { numRuns: 300 })
  })

  test('noise in a profile or from reg.exe is never taken for an unmanaged machine', async () => {
    const property = fc.asyncProperty(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('', 'bplist00'),
      async (noise, start) => {
        const files = { '/Library/Managed Preferences/com.anthropic.claudecode.plist': `${start}x${noise}` }
        expect((await diagnose(hostWith('macos', { files }))).refusal).toBeDefined()
        const commands = { 'ClaudeCode /v Settings': printed(noise) }
        expect((await diagnose(hostWith('windows', { commands }))).refusal).toBeDefined()
      },
    )
    await fc.assert(property)
  })

  test('noise from the client is an unknown login and no loaded plugin', () => {
    fc.assert(
      fc.property(fc.oneof(fc.string({ unit: 'binary' }), fc.json()), (noise) => {
        expect([loginOf(noise).kind, readClientLog(noise, CARRYOVER).plugin]).toEqual(['unknown', undefined])
      }),
    )
  })

  test('no path leads out of an image', () => {
    const path = fc.array(fc.constantFrom('..', '.', '/', '\\', 'C:', 'a')).map((parts) => parts.join(''))
    fc.assert(fc.property(path, (one) => `${locateIn('/no/such/image', one)}/`.startsWith('/no/such/image/')))
  })
})

test('versions are compared by number', () => {
  expect(['2.1.99', '2.1.337', '2.1.1000', '10.0.0'].map((one) => isOlder(one, '2.1.337'))).toEqual([
    true,
    false,
    false,
    false,
  ])
})

test('the policy is found in both shapes of profile', () => {
  const domain = 'com.anthropic.claudecode'
  const flat = { PayloadType: domain, model: 'opus' }
  const forced = { PayloadContent: { [domain]: { Forced: [{ mcx_preference_settings: { model: 'haiku' } }] } } }
  expect(policyHolders({ PayloadContent: [{ PayloadType: 'other' }, flat, forced] })).toEqual([
    flat,
    { model: 'haiku' },
  ])
})

test.each([
  ['linux', '/home/dev/.claude and /home/devon/x', '~/.claude and /home/<user>/x'],
  ['linux', 'carryover@carryover from git@git.acme.test:a/b.git', 'carryover@carryover from <address>'],
  [
    'linux',
    'see https://code.claude.com/docs, not https://a:b@acme.test/x.',
    'see https://code.claude.com/docs, not <url>.',
  ],
  ['linux', 'a\x1b[2Jb.json', 'a\ufffd[2Jb.json'],
  ['windows', '{"path":"C:\\\\Users\\\\dev\\\\x"}', '{"path":"~\\\\x"} Write the path or URL out in full.'],
])('on %s the report shows %j as %j', (platform, text, shown) => {
  expect(forPublic(text, hostWith(platform))).toBe(shown)
})

test('a config folder whose name only begins like the home is left out of the report', () => {
  const host = hostWith('linux', { configFolder: '/home/dev-configs/acme' })
  expect(forPublic('/home/dev-configs/acme/settings.json', host)).toBe('$CLAUDE_CONFIG_DIR/settings.json')
})
