export const slashed = (path: string): string => path.replaceAll('\\', '/')

export const isRelative = (path: string): boolean => !/^(?:[a-z]:)?[\\/]/i.test(path)

/** A path given from `base`, unless it is absolute. The client's own relative paths follow the shell's folder. */
export const absolute = (path: string, base: string): string => (isRelative(path) ? `${base}/${path}` : path)

/** A path under the root is given from there. */
export const relativeTo = (root: string, path: string): string =>
  slashed(path).startsWith(`${slashed(root)}/`) ? path.slice(root.length + 1) : path

/** The text with the root written as `.`, or as another mark, wherever a path starts with it. */
export function withoutRoot(text: string, root: string, mark = '.'): string {
  if (root.length < 2) return text
  const pattern = root.replace(/[^\w]/g, (sign) => (/[\\/]/.test(sign) ? '[\\\\/]' : `\\${sign}`))
  return text.replace(new RegExp(`(?<![\\w.\\\\/-])${pattern}(?![\\w-]|\\.\\w)`, 'gi'), mark)
}
