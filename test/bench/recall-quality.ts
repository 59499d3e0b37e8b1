// How often recall's first answer holds what was asked for. The draws are seeded, so every run asks the same.
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { excerptsText } from '../../src/recall/answer.ts'
import type { Item } from '../../src/recall/items.ts'
import { gatherRun } from '../../src/recall/run.ts'
import { search } from '../../src/recall/search.ts'
import { filesOf, TranscriptWriter } from '../harness/transcripts.ts'
import type { Finding } from './measure.ts'

const DRAWS = 200
const QUESTIONS = ['What did we say about', 'Where was it that we saw', 'Why did you mention', 'How does it handle']

/** Reads the start of up to 250 files of these installed packages: real code and prose, as output. */
export function readFiles(writer: TranscriptWriter, packages: string[]): void {
  const paths = packages
    .flatMap((name) =>
      readdirSync(`node_modules/${name}`, { recursive: true, encoding: 'utf8' }).map((path) => join(name, path)),
    )
    .filter((path) => /\.(?:md|[cm]?js|ts)$/.test(path) && statSync(`node_modules/${path}`).isFile())
    .sort()
  for (const path of paths.slice(0, 250)) {
    const lines = readFileSync(`node_modules/${path}`, 'utf8').slice(0, 12_000).split('\n')
    writer.call('Read', { file_path: `/project/${path}` }, lines.map((line, at) => `${at + 1}\t${line}`).join('\n'))
  }
}

export function sessionReading(packages: string[]): string {
  const writer = new TranscriptWriter()
  readFiles(writer, packages)
  return writer.text
}

function shuffler(): <Value>(values: Iterable<Value>) => Value[] {
  let seed = 1
  const random = () => (seed = (seed * 48_271) % 2_147_483_647)
  return (values) =>
    [...values]
      .map((value) => ({ value, order: random() }))
      .sort((a, b) => a.order - b.order)
      .map(({ value }) => value)
}

const tokensIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
const longWordsIn = (text: string): string[] => [...new Set(tokensIn(text).filter((word) => word.length >= 4))]

/** Distinct lines of 20 to 200 characters and three long words. Published transcripts have filler, which is left out. */
const linesIn = (texts: string[]): string[] =>
  [...new Set(texts.flatMap((text) => text.split('\n').map((line) => line.replace(/^\s*\d+[\t→]/, '').trim())))].filter(
    (line) => line.length >= 20 && line.length <= 200 && longWordsIn(line).length >= 3 && !/lorem ipsum/.test(line),
  )

/** Textbook BM25 (k1 1.2, b 0.75) over whole items. */
function bm25(items: Item[]): (query: string, without?: Item) => Item[] {
  const documents = items.map((item) => {
    const tokens = tokensIn(item.text)
    const counts = new Map<string, number>()
    for (const token of tokens) counts.set(token, (counts.get(token) ?? 0) + 1)
    return { item, counts, length: tokens.length }
  })
  const average = documents.reduce((total, { length }) => total + length, 0) / documents.length
  return (query, without) => {
    const scored = documents.map((document) => ({ ...document, score: 0 }))
    for (const token of new Set(tokensIn(query))) {
      const holding = scored.filter(({ counts }) => counts.has(token))
      const rarity = Math.log(1 + (scored.length - holding.length + 0.5) / (holding.length + 0.5))
      for (const one of holding) {
        const count = one.counts.get(token) ?? 0
        one.score += (rarity * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * one.length) / average))
      }
    }
    const best = scored.filter(({ item, score }) => score > 0 && item !== without).sort((a, b) => b.score - a.score)
    return best.slice(0, 10).map(({ item }) => item)
  }
}

export async function recallQuality(transcripts: string[]): Promise<Finding[]> {
  const tallies: Record<string, boolean[]> = {}
  const tally = (name: string, isFound: boolean) => {
    tallies[name] = [...(tallies[name] ?? []), isFound]
  }
  for (const text of transcripts) {
    const { items } = await gatherRun({ transcripts: ['one'], handoffs: [], ends: [] }, filesOf({ one: text }), {})
    const shuffled = shuffler()
    const answer = (query: string, among = items) => excerptsText(search(among, query), [])
    const baseline = bm25(items)
    const said = items.filter(({ call }) => !call)
    const lines = {
      output: linesIn(items.flatMap(({ call, text }) => (call ? text.slice(call.outputAt) : []))),
      speech: linesIn(said.map(({ text }) => text)),
    }
    for (const [kind, all] of Object.entries(lines)) {
      for (const line of shuffled(all).slice(0, DRAWS)) {
        tally(`${kind} text`, answer(line).includes(line))
        tally(`${kind} words`, answer(shuffled(longWordsIn(line)).slice(0, 3).join(' ')).includes(line))
      }
    }

    const ask = (kind: string, query: string, wanted: Item[], without?: Item) => {
      const got = answer(
        query,
        items.filter((item) => item !== without),
      )
      tally(
        kind,
        wanted.some(({ ref }) => got.includes(`ref ${ref}`)),
      )
      tally(
        `${kind} bm25`,
        baseline(query, without).some((item) => wanted.includes(item)),
      )
    }
    // Four words from three lines in a row, and one from elsewhere, since memory errs.
    const every = [...lines.output, ...lines.speech]
    for (const [count, item] of shuffled(items.filter(({ text }) => linesIn([text]).length >= 3))
      .slice(0, DRAWS)
      .entries()) {
      const own = linesIn([item.text])
      const [at] = shuffled(own.slice(2).keys())
      const words = shuffled(longWordsIn(own.slice(at, at + 3).join(' '))).slice(0, 4)
      const [stray] = shuffled(longWordsIn(every[(count * 7919) % every.length]))
      const holders = items.filter(({ text }) => own.slice(at, at + 3).every((line) => text.includes(line)))
      ask('made', `${QUESTIONS[count % QUESTIONS.length]} ${shuffled([...words, stray]).join(' ')}?`, holders)
    }
    // What the user really asked, to find the last thing that Claude said before their next prompt.
    for (const [at, prompt] of said.entries()) {
      if (prompt.who !== 'user' || prompt.text.length > 500 || tokensIn(prompt.text).length < 5) continue
      const next = said.findIndex(({ who }, index) => index > at && who === 'user')
      const reply = said.slice(at, next < 0 ? undefined : next).findLast(({ who }) => who === 'claude')
      if (reply) ask('real', prompt.text, [reply], prompt)
    }
  }

  const share = (name: string) => tallies[name].filter(Boolean).length / tallies[name].length
  const percent = (name: string) => `${(share(name) * 100).toFixed(1)}%`
  const finding = (name: string, what: string, least?: number): Finding[] => {
    if (!tallies[name]) return []
    const measured = `${percent(name)} of ${tallies[name].length}`
    const rival = `${name} bm25`
    if (tallies[rival])
      return [{ what, measured, goal: `BM25's top ten, ${percent(rival)}`, isMet: share(name) >= share(rival) }]
    return [{ what, measured, ...(least && { goal: `${least}%`, isMet: share(name) * 100 >= least }) }]
  }
  return [
    ...finding('output text', 'A line of output, from its text', 98),
    ...finding('output words', 'A line of output, from three of its words', 90),
    ...finding('speech text', 'A line of a message, from its text'),
    ...finding('speech words', 'A line of a message, from three of its words'),
    ...finding('made', 'An item, from a question made of its words'),
    ...finding('real', "Claude's answer, from the user's own question"),
  ]
}
