/** The client masks at most 100,000 characters at a time. */
const PIECE_LENGTH = 90_000

/** The client's masking misses a password in a sentence. An ordinary word after "is" is left alone. */
const PASSWORD_IN_PROSE =
  /\b([Pp]ass(?:word|phrase|code)\b(?: (?:for|of|to|on)(?: \S+){1,4}?)?(?: is now| is| was| to|:| =)? )(?:(["'`])[^\n]{1,200}?\2|(?=\S*(?:[\d!@#$%^&*+=]|[a-z][A-Z]))\S{4,})/g

export const maskProse = (text: string): string => text.replace(PASSWORD_IN_PROSE, '$1[REDACTED]')

/** The text in pieces that the client can mask, parted where no credential is: between lines, and outside key blocks. */
export function piecesOf(text: string): string[] {
  const pieces: string[] = []
  let start = 0
  while (text.length - start > PIECE_LENGTH) {
    const piece = text.slice(start, start + PIECE_LENGTH)
    const begin = piece.lastIndexOf('-----BEGIN')
    const openBlock = begin > piece.lastIndexOf('-----END', piece.length - 100) ? begin : -1
    const cut =
      [openBlock, ...['\n', ',', ' '].map((gap) => piece.lastIndexOf(gap) + 1)].find((at) => at > 0) ?? PIECE_LENGTH
    pieces.push(piece.slice(0, cut))
    start += cut
  }
  return [...pieces, text.slice(start)]
}
