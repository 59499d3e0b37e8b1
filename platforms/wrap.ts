/** Breaks prose between words to fit a width. Indented lines are left as they are, and so are long paths. */
export function wrap(text: string, width = 76): string {
  const line = new RegExp(`(.{1,${width}}|\\S+)(?: +|$)`, 'g')
  return text.replace(/^\S.*/gm, (paragraph) => paragraph.replace(line, '$1\n').trimEnd())
}
