import type { Host } from '../../platforms/platform.ts'
import type { PluginFiles } from '../plan/plugin-files.ts'
import { findClient } from '../policy/client.ts'
import { diagnose } from '../policy/diagnose.ts'
import type { Diagnosis } from '../policy/diagnosis.ts'
import type { Known } from '../policy/inspect.ts'
import { UNASKED_LOGIN } from '../policy/login.ts'
import { standingOf } from '../policy/standing.ts'
import { type Check, type Exam, type Result, unknown } from './check.ts'
import { allowed } from './checks/allowed.ts'
import { client } from './checks/client.ts'
import { guard } from './checks/guard.ts'
import { installed } from './checks/installed.ts'
import { liveProbe } from './checks/live-probe.ts'
import { login } from './checks/login.ts'
import { modOrder } from './checks/mod-order.ts'
import { options } from './checks/options.ts'
import { ownership } from './checks/ownership.ts'
import { pluginFiles } from './checks/plugin-files.ts'
import { policySyntax } from './checks/policy-syntax.ts'
import { readable } from './checks/readable.ts'
import { setAside } from './checks/set-aside.ts'
import { sources } from './checks/sources.ts'
import { switchedOn } from './checks/switched-on.ts'
import { userSettings } from './checks/user-settings.ts'
import { forPublic } from './for-public.ts'
import { findPluginFolder } from './plugin-folder.ts'
import { type Probe, probe } from './probe.ts'

/** In the order of the report. */
export const CHECKS: readonly Check[] = [
  client,
  login,
  policySyntax,
  readable,
  sources,
  userSettings,
  installed,
  allowed,
  guard,
  pluginFiles,
  ownership,
  options,
  setAside,
  switchedOn,
  modOrder,
  liveProbe,
]

export interface Report {
  /** No check failed. */
  ok: boolean
  checks: ({ id: string } & Result)[]
}

export interface Request extends Pick<Exam, 'project'> {
  probe: boolean
  bundled: PluginFiles
}

const look = (host: Host, known: Known = {}): Promise<Diagnosis> =>
  diagnose(host, 'auto', { ...known, skipsNeedlessLogin: true })

async function lookAndProbe(host: Host): Promise<{ diagnosis: Diagnosis; probe?: Probe }> {
  const found = await findClient(host)
  const isProbeable = found.state !== 'missing' && found.state !== 'too-old'
  const [result, before] = await Promise.all([
    isProbeable ? probe(host, found) : undefined,
    look(host, { client: found }),
  ])
  // The client may just have fetched a newer server policy, so the files are read again.
  const known = before.login === UNASKED_LOGIN ? { client: found } : { client: found, login: before.login }
  return { diagnosis: await look(host, known), probe: result }
}

async function resultOf(check: Check, exam: Exam): Promise<Result> {
  try {
    const result = await check.run(exam)
    if (result.status !== 'fail' || !check.isForecast || exam.probe?.verdict !== 'reaches') return result
    return { ...result, status: 'warn', message: `${result.message} Even so, the live probe reaches the plugin.` }
  } catch (error) {
    return unknown(`This check could not run: ${error instanceof Error ? error.message : error}`)
  }
}

/** Runs every check. The report is safe to paste in public. */
export async function examine(host: Host, request: Request): Promise<Report> {
  const { bundled, project } = request
  const seen = request.probe && !host.isImage ? await lookAndProbe(host) : { diagnosis: await look(host) }
  const standing = standingOf(seen.diagnosis)
  const exam = { ...seen, standing, bundled, project, pluginFolder: await findPluginFolder(host, standing.source) }
  const shown = (text: string): string => forPublic(text, host, project)
  const checks = await Promise.all(
    CHECKS.map(async (check) => {
      const { status, message, fix } = await resultOf(check, exam)
      return { id: check.id, status, message: shown(message), ...(fix && { fix: shown(fix) }) }
    }),
  )
  return { ok: checks.every(({ status }) => status !== 'fail'), checks }
}
