import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'

/** A unified diff of one file. Null stands for no file. */
export function unifiedDiff(before: string | null, after: string | null, path: string): string {
  const nameOf = (text: string | null): string => (text === null ? '/dev/null' : path)
  return createTwoFilesPatch(nameOf(before), nameOf(after), before ?? '', after ?? '', undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  })
}
