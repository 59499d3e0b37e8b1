// What only the API form of a conversation shows.
import { ACCOUNT_OPENING, openEnvelope } from './envelope.ts'
import { type Recap, recordIn, stringIn, type UserTurn } from './exchange.ts'
import type { ApiBlock, ApiMessage, Result, Row } from './rows.ts'
import { closed, isSkillCommand, pinOf, promptOf, tagged } from './user-text.ts'

export interface Skill {
  name: string
  text: string
}

export interface ApiView {
  /** From the rows: each call's result, and every text in the user's role. */
  results: Map<string, Result>
  said: Set<string>
  /** Which reply made each call. The rows of one reply's parallel calls can lie between their results. */
  replyOf: Map<string, number>
  /** Prompts and task notifications that arrived during a turn, by the reply whose results they came with. */
  arrivals: Map<number, UserTurn[]>
  /** What the rows leave out around a text of theirs, for each time that it was said: our commands, and images' paths. */
  around: Map<string, { before: ApiView['commands']; after: UserTurn[] }[]>
  /** Of our commands, the pins and handoffs that no text has followed yet. */
  commands: (UserTurn | Recap)[]
  /** Calls whose result holds an image or a document. */
  mediaResults: Set<string>
  /** The texts of the newest user message, when it holds an image or a document. */
  mediaPrompts: Set<string>
  skills: Skill[]
  reminders: string[]
  planPath?: string
}

const REMINDER_END = '\n</system-reminder>'
const QUEUED_PROMPT =
  /<system-reminder>\nThe user sent a new message while you were working:\n([\s\S]*?)(?:\n\n(?:This is how Claude Code surfaces|IMPORTANT: After completing)[^\n]*)?\n<\/system-reminder>/g
const NOTIFICATION = /<task-notification>[\s\S]*?<\/task-notification>/g
const PLAN_PATH = /(?:create your plan at|plan file (?:already )?exists (?:from plan mode )?at:?) (.{1,1000}?\.md)\b/
const RESTORED_SKILL = /### Skill: (.+)\nPath: .*\n\n([\s\S]*?)(?=\n\n---\n\n### Skill: |\n*<\/system-reminder>)/g

const isMedia = (block: ApiBlock): boolean => block.type === 'image' || block.type === 'document'
export const blocksIn = ({ content = [] }: ApiBlock): readonly ApiBlock[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content

function listAt<Key, Item>(lists: Map<Key, Item[]>, key: Key): Item[] {
  const list = lists.get(key) ?? []
  lists.set(key, list)
  return list
}

/** What `/handoff-resume` started the conversation from. It follows the command's output. */
const isSeed = (text: string, before?: ApiBlock): boolean =>
  Boolean(
    before?.text?.startsWith('<local-command-stdout>') && (text.startsWith(ACCOUNT_OPENING) || openEnvelope(text)),
  )

function readReminders(view: ApiView, text: string, reply: number, output = ''): void {
  const arrive = (turn: UserTurn) => listAt(view.arrivals, reply).push(turn)
  // The client folds its reminders into a result. What the tool itself printed must never pass for one.
  const isClients = (found: string): boolean => !output.includes(found)
  for (const [, typed = ''] of text
    .slice(0, text.lastIndexOf(REMINDER_END) + REMINDER_END.length)
    .matchAll(QUEUED_PROMPT)) {
    if (isClients(`while you were working:\n${typed}`) && typed.trim()) arrive(promptOf(typed.trim()))
  }
  for (const [notice] of closed(text, 'task-notification').matchAll(NOTIFICATION))
    if (isClients(notice)) arrive({ kind: 'user', text: notice })
  const plan = PLAN_PATH.exec(text)
  if (plan && isClients(plan[0])) view.planPath = plan[1]
}

export function readApiView(messages: readonly ApiMessage[], rows: readonly Row[]): ApiView {
  const results = new Map(rows.flatMap((row) => row.toolResults ?? []).map((result) => [result.tool_use_id, result]))
  const said = new Set(rows.flatMap((row) => (row.role === 'user' ? row.text.trim() : [])))
  const view: ApiView = {
    results,
    said,
    replyOf: new Map(),
    arrivals: new Map(),
    around: new Map(),
    commands: [],
    mediaResults: new Set(),
    mediaPrompts: new Set(),
    skills: [],
    reminders: [],
  }
  /** Skills invoked whose text has not come yet. It comes as a user block that no row has. */
  let awaited: string[] = []

  for (const [index, { role, content }] of messages.entries()) {
    if (role === 'assistant') {
      const calls = content.filter((block) => block.type === 'tool_use')
      for (const { id = '' } of calls) view.replyOf.set(id, index)
      awaited = calls
        .filter(({ name, id = '' }) => name === 'Skill' && results.get(id)?.text.startsWith('Launching skill'))
        .map(({ input }) => stringIn(recordIn(input).skill))
      continue
    }
    let after: UserTurn[] | undefined
    for (const [position, block] of content.entries()) {
      if (block.tool_use_id) {
        if (blocksIn(block).some(isMedia)) view.mediaResults.add(block.tool_use_id)
        for (const { text = '' } of blocksIn(block)) {
          if (text.includes('<system-reminder>'))
            readReminders(view, text, index - 1, results.get(block.tool_use_id)?.text)
        }
      }
      const text = block.text?.trim() ?? ''
      if (text && said.has(text)) {
        after = []
        listAt(view.around, text).push({ before: view.commands.splice(0), after })
      }
      const pin = pinOf(content[position - 1]?.text, text)
      if (pin) view.commands.push(pin)
      else if (isSkillCommand(text)) awaited.push(tagged(text, 'command-name')?.replace(/^\//, '') ?? 'command')
      else if (said.has(text) || text === '' || text === 'Tool loaded.') continue
      else if (isSeed(text, content[position - 1]))
        view.commands.push({ kind: 'recap', text, reference: openEnvelope(text)?.reference })
      else if (text.startsWith('[Image: ')) (after ?? listAt(view.arrivals, index - 1)).push({ kind: 'user', text })
      else if (text.startsWith('<system-reminder>\nThe following skills were invoked')) {
        for (const [, name = '', body = ''] of closed(text, 'system-reminder').matchAll(RESTORED_SKILL))
          view.skills.push({ name, text: body })
      } else if (text.startsWith('<system-reminder>')) {
        view.reminders.push(text)
        if (!text.startsWith('<system-reminder>\nResult of calling')) readReminders(view, text, index - 1)
      } else if (awaited.length > 0) view.skills.push({ name: awaited.shift() ?? '', text })
    }
  }
  const newest = messages.at(-1)?.content ?? []
  if (newest.some(isMedia)) view.mediaPrompts = new Set(newest.flatMap((block) => block.text?.trim() ?? []))
  return view
}
