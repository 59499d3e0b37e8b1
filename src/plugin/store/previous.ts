import type { EngineInterface } from 'claude-code'
import type { Exchange } from '../../handoff/conversation/exchange.ts'
import { emptyLedger, type Ledger, parseLedger } from '../../handoff/ledger/ledger.ts'
import { recoverLedger } from '../../handoff/ledger/recover.ts'
import { pointerFile, stateFolder } from '../../handoff/locations.ts'
import { recapsIn } from '../../handoff/recap.ts'
import { readPointer } from '../../viewer/records.ts'
import { causeOf, log } from '../log.ts'
import { clientDisk } from '../pages/disk.ts'
import type { State } from '../state.ts'

/**
 * The ledger that this context continues. The handoff's message names it, so it follows a resume, a fork, a rewind and
 * a clear; after a compaction that never reached us, the session's pointer does. Only the config folder is read.
 */
export async function previousLedger(
  $: EngineInterface,
  state: State,
  exchanges: readonly Exchange[],
): Promise<Ledger> {
  const recaps = recapsIn(exchanges)
  if (recaps.length === 0) return emptyLedger()
  const handoff = recaps.findLast(({ reference }) => reference)
  const record = handoff
    ? `${stateFolder(state.configFolder)}/projects/${handoff.reference}.json`
    : (await readPointer(clientDisk($), pointerFile(state.configFolder, await $.session.id())))?.record
  if (!record) return emptyLedger()
  try {
    return parseLedger(await $.fs.read(record.replace(/\.json$/, '.ledger.json')))
  } catch (error) {
    log($, state, `The previous ledger could not be read (${causeOf(error)}); going by its message.`)
    return recoverLedger(handoff?.text ?? '')
  }
}
