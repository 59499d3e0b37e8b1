// Finds credentials by their shape or their label, in one text at a time. It goes by the value too, so code is left alone.

export const MASK = '[masked]'

const LABEL = String.raw`(?:pass(?:word|phrase|code|wd|wort)?|pwd?|secret|token|key|credentials?|auth(?:orization)?|\bpin|senha|contraseña|passe|пароль|パスワード|密码)`
/** Between quotes, or up to a space. */
const VALUE = String.raw`(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|\x60([^\x60\n]{1,200})\x60|([^\s"'\x60]{1,500}))`

/** What a value follows; and whether that leaves no doubt, so that even a plain word is a credential. */
const LEADS: [lead: string, flags: string, isSure: boolean][] = [
  ['(?:PASS(?:WORD|PHRASE|WD)?|_PWD?|SECRET|TOKEN|_KEY|PIN)(?:=|: )', '', true],
  ['--(?:[a-z]{1,12}-){0,2}(?:pass(?:word|phrase)?|token|secret|api-key)[ =]', '', true],
  [
    String.raw`\b(?:(?:mysql\w*|mariadb)\b[^\n]{0,200}? -p|(?:login|sshpass|mongo\w*)\b[^\n]{0,200}? -p ?|redis-cli\b[^\n]{0,200}? -a )`,
    '',
    true,
  ],
  [String.raw`\bcurl\b[^\n]{0,400}? (?:-u ?|--user[ =])["']?[^\s:]{1,100}:`, '', true],
  [String.raw`(?:pass(?:word|phrase|wd)|secret)["']? ?[:=] ?(?=["'])|\bidentified by |\bwith password `, 'i', true],
  [
    String.raw`\bpass(?:word|phrase|code)(?: (?:for|of|to|on)(?: \S{1,60}){1,4}?)?(?: is now| is|[*]*:[*]*) (?!(?:\w*(?:ed|ing|ly)|not|wrong|incorrect|invalid|empty|optional|still|the|your|from|never|always|also|string|same|null|none|true|false|password|undefined|sent|kept|read)\b)`,
    'i',
    true,
  ],
  [
    String.raw`(?:${LABEL}(?: (?:for|of|to|on)(?: \S{1,60}){1,4}?)?(?: is now| is| was| to| é| es| ist|は)?["'*]{0,2}(?: ?[:=：>]["*]{0,2}\s{0,9}|\s{1,9}|(?<=は))(?:bearer |basic )?|\bbearer )`,
    'i',
    false,
  ],
]
const LABELLED = LEADS.map(
  ([lead, flags, isSure]) => [new RegExp(`(?:${lead})(?=${VALUE})`, `g${flags}`), isSure] as const,
)

/** Each one's first group is the credential. */
const SHAPES = [
  /:\/\/[^\s:/@]{0,100}:([^\s/]{4,200})@/g,
  // So short a one is told from other text by the signs around it.
  /:\/\/[^\s:/@]{0,100}(:[^\s/]{1,3}@)/g,
  /PRIVATE KEY[ A-Z]{0,6}-----((?:(?:\s|\\n){1,9}(?:[\w+/]{16,}=*|[\w+/]+=*(?=(?:\s|\\n)+-----END)))+)/g,
  /\b((?:gh[pousr]_|github_pat_|glpat-|[sr]k[-_]|xox[a-z]-|npm_|hf_|AIza|eyJ)(?=[\w.-]{0,40}\d)[\w.-]{15,}\w|A[KS]IA[A-Z\d]{16})/g,
  // Forty digits are a commit's hash.
  /\b(?![\da-f]{40}\b)([\da-f]{32,})\b/g,
]

