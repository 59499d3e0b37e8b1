import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'

/** Claude Code parses this file at every start. Raise the budget only with `npm run bench -- start` in hand. */
const MOST_BYTES = 300_000

const built = readFileSync('dist/plugin/hooks/register.js')
const sources = Array.from(built.toString().matchAll(/^\/\/ (\S+)$/gm), ([, path]) => path)

test('the module that always loads is within its budget', () => {
  expect(built.length).toBeLessThanOrEqual(MOST_BYTES)
})

test('it names its sources for whoever audits it, and none is a library or the code behind /handoff-setup', () => {
  expect(sources).toContain('src/plugin/register.ts')
  expect(sources.filter((path) => /node_modules|setup\/module|policy\/route|plan\/propose/.test(path))).toEqual([])
})
