// What a transcript's rows say should survive, read from the file's own flags and with none of the plugin's code.
import { blocksOf, textOf } from '../harness/requests.ts'

// biome-ignore lint/suspicious/noExplicitAny: rows of any client version
export type TranscriptRow = Record<string, any>

export interface Facts {
  prompts: string[]
  files: string[]
  commits: string[]
  tasks: string[]
}

function typedIn(row: TranscriptRow): string[] {
  if (row.attachment?.type === 'queued_command' && row.attachment.commandMode === 'prompt')
    return [textOf(row.attachment.prompt).trim()]
  if (row.type !== 'user' || row.isMeta || row.isCompactSummary) return []
  return blocksOf(row.message.content).flatMap(({ type, text = '' }) => {
    if (
      type !== 'text' ||
      /^(?:\[Request interrupted|Tool loaded\.|<(?:task-notification|local-command|bash-|ide_|system-reminder))/.test(
        text,
      )
    )
      return []
    if (!text.startsWith('<command-')) return text.trim() || []
    return (!text.includes('>/compact<') && /<command-args>([\s\S]+)<\/command-args>/.exec(text)?.[1].trim()) || []
  })
}

export function factsIn(rows: TranscriptRow[]): Facts {
  const blocks = rows.flatMap((row) => (Array.isArray(row.message?.content) ? row.message.content : []))
  const results = new Map(
    blocks.filter(({ type }) => type === 'tool_result').map((block) => [block.tool_use_id, block]),
  )
  const [files, commits, tasks] = [new Set<string>(), new Set<string>(), new Map<string, string>()]
  let todos: string[] = []
  for (const { id, name, input } of blocks.filter(({ type }) => type === 'tool_use')) {
    const output = textOf(results.get(id)?.content)
    if (name === 'Bash')
      for (const [, hash] of output.matchAll(/^\[\S+(?: \(root-commit\))? ([0-9a-f]{7,})\] /gm)) commits.add(hash)
    if (results.get(id)?.is_error ?? !results.has(id)) continue
    if (['Edit', 'MultiEdit', 'Write'].includes(name)) files.add(input.file_path.split('/').at(-1))
    if (name === 'TodoWrite')
      todos = input.todos.filter(({ status }) => status !== 'completed').map(({ content }) => content)
    if (name === 'TaskCreate') tasks.set(/#(\d+)/.exec(output)?.[1] ?? id, input.subject)
    if (name === 'TaskUpdate' && input.subject) tasks.set(input.taskId, input.subject)
    if (name === 'TaskUpdate' && ['completed', 'deleted'].includes(input.status)) tasks.delete(input.taskId)
  }
  return {
    prompts: [...new Set(rows.flatMap(typedIn))],
    files: [...files],
    commits: [...commits],
    tasks: [...todos, ...tasks.values()],
  }
}

const FILE_TOOLS = ['Read', 'Edit', 'MultiEdit', 'Write', 'NotebookEdit']
const BUILD_TOOLS =
  'npm npx pnpm yarn bun bunx deno turbo tsc vitest jest eslint biome prettier go gofmt golangci-lint cargo make just mise ' +
  'pytest uv poetry ruff mypy tox mvn gradle dotnet swift bundle rake mix composer docker terraform kubectl helm'
/** A build tool or a script of the project, with at most two words that follow it before any flag or quote. */
const PROJECT_COMMAND = new RegExp(
  String.raw`(?:^|&&|\|\||;)\s*(?:\w+=\S* +)*((?:${BUILD_TOOLS.replaceAll(' ', '|')}|\./[\w./-]+)(?: (?!\d>)[\w./@][\w./@:-]*){0,2})(?=[\s;]|$)`,
  'gm',
)

export const callsIn = (rows: TranscriptRow[]): TranscriptRow[] =>
  rows.flatMap((row) => blocksOf(row.message?.content)).filter(({ type }) => type === 'tool_use')

/** The files, from the project's root, and the project's commands that the calls use. */
export function usedBy(calls: TranscriptRow[], root: string): { files: string[]; commands: string[] } {
  const files = calls
    .filter(({ name }) => FILE_TOOLS.includes(name))
    .map(({ input }) => String(input.file_path ?? input.notebook_path).replace(`${root}/`, ''))
  const commands = calls
    .filter(({ name }) => name === 'Bash')
    .map(({ input }) => input.command.replace(/<<-? ?['"]?(\w+)[\s\S]*?\n\1\b|"[^"]*"|'[^']*'/g, '""'))
    .flatMap((command) => [...command.matchAll(PROJECT_COMMAND)].map(([, found]) => found))
  return { files: [...new Set(files)], commands: [...new Set(commands)] }
}
