// The plist library reads reals and integers alike, so reals are disguised on the way in and come out as `Real`.
import { parse } from 'plist'
import { parseXmlStrictly } from '../../../platforms/node/plist.ts'
import { isDictionary } from '../../policy/settings.ts'
import { Real } from './policy.ts'

/** A binary list can name one array many times over, and so stand for far more than its size. */
const MAX_VALUES = 200_000

const REAL_KEY = 'real 6f1c1f0e'
const XML_REAL = /<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|<!--[\s\S]*?(?:-->|$)|(<real\s*>[^<]*<\/real\s*>)/g

/** The marker of a binary real, and that of data of the same length. */
const DATA_FOR_REAL: Record<number, number> = { 34: 0x44, 35: 0x48 }

function unfolded(root: unknown): unknown {
  let count = 0
  const copy = (value: unknown): unknown => {
    if (++count > MAX_VALUES) throw new Error(`it holds more than ${MAX_VALUES} values`)
    if (value instanceof Date && !/^\d{4}-/.test(value.toJSON() ?? '')) throw new Error('it holds an impossible date')
    if (Array.isArray(value)) return value.map(copy)
    if (!isDictionary(value)) return value
    if (typeof value[REAL_KEY] === 'number') return new Real(value[REAL_KEY])
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, copy(item)]))
  }
  return copy(root)
}

export function parseXmlPlist(text: string): unknown {
  const disguise = (match: string, real?: string): string =>
    real ? `<dict><key>${REAL_KEY}</key>${real}</dict>` : match
  return unfolded(parseXmlStrictly(text.replace(XML_REAL, disguise)))
}

function objectOffsets(bytes: Buffer): number[] {
  const trailer = bytes.subarray(-32)
  const width = trailer.readUInt8(6)
  const table = Number(trailer.readBigUInt64BE(24))
  const start = Math.max(0, width - 6)
  return Array.from({ length: Number(trailer.readBigUInt64BE(8)) }, (_, index) =>
    bytes.readUIntBE(table + index * width + start, width - start),
  )
}

export function parseBinaryPlist(original: Uint8Array): unknown {
  // The first reading proves that the table of objects is sound.
  parse(original)
  const bytes = Buffer.from(original)
  const reals = new Set<number>()
  for (const offset of objectOffsets(bytes)) {
    const marker = DATA_FOR_REAL[bytes.readUInt8(offset)]
    if (!marker) continue
    bytes[offset] = marker
    reals.add(offset + 1)
  }
  const createData = (data: Uint8Array): unknown => {
    const start = data.byteOffset - bytes.byteOffset
    if (!reals.has(start)) return data
    return new Real(data.length === 4 ? bytes.readFloatBE(start) : bytes.readDoubleBE(start))
  }
  return unfolded(parse(bytes, { operations: { createData } }))
}
