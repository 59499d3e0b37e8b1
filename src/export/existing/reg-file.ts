// Reads the one value that Claude Code takes from a .reg file, and keeps the rest of the file as it is.
import { REGISTRY_KEY, REGISTRY_VALUE } from '../../../platforms/windows.ts'

export const REG_HEADER = 'Windows Registry Editor Version 5.00'
export const POLICY_KEY = `HKEY_LOCAL_MACHINE\\${REGISTRY_KEY}`

export interface RegFile {
  /** The file's text before the value's data, and after it. */
  head: string
  tail: string
  /** REG_EXPAND_SZ rather than REG_SZ. */
  isExpandable: boolean
  value: string
}

export class RegFault extends Error {}

// Registry Editor writes a string's line breaks as they are, so a string may span lines. Hex data does so with "\".
const STRING = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"`
const OTHER_DATA = String.raw`-|dword:[\da-f]{1,8}|hex(?:\([\da-f]+\))?:[\da-f,]*(?:\\\n[ \t]*[\da-f,]*)*`
const KEY_LINE = String.raw`\[(?<key>[^\n]*)\]`
const VALUE_LINE = String.raw`(?<name>@|${STRING})[ \t]*=[ \t]*(?<data>${STRING}|${OTHER_DATA})`
const LINE = String.raw`[ \t]*(?:(?:${KEY_LINE}|${VALUE_LINE})[ \t]*)?(?:;[^\n]*)?(?:\n|$)`

// Windows knows only the first two; Wine writes the others.
const ESCAPES: Record<string, string> = { '\\': '\\', '"': '"', n: '\n', r: '\r' }

function unescaped(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(.)/gs, (sequence, letter: string) => {
    const character = ESCAPES[letter]
    if (character) return character
    throw new RegFault(`its ${REGISTRY_VALUE} value holds ${sequence}, where a backslash must be doubled`)
  })
}

function stringIn(data: string): string {
  if (data.startsWith('"')) return unescaped(data)
  if (!/^hex\([12]\):/i.test(data)) throw new RegFault(`its ${REGISTRY_VALUE} value is not a string`)
  const digits = data.slice('hex(2):'.length).replace(/[\s\\,]/g, '')
  if (digits.length % 4 !== 0) throw new RegFault(`its ${REGISTRY_VALUE} value is not whole UTF-16`)
  return Buffer.from(digits, 'hex').toString('utf16le').replace(/\0$/, '')
}

const isPolicyKey = (key: string): boolean => key.toLowerCase() === POLICY_KEY.toLowerCase()

const deletesPolicyKey = (key: string): boolean =>
  key.startsWith('-') && `-${POLICY_KEY}\\`.toLowerCase().startsWith(`${key.toLowerCase()}\\`)

/** Where the data lies that the value has once the whole file is imported. */
function lastAssignment(text: string): [start: number, end: number] | undefined {
  const line = new RegExp(LINE, 'diy')
  let isInKey = false
  let found: [number, number] | undefined
  for (let at = REG_HEADER.length; at < text.length; at = line.lastIndex) {
    line.lastIndex = at
    const match = line.exec(text)
    if (!match) throw new RegFault(`line ${text.slice(0, at).split('\n').length} is neither a key nor a value`)
    const { key, name, data } = match.groups ?? {}
    if (key !== undefined) {
      isInKey = isPolicyKey(key)
      if (deletesPolicyKey(key)) found = undefined
    } else if (isInKey && name?.toLowerCase() === `"${REGISTRY_VALUE.toLowerCase()}"`) {
      found = data === '-' ? undefined : match.indices?.groups?.data
    }
  }
  return found
}

export function parseRegFile(saved: string): RegFile {
  const text = `${saved.replace(/\r\n?/g, '\n').trim()}\n`
  if (!text.startsWith(REG_HEADER)) throw new RegFault(`it does not start with "${REG_HEADER}"`)
  const range = lastAssignment(text)
  if (!range) throw new RegFault(`it sets no ${REGISTRY_VALUE} value under ${POLICY_KEY}`)
  const data = text.slice(...range)
  return {
    head: text.slice(0, range[0]),
    tail: text.slice(range[1]),
    isExpandable: /^hex\(2\)/i.test(data),
    value: stringIn(data),
  }
}