/** A variable, a placeholder, a call, a member, a path, a list or a type. */
const CODE = /^(?:\$(?:[{(]|[a-z_]+\b)|[%<{[(*~/]|\.+\/|[A-Za-z_][\w.?!]*[([<]|[a-z_]\w*(?:\??[./][a-z_][\w-]*)+\W*$)/i
/** Words with digits that everybody uses, a version, a date, and an issue. */
const COMMON =
  /^(?:(?:sha|base|utf|oauth|u?int|float|es|ipv|http|arm|iso|rfc|ed|aes|[hr]s)-?\d{1,4}|python3|v?\d+(?:\.\d+)+|\d{4}-\d\d-\d\d|#\d+|\d+(?:-[a-z]+|[kmg]i?b|ms|px))$/i
const TICKET = /^[A-Z]{2,10}-\d{1,5}$/

const lengthIn = (text: string, pattern: RegExp): number => text.match(pattern)?.join('').length ?? 0

/** Whether a word could be a credential: it is no word of a language, and no code. */
export const isOdd = (word: string): boolean =>
  word.length >= 6 &&
  !/\s/.test(word) &&
  !CODE.test(word) &&
  !COMMON.test(word) &&
  !TICKET.test(word) &&
  (/\d|.[!@#$%^&*+]./.test(word) || lengthIn(word, /[a-z][A-Z]/g) > word.length * 0.6)

const isRandom = (word: string): boolean =>
  /\d/.test(word) &&
  !/^[\da-f-]+$|handoff-/i.test(word) &&
  lengthIn(
    word,
    /[A-Z]?[a-z]{4,}|(?:[A-Z][a-z]{2,}){2,}|[A-Z\d]{2,8}_|[A-Z]{5,}|\d{5,}|[_/-][a-z]{2,3}(?![a-z\d])|[_-]/g,
  ) <
    word.length * 0.55

/** Those that have a label, or the shape of a known kind. */
export function knownIn(text: string): string[] {
  const labelled = LABELLED.flatMap(([pattern, isSure]) =>
    [...text.matchAll(pattern)].flatMap(([, ...groups]) => {
      const value = groups[3]?.replace(/(?:<\/.*|[.,;:)\]}。]+|\*\*\W*)$/, '') ?? groups.join('')
      return (isSure && value.length >= 4 && !CODE.test(value)) || isOdd(value) ? value : []
    }),
  )
  const shaped = SHAPES.flatMap((pattern) => [...text.matchAll(pattern)].map(([, value = '']) => value.trim()))
  return [...labelled, ...shaped.filter((value) => !/^[$<{]/.test(value))]
}

export function credentialsIn(text: string): string[] {
  return [...knownIn(text), ...(text.match(/[\w+/-]{20,}/g)?.filter(isRandom) ?? [])]
}

const PASSWORD = 'pass(?:word|code|wd|wort|e)|senha|contraseña|пароль|パスワード|密码'
const PLAIN = String.raw`["'\x60*]{0,3}([^\s"'\x60*<,;\u3000-\u9fff]{3,99}[^\s"'\x60*<,;.)\u3000-\u9fff])["'\x60*]{0,3}`
const ENDS = String.raw`(?=$|[.,;)<\u3000-\u9fff]| (?:and|but|for|on|so|then|if|-+) )`
/** Where a person puts a password, with `%` in its place. */
const PLACES = [
  String.raw`(?:(?:${PASSWORD}|api.key|secret)(?:(?: (?:for|of|to|on)(?: \S{1,60}){1,4}?)? (?:is now|is|was|to|é|es|ist|est|->?)|'s|[は是])|${PASSWORD}|(?:${PASSWORD}|(?:\b|_)(?:pass|pwd?)|api.key|secret) ?[:=：>])\s{0,9}(?<![a-z])%${ENDS}`,
  String.raw`(?<!\S)% (?:as|is|for) (?:the|my|our|its) (?:\S{1,30} )?password`,
  String.raw`\b(?:(?:log|sign) ?in(?: as| with|:)|cred(?:ential)?s(?: are|:)) [\w@.-]{1,60} ?[/:] ?%${ENDS}`,
  String.raw`\becho (?:-n )?% ?\|.{0,200}(?:-stdin|sudo -S)`,
  String.raw`(?:zip -P |-(?:store|key)pass |htpasswd -\w*b\w* \S+ \S+ )%`,
].map((place) => new RegExp(place.replace('%', PLAIN), 'gim'))
/** What is said about a password in those places. */
const TALK =
  /^(?:(?:requir|hash|encrypt|expir|chang|reject|stor|sav)ed|missing|wrong|in(?:correct|valid)|empty|optional|(?:reset|field|check|rule|form|page|string)s?|hash(?:ing)?|policy|login|input|manager|validation|again|here|this|that|what|which|null|none|true|false|undefined|password)\W*$/i

/** In what a person typed, even an ordinary word is a credential, if it stands where one would. */
export function typedCredentialsIn(text: string): string[] {
  const placed = PLACES.flatMap((place) => [...text.matchAll(place)].map(([, word = '']) => word))
  const phrases = text.match(/(?<=passphrase(?: is|:) )(?:[a-z]{3,12} ){3,9}[a-z]{3,12}/gi) ?? []
  const words = [...placed, ...phrases.flatMap((phrase) => phrase.match(/\w{4,}/g) ?? [])]
  return [...knownIn(text), ...words.filter((word) => !TALK.test(word) && !CODE.test(word))]
}

/** Puts a mark in the place of each of the pieces. A short word is not looked for inside other words. */
export function replacer(pieces: Iterable<string>, mark: string): (text: string) => string {
  const distinct = [...new Set(pieces)].filter(Boolean)
  return (text) => {
    const covered = new Uint8Array(text.length)
    for (const piece of distinct) {
      const isWord = /^[a-z]{1,5}$/i.test(piece)
      for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + piece.length)) {
        const around = text.charAt(at - 1) + text.charAt(at + piece.length)
        if (!isWord || !/[a-z]/i.test(around)) covered.fill(1, at, at + piece.length)
      }
    }
    let result = ''
    let end = 0
    for (let start = covered.indexOf(1); start >= 0; start = covered.indexOf(1, end)) {
      result += text.slice(end, start) + mark
      end = covered.indexOf(0, start) < 0 ? text.length : covered.indexOf(0, start)
    }
    return result + text.slice(end)
  }
}

export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : []
}
