/**
 * The text of a file as people save it: UTF-8, or UTF-8 or UTF-16 with a byte order mark. A plugin's TextDecoder reads
 * UTF-8 alone, and a library for the rest would add 15 ms to every start of Claude Code.
 */
export function decode(bytes: Uint8Array): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  const mark = bytes.length < 2 ? 0 : view.getUint16(0)
  if (mark !== 0xfffe && mark !== 0xfeff) return new TextDecoder().decode(bytes)
  const unitAt = (at: number): number => (at + 1 < bytes.length ? view.getUint16(at, mark === 0xfffe) : 0xfffd)
  const units = Array.from({ length: (bytes.length - 1) >> 1 }, (_, index) =>
    String.fromCharCode(unitAt(2 + index * 2)),
  )
  return units.join('').replace(/\p{Cs}/gu, '\ufffd')
}
