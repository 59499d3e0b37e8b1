import type { EngineInterface } from 'claude-code'
import { isOurFolder } from '../../plan/without-entries.ts'
import { hasOptionsSetAside, restoreWords } from '../../policy/install-status.ts'
import { asObject } from '../../policy/settings.ts'
import { NAME, PLUGIN_ID } from '../../product/identity.ts'
import { tellAtStart } from '../ui/tell.ts'
import { runClient } from './steps.ts'

const CARRYOVER = { id: PLUGIN_ID, slug: NAME }

/**
 * When a policy's install replaces the user's, the client sets their options aside, lest a stranger's plugin of the same
 * name read them. So they are taken back only where setup made the earlier install, and none have been chosen since.
 */
export async function restoreOptions($: EngineInterface, isInteractive: boolean): Promise<void> {
  const own = asObject(await $.settings.read({ source: 'user' }))
  const hasNewOptions = PLUGIN_ID in asObject(own.pluginConfigs)
  if (
    !hasOptionsSetAside(CARRYOVER, own) ||
    hasNewOptions ||
    !isOurFolder(CARRYOVER, asObject(own.extraKnownMarketplaces)[NAME], 'user')
  )
    return
  const outcome = await runClient($, restoreWords(CARRYOVER))
  const event = 'Claude Code set them aside when the managed install replaced yours.'
  tellAtStart(
    $,
    isInteractive,
    outcome?.exitCode === 0
      ? `Your options are restored. ${event}`
      : `For your options, run "claude ${restoreWords(CARRYOVER).join(' ')}". ${event}`,
  )
}
