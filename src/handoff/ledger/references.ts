import { type Call, stringIn } from '../conversation/exchange.ts'

const LINK = /https:\/\/github\.com\/[\w.-]+\/[\w.-]+\/(?:issues|pull)\/\d+/g
const NAMED = /\b(?:issue|PR|pull request)s? #?(\d{1,7})\b/gi
/** Not `[Image #1]`, `Task #2`, `&#38;` or a colour such as `#000`. */
const BARE = /(?<![\w&#/]|(?:image|text|task|step|item|option) )((?:[\w.-]+\/[\w.-]+)?#[1-9]\d{0,4})\b/gi
const GH_COMMAND = /\bgh (?:issue|pr) [a-z]+ #?(\d+)\b/g

/** A longer text is a paste, where `#3` is more often a stack frame than an issue. */
const LONGEST_PROSE = 2000

/** The GitHub issues and pull requests that a text names. */
export function referencesIn(text: string): string[] {
  const bare = text.length > LONGEST_PROSE ? [] : [...text.matchAll(BARE)].map(([, name = '']) => name)
  return [...(text.match(LINK) ?? []), ...[...text.matchAll(NAMED)].map(([, number]) => `#${number}`), ...bare]
}

/** Those that a call worked on or created. One that only a listing shows does not count. */
export function referencesOf({ tool, input, output }: Call): string[] {
  const command = stringIn(input.command ?? input.url)
  const number = input.issue_number ?? input.pull_number ?? input.pullNumber
  // Few calls have to do with GitHub, and this runs for each.
  if (!number && !/gh |github/.test(command) && !tool.includes('create_')) return []
  const hasCreated = /\bgh (?:issue|pr) create\b/.test(command) || /create_(?:issue|pull_request)$/.test(tool)
  return [
    ...[...command.matchAll(GH_COMMAND)].map(([, found]) => `#${found}`),
    ...(command.match(LINK) ?? []),
    ...(typeof number === 'number' ? [`#${number}`] : []),
    ...((hasCreated && output.match(LINK)) || []),
  ]
}
