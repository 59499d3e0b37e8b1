import { expect } from 'vitest'
import { nodeFiles } from '../../../platforms/node/files.ts'
import { nodeHost } from '../../../platforms/node/host.ts'
import { examine } from '../../../src/doctor/examine.ts'
import { loadCarryover } from '../../../src/plan/plugin-files.ts'
import { clientOf } from '../../../src/policy/client.ts'
import { loginOf } from '../../../src/policy/login.ts'
import { diagnose } from '../../../src/policy/route.ts'
import { VERSIONS } from '../../harness/index.ts'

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

/** What `doctor --no-probe` says, worked out in this process from the sandbox's files. */
async function forecast(box) {
  const user = { name: 'dev', home: box.home }
  const host = {
    ...nodeHost({ root: box.path('/') }),
    user,
    configFolder: `${box.home}/.claude`,
    isPrivileged: false,
    isImage: false,
  }
  const known = { client: clientOf(VERSIONS[0]), login: loginOf('{"loggedIn":true,"authMethod":"api_key"}') }
  const report = await examine(
    { diagnosis: await diagnose(host, 'auto', known) },
    await loadCarryover('dist/plugin', nodeFiles),
  )
  return reportOf({ code: report.ok ? 0 : 1, stdout: JSON.stringify(report), stderr: '' })
}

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
  // This process may read what the user cannot, so that check is foretold inside the sandbox.
  const [foretold, probed] = await Promise.all([
    id === 'readable' ? doctor(box, ['--no-probe']) : forecast(box),
    doctor(box),
  ])
  expectFailure(foretold, id, ...words)
  expectFailure(probed, id, ...words)
  expect(probed.by.probe.status).toBe('fail')
  return probed
}
