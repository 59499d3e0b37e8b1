import { blocksIn } from './api-view.ts'
import type { ApiMessage } from './rows.ts'
import { closed } from './user-text.ts'

const REMINDER = /<system-reminder>[\s\S]*?<\/system-reminder>/g
/** A new session is given these again, or they are among the exchanges already. */
const GIVEN_ANYWAY =
  /^(?:<system-reminder>\s*)?(?:The following (?:deferred tools|skills) are|Available agent types|# Environment|# MCP Server Instructions|Attribution for git|Today's date|You are powered by|The user sent a new message|<carryover-|\[Image: source:|<local-command-|<command-name>|Tool loaded\.$)/

/**
 * What the client attached to the newest step, which no row shows and no reply has read: mentioned files, a command's
 * text, hook feedback, a scheduled prompt. `outputOf` gives what a call itself printed, which is never an attachment.
 */
export function attachedToNewest(
  messages: readonly ApiMessage[],
  said: ReadonlySet<string>,
  outputOf: (id: string) => string,
): string[] {
  const newest = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
  const texts = newest
    .flatMap(({ content }) => content)
    .flatMap((block) => {
      if (!block.tool_use_id) return block.text?.trim() || []
      const output = outputOf(block.tool_use_id)
      return blocksIn(block).flatMap(
        ({ text = '' }) =>
          closed(text, 'system-reminder')
            .match(REMINDER)
            ?.filter((found) => !output.includes(found)) ?? [],
      )
    })
  return texts.filter((text) => !said.has(text) && !GIVEN_ANYWAY.test(text))
}
