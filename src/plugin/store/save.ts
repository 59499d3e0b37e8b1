import type { EngineInterface } from 'claude-code'
import { goalOf } from '../../handoff/brief/brief.ts'
import { type Exchange, keyOf } from '../../handoff/conversation/exchange.ts'
import { thinned, tokensOfExchanges } from '../../handoff/conversation/sizes.ts'
import { changeDocumentOf, documentOf } from '../../handoff/document.ts'
import type { Ledger } from '../../handoff/ledger/ledger.ts'
import { privateFolder } from '../../handoff/locations.ts'
import { oneLine } from '../../handoff/markdown.ts'
import type { Address, Material } from '../../handoff/message/message.ts'
import type { HandoffRecord } from '../../handoff/record.ts'
import { tokensOf } from '../../handoff/tokens.ts'
import type { Gathered } from '../facts/gather.ts'
import type { State } from '../state.ts'
import { mask } from './mask.ts'

const MOST_IN_A_SECOND = 200
const GROWTH_POINTS = 100

/** A handoff's own id and places. */
export interface Place extends Address {
  id: string
  createdAt: string
  /** Holds `ID.md`. */
  folder: string
  privateFolder: string
  file: string
  changeFile?: string
  markdown: string
}

export interface Saved extends Place {
  record: HandoffRecord
}

/** Writes the file, unless it has changed from that version, and sees that all of it is there. No link is followed. */
async function writeWhole($: EngineInterface, path: string, text: string, ifVersion: number): Promise<boolean> {
  if (!(await $.fs.write(path, text, { ifVersion })).isSet) return false
  const { size } = await $.fs.stat(path)
  if (size === new TextEncoder().encode(text).length) return true
  throw new Error(`${path} is ${size === 0 ? 'empty' : 'cut short'} after it was written`)
}

async function replace($: EngineInterface, path: string, text: string): Promise<void> {
  const stat = await $.fs.stat(path).catch(() => undefined)
  if (stat?.isLink) throw new Error(`${path} is a symbolic link; remove it`)
  if (!(await writeWhole($, path, text, stat?.version ?? 0)))
    throw new Error(`${path} was changed while it was being written`)
}

/**
 * Writes the handoff's Markdown under an id that no other has. With a change in progress it goes to the private
 * folder, since the change folder gets a copy without the user's words.
 */
export async function saveDocument(
  $: EngineInterface,
  state: State,
  material: Material,
  wanted: string,
): Promise<Place> {
  const { setting, change } = material
  const home = privateFolder(state.configFolder, setting.root)
  const changeFile =
    change && state.options.storage === 'project' && material.brief.writer !== 'built-in'
      ? `${setting.root}/${change.folder}/handoff.md`
      : undefined
  const folder = change ? home : wanted
  const createdAt = new Date().toISOString()
  const markdown = await mask($, documentOf(material, createdAt))

  const stamp = `handoff-${createdAt.replace(/[-:]|\.\d+/g, '')}`
  for (let count = 1; count <= MOST_IN_A_SECOND; count++) {
    const id = count === 1 ? stamp : `${stamp}-${count}`
    // Conversations that store in different folders still share this one, so the id is claimed here.
    if (!(await $.fs.write(`${home}/${id}.ledger.json`, '', { ifVersion: 0 })).isSet) continue
    const file = `${folder}/${id}.md`
    const place = {
      id,
      createdAt,
      folder,
      privateFolder: home,
      file,
      changeFile,
      markdown,
      reference: `${home.split('/').at(-1)}/${id}`,
    }
    const isWritten = await writeWhole($, file, markdown, 0).catch(async (error) => {
      await abandon($, place)
      throw error
    })
    if (isWritten) return place
    await $.fs.remove(`${home}/${id}.ledger.json`)
  }
  throw new Error(`every name for this second is taken in ${folder}`)
}

/** Takes back a handoff that will not be used. */
export async function abandon($: EngineInterface, { id, file, privateFolder }: Place): Promise<void> {
  await Promise.allSettled([file, `${privateFolder}/${id}.ledger.json`].map((path) => $.fs.remove(path)))
}

export interface Outcome {
  mode: HandoffRecord['mode']
  message: string
  tail: readonly Exchange[]
}

/** Stores the ledger for the next handoff to continue, replaces the change folder's copy, and makes the record. */
export async function saveLedger(
  $: EngineInterface,
  state: State,
  place: Place,
  material: Gathered & Material,
  outcome: Outcome,
): Promise<Saved> {
  const { brief, trigger } = material
  const { id, createdAt, folder, changeFile } = place
  const ledger: Ledger = {
    ...material.ledger,
    handoffs: [...material.ledger.handoffs, id],
    carried: outcome.tail.map(keyOf),
    // A clear ends the goal, so nothing would ever say that it was met. Its words stay among the user's.
    goal: outcome.mode === 'in-place' ? material.ledger.goal : undefined,
  }
  const goal = (brief.writer !== 'facts' && goalOf(brief.text)) || oneLine(ledger.firstPrompt ?? '', 160)
  const [maskedGoal] = await Promise.all([
    mask($, goal),
    replace($, `${place.privateFolder}/${id}.ledger.json`, JSON.stringify(ledger)),
  ])
  if (changeFile) await replace($, changeFile, await mask($, changeDocumentOf(material, createdAt)))
  const record: HandoffRecord = {
    format: 1,
    id,
    createdAt,
    earlier: material.ledger.handoffs,
    mode: outcome.mode,
    writer: brief.writer,
    goal: maskedGoal,
    threshold: trigger.tokens,
    tokensBefore: material.size,
    tokensAfter: {
      tokens: trigger.overhead + tokensOf(outcome.message) + tokensOfExchanges(outcome.tail),
      isEstimate: true,
    },
    growth: thinned(state.conversation.growth, GROWTH_POINTS),
    folder,
    changeFile,
  }
  return { ...place, record }
}
