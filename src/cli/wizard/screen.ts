import { printable, wrap } from '../../shared/text.ts'
import type { Block, Tone } from './draw.tsx'

/** Shows blocks together, with a blank line after them. */
export type Show = (...blocks: Block[]) => void

export const say = (text: string, tone?: Tone): Block => ({ kind: 'text', text, tone })

function plainText(block: Block): string {
  if (block.kind === 'facts') return block.rows.map(([label, value]) => wrap(`${label}: ${value}`)).join('\n')
  if (block.kind !== 'text') return block.text.trimEnd()
  return wrap(block.tone === 'warning' ? `Warning: ${block.text}` : block.text)
}

async function drawer(): Promise<(block: Block) => string> {
  if (!process.stdout.isTTY) return (block) => printable(plainText(block))
  // ink and prompts ignore NO_COLOR, and read FORCE_COLOR once, as they load.
  if (process.env.NO_COLOR) process.env.FORCE_COLOR = '0'
  return (await import('./draw.tsx')).draw
}

export async function openScreen(): Promise<Show> {
  const draw = await drawer()
  return (...blocks) => {
    if (blocks.length > 0) process.stdout.write(`${blocks.map(draw).join('\n')}\n\n`)
  }
}
