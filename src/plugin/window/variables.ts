// The client's trigger is moved through its environment, which leaves nothing behind. A nested `claude` inherits the
// variables, so a third one says which values are ours.
import type { EngineInterface } from 'claude-code'

export async function setWindow($: EngineInterface, window: number, percent: number | undefined): Promise<void> {
  await Promise.all([
    $.env.set('CARRYOVER_WINDOW', JSON.stringify(await replaced($, String(window), percent?.toString()))),
    $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', String(window)),
    $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', percent?.toString()),
  ])
}

/** For each variable, our value and the one that it takes the place of. */
type Marker = Record<'window' | 'percent', { ours?: string; theirs?: string }>

async function replaced($: EngineInterface, window: string, percent: string | undefined): Promise<Marker> {
  return {
    window: { ours: window, theirs: await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW') },
    percent: { ours: percent, theirs: await $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE') },
  }
}

/** Puts back what was there before. A value that someone has changed since is theirs, and stays. */
export async function releaseWindow($: EngineInterface): Promise<void> {
  const marker = await $.env.get('CARRYOVER_WINDOW')
  if (!marker) return
  const { window, percent }: Marker = JSON.parse(marker)
  if ((await $.env.get('CLAUDE_CODE_AUTO_COMPACT_WINDOW')) === window.ours) {
    await $.env.set('CLAUDE_CODE_AUTO_COMPACT_WINDOW', window.theirs)
  }
  if ((await $.env.get('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE')) === percent.ours) {
    await $.env.set('CLAUDE_AUTOCOMPACT_PCT_OVERRIDE', percent.theirs)
  }
  await $.env.set('CARRYOVER_WINDOW', undefined)
}
