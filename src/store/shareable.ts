// The copy that may leave the machine. No list of patterns knows every credential, so what the brief or a task says is
// held against where it could have come from: whatever the user typed, and the commands and their output.
import type { Brief } from '../handoff/brief/brief.ts'
import { callsIn, type Exchange, typedIn } from '../handoff/conversation/exchange.ts'
import type { Handoff } from '../handoff/handoff.ts'
import { changeText } from '../handoff/ledger/spec-change.ts'
import { counted, oneLine, paragraphs, section } from '../handoff/markdown.ts'
import { isRelative, relativeTo, withoutRoot } from '../handoff/paths.ts'
import { credentialsIn, isOdd, replacer, textsIn, typedCredentialsIn } from '../shared/mask.ts'
import { briefText, headingOf } from './markdown.ts'
import { type CopyWork, workOf } from './work.ts'

const MARK = '[private]'
const MOST_ITEMS = 100
/** So many words in a row are a quotation, wherever in a sentence they stood. */
const QUOTE_WORDS = 8
/** A shorter sentence, such as "go on", is no one's words in particular. */
const SHORTEST_QUOTE = 14
/** In scripts without spaces, each character. Punctuation and markup around a word are no part of it. */
const WORD = /[\u3040-\u9fff]|[\p{L}\p{N}](?:[^\s\u3000-\u9fff]{0,200}[^\s\u3000-\u9fff\p{P}\p{S}])?/gu
const QUOTED = /`([^`\n]+)`|"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」/g
/** Their output is the project's own code, the plan or the task list, unless they are given a path outside. */
const OF_PROJECT = /^(?:Read|Write|\w*Edit|Grep|Glob|Todo|Task[CULG]|ExitPlanMode)/
const OUTSIDE = /^(?:[a-z]:|[~\\/])|\.\.[\\/]/i
const HOME = /(?<![\w.])(?:\/home\/|\/Users\/|\/root\b|[a-z]:[\\/]+Users[\\/]+)[^\s"'`)]*/gi

/** The stretches of a text that repeat a sentence of the sources, or a good part of one. */
function quotesIn(text: string, sources: string[]): string[] {
  const stretches = new Map<string, string[]>()
  for (const line of text.split('\n')) {
    const words = [...line.matchAll(WORD)]
    for (const [start, { index }] of words.entries()) {
      let key = ''
      for (const word of words.slice(start, start + QUOTE_WORDS)) {
        key += `${word[0].toLowerCase()} `
        stretches.set(key, [...new Set(stretches.get(key)).add(line.slice(index, word.index + word[0].length))])
      }
    }
  }
  const found = new Set<string>()
  for (const sentence of sources.flatMap((source) => source.toLowerCase().split(/\n|[.?!;] |[。！？]| && | \|+ /))) {
    const words = sentence.match(WORD) ?? []
    const length = Math.min(words.length, QUOTE_WORDS)
    for (let start = 0; length > 1 && start + length <= words.length; start++) {
      const key = stretches.has(`${words[start]} `) ? `${words.slice(start, start + length).join(' ')} ` : ''
      if (key.length > SHORTEST_QUOTE) for (const stretch of stretches.get(key) ?? []) found.add(stretch)
    }
  }
  return [...found]
}

