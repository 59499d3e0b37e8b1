import { REGISTRY_VALUE } from '../../../platforms/windows.ts'
import { POLICY_KEY, REG_HEADER, type RegFile } from '../existing/reg-file.ts'

export const EMPTY_REG_FILE: RegFile = {
  head: `${REG_HEADER}\n\n[${POLICY_KEY}]\n"${REGISTRY_VALUE}"=`,
  tail: '\n',
  isExpandable: false,
  value: '',
}

function hexData(text: string): string {
  const bytes = Buffer.from(`${text}\0`, 'utf16le').toString('hex')
  return bytes.replace(/..(?=.)/g, '$&,').replace(/.{72}(?=.)/g, '$&\\\n  ')
}

/** The file with another value, which must be one line, as Registry Editor saves it: UTF-16 with a mark, and CRLF. */
export function regBytes({ head, tail, isExpandable }: RegFile, value: string): Uint8Array {
  const data = isExpandable ? `hex(2):${hexData(value)}` : `"${value.replace(/[\\"]/g, '\\$&')}"`
  return Buffer.from(`\ufeff${head}${data}${tail}\n`.replaceAll('\n', '\r\n'), 'utf16le')
}
