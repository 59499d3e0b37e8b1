import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readPage } from '../../../src/export/page.ts'
import { GIT_URL, OTHER_PLUGIN, rolloutOf, TINY_PLUGIN, trickyText } from '../../harness/rollouts.ts'

test('the pins are read from the page of an export by 0.1.0, also with CRLF', () => {
  const page = `# Carryover rollout: script

Carryover 0.1.0, for Claude Code 2.1.337 and later. Pinned with \`--option\`: \`{"keepDays":3}\`.
Check these files with \`sha256sum -c SHA256SUMS\`.
`
  for (const text of [page, page.replaceAll('\n', '\r\n')]) {
    expect(readPage(text)).toEqual({ format: 'script', pins: new Map([['carryover@carryover', { keepDays: 3 }]]) })
  }
})

test('any pins of any plugins come back from the page', async () => {
  const text = fc.oneof(trickyText, fc.constant('. Pinned with `--option`: none.'))
  await fc.assert(
    fc.asyncProperty(text, text, async (briefTemplate, level) => {
      const plugins = [
        { plugin: TINY_PLUGIN, options: { briefTemplate } },
        { plugin: OTHER_PLUGIN, options: { level: [level] } },
      ]
      const { pins } = readPage((await rolloutOf('script', { plugins })).text('README.md'))
      expect([...pins]).toEqual(plugins.map(({ plugin, options }) => [plugin.id, options]))
    }),
    { numRuns: 30 },
  )
})

test.each(['script', 'intune', 'mobileconfig', 'plist', 'reg', 'ansible', 'server'])(
  'each block of commands on the %s page is one line, which stops at a failed step',
  async (format) => {
    const plugins = [TINY_PLUGIN, OTHER_PLUGIN].map((plugin) => ({ plugin, options: {}, git: { url: GIT_URL } }))
    const page = (await rolloutOf(format, { plugins })).text('README.md')
    const blocks = page.match(/(?<=\n\n)(?: {4}\S.*\n+)+/g)
    expect(blocks.filter((block) => /[\n;|]/.test(block.trim()))).toEqual([])
  },
)
