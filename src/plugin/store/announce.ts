import type { EngineInterface } from 'claude-code'
import { pointerFile } from '../../handoff/locations.ts'
import type { SessionPointer } from '../../handoff/record.ts'
import { causeOf, log } from '../log.ts'
import { publish } from '../pages/publish.ts'
import { tell } from '../panel/tell.ts'
import type { State } from '../state.ts'
import type { Saved } from './save.ts'

/** Lets the next request go out first. */
const YIELD_MS = 100

async function record($: EngineInterface, state: State, saved: Saved, isNews: boolean): Promise<void> {
  const { record, markdown, privateFolder } = saved
  const { configFolder, options } = state
  const [path, session] = [`${privateFolder}/${record.id}.json`, await $.session.id()]
  await $.fs.write(path, JSON.stringify(record))
  const link = await publish($, { record, markdown, privateFolder, configFolder, viewer: options.viewer })
  if (!isNews) return
  const pointer: SessionPointer = { format: 1, record: path, link }
  await $.fs.write(pointerFile(configFolder, session), JSON.stringify(pointer))
  await tell($, { kind: 'done', record, file: saved.changeFile ?? saved.file, link })
}

function later($: EngineInterface, state: State, saved: Saved, isNews: boolean): void {
  state.announced = Promise.all([state.announced, $.clock.sleep(YIELD_MS).catch(() => {})])
    .then(() => record($, state, saved, isNews))
    .catch(async (error) => {
      log($, state, `The record of ${saved.id} could not be written: ${causeOf(error)}`)
      await tell($, { kind: 'stopped' })
    })
  $.session.waitUntil(state.announced)
}

/** Starts the new context's state, then writes the record and the page and tells the user, off the pause. */
export function announce($: EngineInterface, state: State, saved: Saved, tools: readonly string[]): void {
  const { conversation } = state
  conversation.draft?.stop.abort()
  Object.assign(conversation, {
    draft: undefined,
    growth: [],
    unmeasured: saved,
    loadedTools: new Set(tools),
    hasRefusedCall: false,
    floor: 0,
  })
  // The client forgets what ToolSearch loaded. Our answer to `tool.describe` brings it back.
  if (tools.length > 0) $.ui.invalidate('tool.describe')
  const { writer, mode, tokensBefore } = saved.record
  log($, state, `Handoff ${saved.id}: ${mode}, writer ${writer}, from ${tokensBefore.tokens} tokens.`)
  later($, state, saved, true)
}

/** Puts the size that the first reply after a handoff measured in place of the estimate. */
export function noteMeasured($: EngineInterface, state: State, tokens: number): void {
  const saved = state.conversation.unmeasured
  if (!saved) return
  state.conversation.unmeasured = undefined
  later($, state, { ...saved, record: { ...saved.record, tokensAfter: { tokens, isEstimate: false } } }, false)
}
