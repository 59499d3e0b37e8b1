// A managed plan as POSIX sh. A script is SHELL_FUNCTIONS, then `folder=...`, then the lines rendered here.

import functions from '../../templates/plan-functions.sh?raw'
import { decode } from '../shared/text.ts'
import { isSameContent, sha256, utf8 } from './bytes.ts'
import { type Change, type Content, type FileChange, fileChanges, isShared, type Plan } from './plan.ts'

export const SHELL_FUNCTIONS: string = functions.replace(/^# shellcheck.*\n/, '')

/** One shell word that means this text. Backslashes stand outside the quotes, so fish reads it as sh does. */
export function quote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replace(/['\\]/g, "'\\$&'")}'`
}

/** Gives a command that prints a file's new content. */
export type Printer = (bytes: Uint8Array, path: string) => string

/** Plain UTF-8 stays readable for whoever reviews the script; anything else is spelled in octal. */
function printLiterally(bytes: Uint8Array): string {
  const text = decode(bytes)
  if (!text.includes('\0') && isSameContent(utf8(text), bytes)) return `printf %s '${text.replaceAll("'", "'\\''")}'`
  return `printf '${Array.from(bytes, (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}'`
}

const digestOf = async (content: Content): Promise<string> => (content ? sha256(content) : 'none')

const isGuarded = (change: FileChange): boolean => isShared(change) && change.before !== undefined

const runBit = ({ isExecutable }: FileChange): string => (isExecutable ? ' run' : '')

async function guard({ path, before = null, after }: FileChange): Promise<string> {
  return `unchanged ${quote(path)} ${await digestOf(before)} ${await digestOf(after)}`
}

async function step(change: Change, print: Printer): Promise<string> {
  const path = quote(change.path)
  if (change.kind !== 'file') return [`${change.kind}_folder`, path, ...(change.keeps ?? []).map(quote)].join(' ')
  const before = isGuarded(change) ? await digestOf(change.before ?? null) : 'any'
  if (!change.after) return `drop ${path} ${before}`
  const like = change.like ?? (change.before && isShared(change) ? change.path : '')
  return `${print(change.after, change.path)} | put ${path} ${await sha256(change.after)} ${before} ${quote(like)}${runBit(change)}`
}

/** Lines that apply the plan, or stop before the first change if a settings file is not what it was made from. */
export async function shellSteps(plan: Plan, print: Printer = printLiterally): Promise<string> {
  const guards = fileChanges(plan).filter(isGuarded).map(guard)
  const steps = plan.changes.map((change) => step(change, print))
  return (await Promise.all([...guards, ...steps])).join('\n')
}

/** Lines that print one reason for each file or folder that differs from the plan, and nothing when none does. */
export async function shellChecks(plan: Plan): Promise<string> {
  const folders = plan.changes.filter(({ kind }) => kind === 'reclaim').map(({ path }) => `check_folder ${quote(path)}`)
  const files = fileChanges(plan).map(
    async (file) => `check_file ${quote(file.path)} ${await digestOf(file.after)}${runBit(file)}`,
  )
  return [...folders, ...(await Promise.all(files))].join('\n')
}
