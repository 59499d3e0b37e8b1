import { oneLine } from '../markdown.ts'
import { fingerprint } from '../ref.ts'

/** A tool call together with its result, so that nothing can part them. */
export interface Call {
  id: string
  tool: string
  input: Record<string, unknown>
  output: string
  isError: boolean
  /** The tool's own record of the result, where the client kept one. */
  record: Record<string, unknown>
}

/** One whole reply of the model. */
export interface Reply {
  kind: 'reply'
  text: string
  calls: Call[]
}

/** Something in the user's role. Only `typed` is the user's own. */
export interface UserTurn {
  kind: 'user'
  text: string
  typed?: string
  /** Whether it asks the model for something, unlike `/model` or a `!` command. */
  isRequest?: boolean
  /** It came with images or documents, which text cannot carry. */
  hasMedia?: boolean
}

/** What stands for an earlier context: the built-in summary, or one of our handoffs. */
export interface Recap {
  kind: 'recap'
  text: string
  /** For a handoff, where its ledger is stored. */
  reference?: string
}

export type Exchange = Reply | UserTurn | Recap

export const isReply = (exchange: Exchange): exchange is Reply => exchange.kind === 'reply'

/** The user's own words in it, or none. */
export const typedIn = (exchange: Exchange): string => (exchange.kind === 'user' && exchange.typed) || ''

export const isRequest = (exchange: Exchange): exchange is UserTurn & { isRequest: true } =>
  exchange.kind === 'user' && Boolean(exchange.isRequest)

/** Whether the message of this handoff is among them. */
export const hasRecap = (exchanges: readonly Exchange[], reference: string): boolean =>
  exchanges.some((one) => one.kind === 'recap' && one.reference === reference)

/** A command such as `/exit`, which says nothing, or what a command printed. */
export const isBareCommand = (one: Exchange): boolean =>
  one.kind === 'user' && !one.typed && /^<(?:local-)?command-/.test(one.text)

/** The last reply and what follows it; all of them where there is no reply. */
export const lastStepOf = (exchanges: readonly Exchange[]): readonly Exchange[] =>
  exchanges.slice(Math.max(0, exchanges.findLastIndex(isReply)))

export const callsIn = (exchanges: readonly Exchange[]): Call[] =>
  exchanges.flatMap((exchange) => (isReply(exchange) ? exchange.calls : []))

/** Recognises an exchange when it comes back in the next context. */
export const keyOf = (exchange: Exchange): string =>
  (isReply(exchange) && exchange.calls[0]?.id) || fingerprint(exchange.text.trim())

export const stringIn = (value: unknown): string => (typeof value === 'string' ? value : '')

export const recordIn = (value: unknown): Record<string, unknown> =>
  typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {}

export const pathOf = ({ input }: Call): string => stringIn(input.file_path ?? input.notebook_path)

export const isEdit = ({ tool }: Call): boolean => /^(?:Write|(?:Multi|Notebook)?Edit)$/.test(tool)

/** The call on one line: its tool and what it acted on. */
export function describeCall(call: Call): string {
  const { command, description, pattern, query, url, skill } = call.input
  const subject = pathOf(call) || stringIn(command ?? pattern ?? query ?? url ?? skill ?? description)
  return `${call.tool} ${oneLine(subject || JSON.stringify(call.input), 160)}`
}

export const INTERRUPTION = /^\[Request interrupted by user[^\]\n]*\]$/

/** Whether the user interrupted the last reply or its calls. Rejecting a call without a reason counts. */
export const wasStopped = (exchanges: readonly Exchange[]): boolean =>
  exchanges.slice(exchanges.findLastIndex(isReply) + 1).some(({ text }) => INTERRUPTION.test(text))
