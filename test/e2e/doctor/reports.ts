import { expect } from 'vitest'

/** Doctor's JSON with its exit code; `by` has each check by id, with its message and fix as one `text`. */
export function reportOf({ code, stdout, stderr }) {
  expect(stderr).toBe('')
  const report = JSON.parse(stdout)
  const by = Object.fromEntries(
    report.checks.map((one) => [one.id, { ...one, text: `${one.message} ${one.fix ?? ''}` }]),
  )
  const having = (...statuses) => report.checks.filter(({ status }) => statuses.includes(status)).map(({ id }) => id)
  return { ...report, code, by, failed: having('fail'), doubts: having('warn', 'unknown') }
}

export const doctor = async (box, flags = [], options = {}) =>
  reportOf(await box.carryover(['doctor', '--json', ...flags], options))

export function expectHealthy(report) {
  expect(report).toMatchObject({ schema: 1, ok: true, code: 0, failed: [], doubts: [] })
}

/** The check fails and says each of these things, with a fix. */
export function expectFailure(report, id, ...words) {
  expect(report).toMatchObject({ ok: false, code: 1 })
  expect(report.by[id]).toMatchObject({ status: 'fail', fix: expect.any(String) })
  for (const word of words) expect(report.by[id].text).toContain(word)
}

/** The settings alone show the failure, and the real client confirms that compaction does not reach the plugin. */
export async function expectConfirmed(box, id, ...words) {
  const [foretold, probed] = await Promise.all([doctor(box, ['--no-probe']), doctor(box)])
  expectFailure(foretold, id, ...words)
  expectFailure(probed, id, ...words)
  expect(probed.by.probe.status).toBe('fail')
  return probed
}
