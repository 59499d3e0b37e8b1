import { describe, expect, test } from 'vitest'
import { joined, Real } from '../../../src/export/existing/policy.ts'
import { rolloutOf } from '../../harness/rollouts.ts'

/** The notes of an export whose merged files give Carryover these options. */
async function notesOf(format, files, options) {
  const layers = Object.entries(files).map(([place, options]) => ({
    place,
    settings: { pluginConfigs: { 'carryover@carryover': { options } } },
  }))
  const { notes } = await rolloutOf(format, { existing: joined(layers), options })
  return notes.filter((note) => !note.includes('only checked'))
}

const MAIN = 'managed-settings.json'
const [EARLIER, OURS, LATER] = ['10', '50-carryover', 'plugins'].map((name) => `managed-settings.d/${name}.json`)
const [ON, PAUSED] = [{ compaction: 'handoff' }, { compaction: 'built-in' }]

describe.each(['script', 'reg'])("the merged policy's options, in a %s export,", (format) => {
  test('are refused where the plugin cannot take them, unless a pin or a later file corrects them', async () => {
    const files = { [MAIN]: { threshold: '150000' } }
    await expect(notesOf(format, files)).rejects.toThrow(`threshold in ${MAIN} is not a number`)
    await expect(notesOf(format, { [MAIN]: { writer: 'me' } })).rejects.toThrow('is not one of fork, haiku')
    expect(await notesOf(format, files, { threshold: 150000 })).toEqual([])
    expect(await notesOf(format, { ...files, [LATER]: { threshold: 150000, keepDays: '' } })).toEqual([])
  })

  test('get a note where one is unknown, or keeps Carryover paused', async () => {
    expect(await notesOf(format, { [MAIN]: { treshold: 1, ...PAUSED } })).toEqual([
      expect.stringContaining('treshold, which is no option'),
      expect.stringContaining('stays paused'),
    ])
  })
})

test("a property list's real is a number", async () => {
  expect(await notesOf('plist', { policy: { keepDays: new Real(3) } })).toEqual([])
})

test("a drop-in's pin is refused only where a later drop-in beats it", async () => {
  for (const files of [{ [LATER]: ON }, { [LATER]: ON, [MAIN]: PAUSED }]) {
    await expect(notesOf('script', files, PAUSED)).rejects.toThrow(`${LATER} gives Carryover's option compaction`)
  }
  expect(await notesOf('script', { [MAIN]: ON, [EARLIER]: ON, [OURS]: { ...ON, keepDays: 'x' } }, PAUSED)).toEqual([])
  expect(await notesOf('script', { [LATER]: PAUSED }, PAUSED)).toEqual([])
  expect(await notesOf('reg', { [LATER]: ON }, PAUSED)).toEqual([])
  expect(await notesOf('script', { 'team.json': ON }, PAUSED)).toEqual([expect.stringContaining('if that file is')])
})
