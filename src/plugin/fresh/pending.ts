// A reload of the plugin between the saving of a handoff and its submission would leave the session idle. So what is
// pending is kept in a file, named by a variable of this process, for the next copy of the plugin to finish.
import type { EngineInterface } from 'claude-code'
import { type State, sendErrand } from '../state.ts'
import { type Held, startHolding } from './held.ts'
import type { Prepared } from './prepare.ts'

export async function sendForTransfer($: EngineInterface, state: State, prepared: Prepared): Promise<void> {
  const path = `${prepared.saved.privateFolder}/${prepared.saved.id}.pending.json`
  await $.fs.write(path, JSON.stringify({ prepared, held: state.held }))
  await $.env.set('CARRYOVER_PENDING', path)
  sendErrand(state, { kind: 'transfer', prepared })
}

export async function dropPending($: EngineInterface): Promise<void> {
  const path = await $.env.get('CARRYOVER_PENDING')
  await $.env.set('CARRYOVER_PENDING', undefined)
  if (path) await $.fs.remove(path).catch(() => {})
}

/** The old copy lives until its hooks have returned, so this is tried at the start and at the end of a turn or a session. */
export async function resumePending($: EngineInterface, state: State): Promise<void> {
  if (state.held || !state.isInteractive) return
  const path = await $.env.get('CARRYOVER_PENDING')
  if (!path || !(await $.fs.exists(path))) return
  const { prepared, held }: { prepared: Prepared; held: Held } = JSON.parse(await $.fs.read(path))
  startHolding(state, held)
  sendErrand(state, { kind: 'transfer', prepared })
}
