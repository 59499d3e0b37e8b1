import fc from 'fast-check'
import { expect, test } from 'vitest'
import { withEntries } from '../../../src/plan/entries.ts'
import { rewrite } from '../../../src/plan/rewrite.ts'
import { atOurPlaces, withoutEntries } from '../../../src/plan/without-entries.ts'
import { CARRYOVER as plugin } from '../../../src/product/plugin.ts'

const ID = 'carryover@carryover'
const source = { source: 'directory', path: '/etc/claude-code/marketplaces/carryover' }
const add = (text) => rewrite(text, withEntries(JSON.parse(text), { plugin, source }))

const anyObject = fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 4 })
const ours = fc.record(
  {
    enabledPlugins: fc.dictionary(fc.constantFrom('a@b', ID), fc.boolean()),
    appendPlugins: fc.uniqueArray(fc.constantFrom('a@b', 'c@d', ID)),
    additionalMarketplaces: fc.dictionary(fc.constantFrom('acme', 'carryover'), anyObject),
  },
  { requiredKeys: [] },
)
const settingsText = fc
  .tuple(anyObject, ours, fc.constantFrom('', '  ', '    ', '\t'), fc.constantFrom('\n', '\r\n'), fc.boolean())
  .map(([others, own, indent, lineEnd, hasFinal]) =>
    `${JSON.stringify({ ...own, ...others }, null, indent)}${hasFinal ? '\n' : ''}`.replaceAll('\n', lineEnd),
  )

test('adding our entries and taking them out gives back the very same text', () => {
  fc.assert(
    fc.property(settingsText, (text) => {
      const added = add(text)
      expect(JSON.parse(added).enabledPlugins[ID]).toBe(true)
      expect(add(added)).toBe(added)
      expect(rewrite(added, withoutEntries(plugin, JSON.parse(added), atOurPlaces(plugin, JSON.parse(text))))).toBe(
        text,
      )
    }),
    { numRuns: 500 },
  )
})

test('any object can be rewritten into any other', () => {
  fc.assert(
    fc.property(settingsText, settingsText, (from, to) => {
      expect(JSON.parse(rewrite(from, JSON.parse(to)))).toEqual(JSON.parse(to))
    }),
  )
})

test("new lines take the file's indentation and line ends, and its other lines stay", () => {
  const text = '{\r\n\t"big": 12345678901234567890,\r\n\t"appendPlugins": ["a@b"],\r\n\t"deny": [ "x",  "y" ]\r\n}'
  const added = add(text)
  expect(added).toContain(
    `\t"big": 12345678901234567890,\r\n\t"appendPlugins": ["a@b", "${ID}"],\r\n\t"deny": [ "x",  "y" ],\r\n`,
  )
  expect(added.endsWith(`\t"enabledPlugins": {\r\n\t\t"${ID}": true\r\n\t}\r\n}`)).toBe(true)
})

test('of two equal keys the last is edited, and an earlier one does not come back to life', () => {
  const added = add('{"enabledPlugins": {"dead@x": true}, "enabledPlugins": {}}')
  expect(added).toContain(`{"dead@x": true}, "enabledPlugins": {"${ID}": true}`)
  expect(JSON.parse(rewrite(added, withoutEntries(plugin, JSON.parse(added), {})))).toEqual({})
})

test("a git source and pinned options are merged beside the policy's own", () => {
  const git = { source: 'git', url: 'https://git.example.com/carryover.git' }
  const policy = { pluginConfigs: { [ID]: { options: { keepDays: 3 } }, 'a@b': {} } }
  expect(withEntries(policy, { plugin, source: git, options: { threshold: 90_000 } })).toMatchObject({
    extraKnownMarketplaces: { carryover: { source: git } },
    pluginConfigs: { [ID]: { options: { keepDays: 3, threshold: 90_000 } }, 'a@b': {} },
  })
})
