// What an admin can see of the plugin: its status file, and events for the organization's collector. Both hold numbers
// and fixed words alone. They are written off the caller's time, and a failure to write them stops nothing.

import type { EngineInterface, ModelUsage, TelemetryAttribute } from 'claude-code'
import type { Handoff } from '../handoff/handoff.ts'
import { tokensOf } from '../handoff/tokens.ts'
import { asObject } from '../policy/settings.ts'
import { PLUGIN_ID, VERSION } from '../product/identity.ts'
import { isSwitchedOn } from '../product/options.ts'
import { ignore } from '../shared/problem.ts'
import {
  EMPTY_CACHE_BYTES,
  MAX_STATUS_BYTES,
  type PluginStatus,
  parseStatus,
  SERVER_CACHE,
  STATUS_FILE,
  statusText,
} from '../store/status.ts'
import { findConfigFolder, lookAt, updateFile } from './client/files.ts'

export interface StartEvidence {
  /** Whether managed settings gave the plugin its tier. */
  isManaged: boolean
  hasHook: boolean
  /** Switched off by an option or by AUTO_HANDOFF_DISABLE. */
  isOff: boolean
}

export interface HandoffEvidence {
  message: string
  pauseMs: number
  /** What writing the brief took. */
  usage?: ModelUsage
}

export type FallbackReason = 'writer-failed' | 'not-answered' | 'not-saved' | 'error'

const COUNTED = {
  start: ['starts', 'lastStart'],
  handoff: ['handoffs', 'lastHandoff'],
  fallback: ['fallbacks', 'lastFallback'],
} as const

type Counted = keyof typeof COUNTED

async function countEvent(
  $: EngineInterface,
  event: Counted,
  time: number,
  found?: (old: PluginStatus) => PluginStatus,
): Promise<void> {
  const file = `${await findConfigFolder($)}/${STATUS_FILE}`
  const [total, last] = COUNTED[event]
  await updateFile($, file, MAX_STATUS_BYTES, (text) => {
    const old = parseStatus(text)
    return statusText({ ...old, ...found?.(old), [total]: `${Number(old[total] ?? 0) + 1}`, [last]: `${time}` })
  })
}

async function send($: EngineInterface, event: Counted, fields: Record<string, TelemetryAttribute>): Promise<void> {
  // The client hides a string that has a dot.
  const spelled = (version: string): string => version.replaceAll('.', '_')
  const versions = { version: spelled(VERSION), client_version: spelled((await $.session.version()).version) }
  await $.telemetry.log({ to: 'collector', event: `carryover_${event}`, attributes: { ...versions, ...fields } })
}

function recordEvent($: EngineInterface, event: Counted, fields: Record<string, TelemetryAttribute>): void {
  $.session.waitUntil(Promise.allSettled([send($, event, fields), countEvent($, event, Date.now())]))
}

async function stateOf($: EngineInterface, isOff: boolean): Promise<string> {
  if (!isOff) return isSwitchedOn(await $.env.get('DISABLE_COMPACT')) ? 'no-compaction' : 'on'
  const { pluginConfigs } = asObject(await $.settings.read({ source: 'policy' }))
  return asObject(asObject(asObject(pluginConfigs)[PLUGIN_ID]).options).compaction === 'built-in' ? 'paused' : 'off'
}

async function describeStart($: EngineInterface, { isManaged, hasHook, isOff }: StartEvidence): Promise<void> {
  const time = Date.now()
  const [state, { version: client }, server] = await Promise.all([
    stateOf($, isOff),
    $.session.version(),
    lookAt($, `${await findConfigFolder($)}/${SERVER_CACHE}`),
  ])
  const found = { install: isManaged ? 'managed' : 'user', hook: hasHook ? 'yes' : 'no', state }
  const hasServer = server && server.size > EMPTY_CACHE_BYTES
  const serverBytes = `${hasServer ? server.size : 0}`
  // The client fetches its server-managed settings while it starts, so it may have loaded us under the ones before.
  const isJustFetched = hasServer && time - server.mtimeMs < 60_000
  const described = (old: PluginStatus): PluginStatus => ({
    version: VERSION,
    client,
    ...found,
    serverBytes,
    ...(hasHook && isJustFetched && old.serverBytes !== serverBytes && { hook: 'unsure' }),
  })
  await Promise.allSettled([send($, 'start', found), countEvent($, 'start', time, described)])
}

export function recordStart($: EngineInterface, start: StartEvidence): void {
  $.session.waitUntil(describeStart($, start).catch(ignore))
}

export function recordHandoff(
  $: EngineInterface,
  handoff: Handoff,
  { message, pauseMs, usage }: HandoffEvidence,
): void {
  recordEvent($, 'handoff', {
    writer: handoff.brief.writer,
    mode: handoff.mode,
    tokens_before: handoff.tokensBefore.tokens,
    handoff_tokens: tokensOf(message),
    pause_ms: Math.round(pauseMs),
    brief_input_tokens: usage?.input_tokens ?? 0,
    brief_output_tokens: usage?.output_tokens ?? 0,
    brief_cache_read_tokens: usage?.cache_read_input_tokens ?? 0,
    brief_cache_creation_tokens: usage?.cache_creation_input_tokens ?? 0,
  })
}

export function recordFallback($: EngineInterface, reason: FallbackReason): void {
  recordEvent($, 'fallback', { reason })
}
