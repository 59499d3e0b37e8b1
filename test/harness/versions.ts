/** Plugin versions, oldest first. Those in one row are equal. */
const ROWS = [
  ['0', '0.0.0'],
  ['0.9.0'],
  ['0.10.0'],
  ['1.0.0-beta'],
  ['1.0.0-rc.2', '1-rc.2+a'],
  ['1.0.0-rc.10'],
  ['1', '1.', '01.0', '1.0.0+a-9'],
  ['1.0.0.0.1'],
  ['1.1rc1'],
  ['1.1'],
  ['2'],
  ['10'],
  ['2026-03-01'],
  ['2026-11-01'],
  ['20260102030405060708090'],
  ['20260102030405060708091'],
]

export const PLUGIN_VERSIONS = ROWS.flat()

/** A line for each version, with a digit for each version: 1 where that one is newer. */
export const NEWER_ONES = ROWS.flatMap((row, ours) =>
  row.map(() => `${ROWS.map((others, theirs) => (theirs > ours ? '1' : '0').repeat(others.length)).join('')}\n`),
).join('')
