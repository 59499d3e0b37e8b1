import type { EngineInterface, SessionCompacted } from 'claude-code'
import type { Brief } from '../handoff/brief/brief.ts'
import { readConversation } from '../handoff/conversation/read.ts'
import { rowsOf, userRow } from '../handoff/conversation/rows.ts'
import { privateFolder } from '../handoff/locations.ts'
import { supplement } from '../handoff/message/message.ts'
import { keepsHandles } from './client.ts'
import type { Gathered } from './facts/gather.ts'
import { causeOf, log } from './log.ts'
import { tell } from './panel/tell.ts'
import type { State } from './state.ts'
import { announce } from './store/announce.ts'
import { readyFolder } from './store/folder.ts'
import { saveDocument, saveLedger } from './store/save.ts'

/** The built-in compaction's result with the ledger after its summary. The ledger is added even where no file can be written. */
export async function withLedger(
  $: EngineInterface,
  state: State,
  gathered: Gathered,
  result: SessionCompacted,
): Promise<SessionCompacted> {
  const [summary, ...kept] = result.messages
  if (!summary) return result
  const tail = readConversation(kept, []).exchanges
  const brief: Brief = {
    text: '',
    writer: 'built-in',
    seenUpTo: gathered.exchanges.length,
    unseen: 0,
    tokens: gathered.size.tokens,
  }
  const material = { ...gathered, brief }
  const home = privateFolder(state.configFolder, gathered.setting.root)
  let message = supplement(material, { reference: 'unsaved/handoff-0' }, gathered.room)
  try {
    const place = await readyFolder($, state)
      .then((folder) => saveDocument($, state, material, folder))
      .catch(() => saveDocument($, state, material, home))
    message = supplement(material, place, gathered.room)
    announce(
      $,
      state,
      await saveLedger($, state, place, material, { mode: 'in-place', message: summary.text + message, tail }),
      [],
    )
  } catch (error) {
    log($, state, `The ledger could not be stored: ${causeOf(error)}`)
    await tell($, { kind: 'stopped' })
  }
  const rest = (await keepsHandles($)) ? kept : rowsOf(tail)
  return { ...result, messages: [userRow(summary.text), userRow(message), ...rest] }
}
