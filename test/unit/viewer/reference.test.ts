import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { PROGRAM } from '../../../src/cli/commands.ts'
import { placesOf } from '../../../src/cli/completion/places.ts'

test('the reference has every command, flag and choice, and no flag that does not exist', () => {
  const documented = new Set(readFileSync('docs/command.md', 'utf8').match(/(?:--)?[a-z][a-z-]*/g))
  const words = placesOf(PROGRAM).flatMap(({ steps, flags, valueFlags }) => [
    ...[...steps, ...flags].map(({ word }) => word),
    ...valueFlags.flatMap(({ choices }) => choices),
  ])
  expect(words.filter((word) => !documented.has(word))).toEqual([])
  expect([...documented].filter((word) => word.startsWith('--') && !words.includes(word))).toEqual(['--version'])
})
