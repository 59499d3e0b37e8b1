import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import type { Platform } from '../../platforms/platform.ts'
import { decode } from '../shared/text.ts'
import type { Change, Content, Plan } from './plan.ts'

export interface Preview {
  path: string
  /** A unified diff for a file that others write too. For Carryover's own files, a line that says what happens. */
  diff: string
  role: 'plugin' | 'shared' | 'backup' | 'receipt' | 'script' | 'folder'
  isRemoval: boolean
}

const textOf = (content: Content = null): string | null => content && decode(content)

function previewOf(change: Change, path: string): Preview[] {
  if (change.kind === 'clear') return [{ path, role: 'folder', isRemoval: true, diff: 'removed, with its files\n' }]
  if (change.kind !== 'file') return []
  const { before, after, role } = change
  const isRemoval = after === null
  if (role === 'settings' || role === 'cache') {
    return [{ path, role: 'shared', isRemoval, diff: unifiedDiff(textOf(before), textOf(after), path) }]
  }
  return [{ path, role, isRemoval, diff: after ? `written, ${after.length} bytes\n` : 'removed\n' }]
}

export function preview(plan: Plan, platform: Platform): Preview[] {
  return plan.changes.flatMap((change) => previewOf(change, platform.join(plan.folder, change.path)))
}

/** A unified diff of one file. Null stands for no file. */
export function unifiedDiff(before: string | null, after: string | null, path: string): string {
  const nameOf = (text: string | null): string => (text === null ? '/dev/null' : path)
  return createTwoFilesPatch(nameOf(before), nameOf(after), before ?? '', after ?? '', undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  })
}
