import type { EngineInterface } from 'claude-code'
import brief from '../../../templates/brief.md?raw'
import instructions from '../../../templates/instructions.md?raw'
import { sectionsOf } from '../../handoff/brief/brief.ts'
import { fingerprint } from '../../handoff/ref.ts'
import { stateFolder } from '../../store/paths.ts'
import { entriesOf, pathFrom, readText, writeFile } from '../client/files.ts'
import type { State } from '../state.ts'
import { alertOnce, causeOf } from '../ui/log.ts'

const DEFAULTS = { brief, instructions }
const MOST_BYTES = 16 * 1024

type Name = keyof typeof DEFAULTS

/** The fingerprint of each default as it was copied, by which an unedited copy is known. */
interface Copies {
  format: 1
  copied: Partial<Record<Name, string>>
}

/** Copies each default to the config folder, where it is missing or is an unedited copy of an older one. */
export async function copyTemplates($: EngineInterface, state: State): Promise<void> {
  const folder = stateFolder(state.configFolder)
  const present = new Set((await entriesOf($, folder)).map(({ name }) => name))
  const before = present.has('templates.json') ? await readText($, `${folder}/templates.json`) : ''
  const copies: Copies = { format: 1, copied: before ? { ...JSON.parse(before).copied } : {} }
  for (const [name, text] of Object.entries(DEFAULTS) as [Name, string][]) {
    const [path, latest] = [`${folder}/${name}.md`, fingerprint(text.trim())]
    if (present.has(`${name}.md`)) {
      if (copies.copied[name] === latest) continue
      const found = fingerprint((await readText($, path, MOST_BYTES).catch(() => '')).trim())
      if (found !== copies.copied[name] && found !== latest) continue
    }
    await writeFile($, path, text)
    copies.copied[name] = latest
  }
  const after = `${JSON.stringify(copies)}\n`
  if (after !== before) await writeFile($, `${folder}/templates.json`, after)
}

/** The user's template, or the default with one notice where theirs cannot be used. */
export async function template($: EngineInterface, state: State, name: Name): Promise<string> {
  const folder = stateFolder(state.configFolder)
  const chosen = state.options[`${name}Template`].trim()
  const path = await pathFrom($, chosen || `${name}.md`, folder)
  try {
    const text = await readText($, path, MOST_BYTES)
    if (!text.trim()) throw new Error('it is empty')
    if (name === 'brief' && sectionsOf(text).length === 0) throw new Error('it has no ## heading')
    return text
  } catch (error) {
    const isMissing = causeOf(error).includes('ENOENT')
    const fix = chosen ? `Fix it, or clear the ${name}Template option.` : 'Fix it, or delete it.'
    if (chosen || !isMissing) {
      await alertOnce(
        $,
        state,
        `Using the default ${name} template, not ${path}: ${isMissing ? 'it is missing' : causeOf(error)}. ${fix}`,
      )
    }
    return DEFAULTS[name]
  }
}
