/** The client masks at most 100,000 characters at a time. */
const PIECE_LENGTH = 90_000

const SECRET_NAME = String.raw`\b(?:pass(?:word|phrase|code|wd)|pwd|secret|token|(?:api|access|secret|private)[ _-]?key)\b`
/** Quoted, or with a digit or a sign in it, so that "the password is required" is left alone. */
const SECRET_VALUE = String.raw`(?:(["'\x60])[^\n]{1,200}?\2|(?=\S*[\d!@#$%^&*+=])(?!\*+\s)\S{4,})`

/** What the client's own masking misses. Each pattern's first group stays. */
const SECRETS = [
  new RegExp(
    String.raw`(${SECRET_NAME}(?: (?:for|of|to|on)(?: \S+){1,4}?)?(?: is now| is| was| to)?[*_]{0,2}(?: ?[:=])?[*_]{0,2} )${SECRET_VALUE}`,
    'gi',
  ),
  /(\b(?:mysql\w*|mariadb)\b[^\n]{0,200}? -p|\bsshpass -p ?)\S+/g,
  /(\bcurl\b[^\n]{0,400}? (?:-u ?|--user[ =])["']?[^\s:]+:)\S+/g,
  // A key that was put on one line and cut short has lost the end by which the client knows it.
  /(-----BEGIN [A-Z ]*PRIVATE KEY----- )(?![^\n]*-----END)[^\n]+/g,
]

export const maskMissed = (text: string): string =>
  SECRETS.reduce((rest, pattern) => rest.replace(pattern, '$1[REDACTED]'), text)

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
