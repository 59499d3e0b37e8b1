import type { EngineInterface } from 'claude-code'
import type { Brief } from '../handoff/brief/brief.ts'
import { compose, type Form, type NewContext } from '../handoff/message/message.ts'
import type { HandoffRecord } from '../handoff/record.ts'
import type { Gathered } from './facts/gather.ts'
import type { State } from './state.ts'
import { abandon, type Saved, saveDocument, saveLedger } from './store/save.ts'

export interface Handoff extends NewContext {
  saved: Saved
}

interface Order {
  gathered: Gathered
  brief: Brief
  folder: string
  mode: HandoffRecord['mode']
  form: Omit<Form, 'room'>
}

/** Saves the handoff and composes the new context. It rejects, leaving nothing behind, when either cannot be done. */
export async function handOff(
  $: EngineInterface,
  state: State,
  { gathered, brief, folder, mode, form }: Order,
): Promise<Handoff> {
  const material = { ...gathered, brief, numbers: { ...gathered.numbers, atBrief: brief.tokens } }
  const place = await saveDocument($, state, material, folder)
  try {
    const context = compose(material, place, { ...form, room: gathered.room })
    if (!context) throw new Error('the newest messages cannot be cut to fit below the threshold')
    return { ...context, saved: await saveLedger($, state, place, material, { ...context, mode }) }
  } catch (error) {
    await abandon($, place)
    throw error
  }
}