/** What a text took from the sources: sentences, whole lines, phrases between quotes, and words that could be credentials. */
function takenFrom(text: string, sources: string[], isPublic: (word: string) => boolean): string[] {
  const all = sources.join('\n')
  const phrases = [...text.split('\n'), ...[...text.matchAll(QUOTED)].map((match) => match.slice(1).join(''))]
  const words = [/[^\s"'`]+/g, /[^\s"'`=:@/,;()[\]{}<>*\u3000-\u9fff]+/g]
    .flatMap((pattern) => text.match(pattern) ?? [])
    .map((word) => word.replace(/^[(*]+|[.,;:)*]+$/g, ''))
  const suspects = [
    ...phrases.map((phrase) => phrase.trim()).filter((phrase) => phrase.length > 5 && /^[^#].*? /.test(phrase)),
    ...words.filter((word) => isOdd(word) && !isPublic(word)),
  ]
  return [...[...new Set(suspects)].filter((suspect) => all.includes(suspect)), ...quotesIn(text, sources)]
}

function listed(heading: string, items: string[]): string {
  const cut = items.length - MOST_ITEMS
  const lines = [...(cut > 0 ? [`[${counted(cut, 'earlier item')} cut]`] : []), ...items.slice(-MOST_ITEMS)]
  return section(`## ${heading}`, lines.map((line) => `- ${oneLine(line, Infinity)}`).join('\n'))
}

/** The client's own summary repeats every prompt, and with no writer the text is an earlier one. */
export const accountOf = (brief?: Brief): Brief | undefined =>
  brief?.writer === 'built-in' || brief?.writer === 'facts' ? undefined : brief

export interface Privacy {
  /** The conversation that was handed off. */
  exchanges: readonly Exchange[]
  /** What the previous shareable copy left out: its source may be gone from the conversation. */
  withheld: string[]
  /** The brief of that copy. Recall may have shown it again, which makes it no tool's output. */
  sharedBrief?: string
  home: string
}

/** What the user typed; commands, output and reports; and all that was said or read, the project's own files too. */
function sourcesOf(
  { ledger, brief, setting }: Handoff,
  exchanges: Exchange[],
): Record<'typed' | 'ran' | 'used', string[]> {
  const calls = callsIn(exchanges)
  const turns = exchanges.filter((exchange) => exchange.kind === 'user')
  const said = [...ledger.words, ...ledger.retracted, ...turns.filter(typedIn)].map(({ text }) => text)
  const outputs = calls.map(({ tool, input, output }) => {
    const path = input.file_path ?? input.notebook_path ?? input.path ?? '.'
    const isOutside = path !== ledger.plan?.path && OUTSIDE.test(relativeTo(setting.root, `${path}/`))
    return (isOutside || !OF_PROJECT.test(tool)) && [input.command, output]
  })
  const told = turns.map(({ text }) => !text.startsWith('<system-reminder>') && text.split(/<\/?[\w-]+>/))
  return {
    typed: textsIn([
      brief.focus,
      ledger.firstPrompt,
      ledger.goal,
      ledger.pins,
      said,
      ledger.jobs.map(({ prompt }) => prompt),
    ]),
    ran: textsIn([
      outputs,
      told,
      ledger.commands.map(({ command, error }) => [command, error]),
      ledger.agents.map(({ report }) => report),
    ]),
    used: textsIn([calls.map(({ input, output }) => [input, output]), exchanges.map(({ text }) => text)]),
  }
}

/** The brief, files, commits and tasks, and what was left out of them. */
export function shareableOf(handoff: Handoff, privacy: Privacy): { text: string; withheld: string[] } {
  const { brief, ledger, setting, change } = handoff
  const { typed, ran, used } = sourcesOf(handoff, [...privacy.exchanges, ...handoff.since])
  const work = workOf(ledger, setting.root)
  const commits = work.flatMap((one) => one.commits.slice(-MOST_ITEMS))
  const known = textsIn([work.map(({ files }) => files), ledger.branch, change?.folder]).join('\n')
  const isPublic = (word: string): boolean =>
    known.includes(word) || ledger.commits.some(({ hash }) => word.startsWith(hash.slice(0, 7)))

  const account = accountOf(brief)
  const tasks = [...ledger.todos, ...ledger.tasks].map(
    ({ status, text, detail }) => `[${status}] ${text}${detail ? `: ${detail}` : ''}`,
  )
  const prose = textsIn([account?.text, account?.unverified, tasks]).join('\n')
  const subjects = commits.map(({ subject }) => oneLine(subject)).join('\n')
  // A file or a branch that is named after one does not make it public.
  const given = typed.flatMap(typedCredentialsIn)
  const found = [...typed, ...used, prose, subjects].flatMap(credentialsIn).filter((word) => !isPublic(word))
  const credentials = [...given, ...found]
  const output = takenFrom(prose, ran, isPublic).filter((piece) => !privacy.sharedBrief?.includes(piece))
  const taken = new Set([...credentials, ...privacy.withheld, ...takenFrom(prose, typed, isPublic), ...output])
  const withheld = [...taken].filter((piece) => prose.includes(piece))

  const cleaner = (pieces: string[]): ((text: string) => string) => {
    const replace = replacer(pieces, MARK)
    return (text) => withoutRoot(withoutRoot(replace(text), setting.root), privacy.home, '~').replace(HOME, MARK)
  }
  const clean = cleaner(withheld)
  // A commit's subject stood in a command, but the repository has it anyway.
  const cleanSubject = cleaner([...credentials, ...takenFrom(subjects, typed, isPublic)])
  const cleanName = replacer(given, MARK)
  const fileLines = (files: CopyWork['files']): string[] =>
    files.filter(({ path }) => isRelative(path)).map(({ path, note }) => cleanName(path) + (note && ` (${note})`))
  const text = paragraphs(
    headingOf(handoff),
    `A shareable copy. Prompts, commands, output and credentials are left out, and marked ${MARK}.`,
    account && briefText({ text: clean(account.text), unverified: account.unverified?.map(clean) }),
    cleanName(changeText(change)),
    listed('Open tasks', tasks.map(clean)),
    ...work.flatMap(({ place, files, otherFiles, commits }) => [
      listed(`Edited files${cleanName(place)}`, fileLines(files)),
      listed(`Other changes that git shows${cleanName(place)}`, fileLines(otherFiles)),
      listed(
        `Commits${cleanName(place)}`,
        commits.map(({ hash, subject }) => `${hash} ${cleanSubject(oneLine(subject))}`),
      ),
    ]),
    listed('Branch', textsIn(ledger.branch).map(cleanName)),
  )
  return { text: `${text}\n`, withheld }
}
