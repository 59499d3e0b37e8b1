import { installStatusOf } from '../policy/install-status.ts'
import { isCarryover, type Plugin } from '../product/plugin.ts'
import { type Check, type CheckResult, type Exam, unknown } from './check.ts'
import { allowed } from './checks/allowed.ts'
import { client, login } from './checks/client.ts'
import { clientFiles } from './checks/client-files.ts'
import { evidence, liveProbe } from './checks/evidence.ts'
import { guard } from './checks/guard.ts'
import { installed } from './checks/installed.ts'
import { modOrder } from './checks/mod-order.ts'
import { oldHandoffs } from './checks/old-handoffs.ts'
import { options, setAside } from './checks/options.ts'
import { ownership } from './checks/ownership.ts'
import { pluginFiles } from './checks/plugin-files.ts'
import { readable } from './checks/readable.ts'
import { sources } from './checks/sources.ts'
import { switchedOn } from './checks/switched-on.ts'
import { policySyntax, userSettings } from './checks/syntax.ts'
import { forPublic } from './for-public.ts'
import type { Observation } from './observe.ts'
import { findPluginFolder } from './way-to-plugin.ts'

/** In the order of the report. */
const CHECKS: readonly Check[] = [
  client,
  login,
  policySyntax,
  readable,
  sources,
  userSettings,
  clientFiles,
  installed,
  allowed,
  guard,
  pluginFiles,
  ownership,
  options,
  setAside,
  switchedOn,
  modOrder,
  oldHandoffs,
  evidence,
  liveProbe,
]

export interface Report {
  /** No check failed. */
  ok: boolean
  checks: ({ id: string } & CheckResult)[]
}

async function resultOf(check: Check, exam: Exam): Promise<CheckResult> {
  try {
    const result = await check.run(exam)
    if (result.status !== 'fail' || !check.isForecast || exam.probe?.verdict !== 'reaches') return result
    return { ...result, status: 'warn', message: `${result.message} Even so, the live probe reaches the plugin.` }
  } catch (error) {
    return unknown(`This check could not run: ${error instanceof Error ? error.message : error}`)
  }
}

/** Runs every check. The report is safe to paste in public. */
export async function examine(seen: Observation, plugin: Plugin, project?: string): Promise<Report> {
  const { host } = seen.diagnosis
  const install = installStatusOf(seen.diagnosis)
  const exam = { ...seen, install, plugin, project, pluginFolder: await findPluginFolder(host, plugin, install.source) }
  const shown = (text: string): string => forPublic(text, host, project)
  const checks = await Promise.all(
    CHECKS.filter((check) => !check.isCarryoverOnly || isCarryover(plugin)).map(async (check) => {
      const { status, message, fix } = await resultOf(check, exam)
      return { id: check.id, status, message: shown(message), ...(fix && { fix: shown(fix) }) }
    }),
  )
  return { ok: checks.every(({ status }) => status !== 'fail'), checks }
}
