// Stored values. A file that is damaged or too large counts as missing.
import { ignore } from '../shared/problem.ts'
import type { Store } from './paths.ts'

/** The most that the client reads or writes in one call. A larger value goes on in `NAME.1`, `NAME.2` and so on. */
export const PART_BYTES = 4 * 1024 * 1024
const MOST_PARTS = 16

const partOf = (path: string, part: number): string => (part ? `${path}.${part}` : path)

function partsOf(value: unknown): (string | Uint8Array)[] {
  const text = JSON.stringify(value)
  if (text.length * 3 < PART_BYTES) return [text]
  const bytes = new TextEncoder().encode(text)
  const length = Math.floor(bytes.length / PART_BYTES) + 1
  if (length > MOST_PARTS) throw new Error('it is over 64 MiB')
  return Array.from({ length }, (_, part) => bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES))
}

/** Writes a value if the name is free, and says whether it was. */
export async function createJson(store: Store, path: string, value: unknown): Promise<boolean> {
  const { files } = store
  const [first = '', ...rest] = partsOf(value)
  try {
    if (!(await files.create(path, first))) return false
    for (const [index, part] of rest.entries()) await files.write(partOf(path, index + 1), part)
    return true
  } catch (error) {
    // A full disk leaves the name with nothing in it. What another process has written there is whole.
    if (!(await readJson(store, path))) await removeJson(store, path).catch(ignore)
    throw error
  }
}

/** Replaces a file in one step, so that nobody finds half of it, and a link in its place is never followed. */
export async function replaceFile({ files }: Store, path: string, data: string | Uint8Array): Promise<void> {
  const staged = `${path}.${Math.random().toString(36).slice(2)}.tmp`
  try {
    await files.create(staged, data)
    await files.rename(staged, path)
  } catch (error) {
    await files.remove(staged).catch(ignore)
    throw error
  }
}

export async function writeJson(store: Store, path: string, value: unknown): Promise<void> {
  for (const [index, part] of [...partsOf(value).entries()].reverse()) {
    await replaceFile(store, partOf(path, index), part)
  }
}

export async function removeJson({ files }: Store, path: string): Promise<void> {
  await files.remove(path)
  for (let part = 1; await files.kindOf(partOf(path, part)); part++) await files.remove(partOf(path, part))
}

export async function readJson<Shape>(
  { files }: Pick<Store, 'files'>,
  path: string,
): Promise<Partial<Shape> | undefined> {
  try {
    // The client's decoder cannot stream, so the parts are joined first.
    let bytes = (await files.read(path, { length: PART_BYTES })) ?? new Uint8Array()
    for (let part = 1; part < MOST_PARTS && bytes.length === part * PART_BYTES; part++) {
      const more = (await files.read(partOf(path, part), { length: PART_BYTES })) ?? []
      const joined = new Uint8Array(bytes.length + more.length)
      joined.set(bytes)
      joined.set(more, bytes.length)
      bytes = joined
    }
    return bytes.length > 0 ? Object(JSON.parse(new TextDecoder().decode(bytes))) : undefined
  } catch {
    return undefined
  }
}

/** Whether a value has the kinds of a model's fields. A list's items are each held to the model's first, if it has one. */
export function fits(value: unknown, model: unknown): boolean {
  if (Array.isArray(model))
    return Array.isArray(value) && (model.length === 0 || value.every((item) => fits(item, model[0])))
  if (typeof model !== 'object') return typeof value === typeof model
  for (const name in model) if (!fits(Object(value)[name], model[name as keyof object])) return false
  return true
}
