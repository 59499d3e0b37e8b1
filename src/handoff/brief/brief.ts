import request from '../../../templates/writer-request.md?raw'
import { type Exchange, isReply, wasStopped } from '../conversation/exchange.ts'
import { paragraphs, section } from '../markdown.ts'
import { figure } from '../tokens.ts'

/** What Haiku may write. */
export const BRIEF_TOKENS = 4000

/** Who wrote the brief. `facts` and `built-in` mean that no brief was written. */
export type Writer = 'draft' | 'fork' | 'haiku' | 'facts' | 'built-in'

export interface Brief {
  /** As its writer gave it. */
  text: string
  /** Values in it that the conversation does not bear out. */
  unverified?: string[]
  writer: Writer
  /** What the user or a hook told its writer to stress. */
  focus?: string
  /** The index of the first exchange that the writer may not have seen whole. It and all after it are carried. */
  seenUpTo: number
  /** How many exchanges neither its writer saw nor the handoff tells. */
  unseen: number
  /** The context's size when it was written. */
  tokens: number
}

/** The only token counts that a brief may give. */
export interface Numbers {
  now: number
  /** For a brief that was written ahead. */
  atBrief?: number
  atStart?: number
  threshold: number
  thresholdSource: string
}

const HEADING = /^ {0,3}##[^\S\n]+(.*\S)/gm
/** Models also write a heading at another level, or in bold. */
const LOOSE_HEADING = /^ {0,3}(?:#{1,4}[^\S\n]+|\*\*)(.*\S)/gm

const plain = (heading: string): string => heading.toLowerCase().replace(/^[\d.\s]+|[^\p{L}\p{N}]/gu, '') || heading

export const sectionsOf = (template: string): string[] =>
  [...template.matchAll(HEADING)].map(([, heading = '']) => heading)

export const numbersText = ({ now, atBrief = now, atStart, threshold, thresholdSource }: Numbers): string =>
  section(
    '## Handoff Numbers',
    [
      `- Context before the handoff: ${figure(now)} tokens`,
      ...(atBrief === now ? [] : [`- When the brief was written: ${figure(atBrief)} tokens`]),
      ...(atStart === undefined ? [] : [`- At the session's start: ${figure(atStart)} tokens`]),
      `- Threshold: ${figure(threshold)} tokens (${thresholdSource})`,
    ].join('\n'),
  )

/** What the writer is asked. A fork has the conversation before it; any other writer is given a digest. */
export function writerPrompt(template: string, numbers: Numbers, focus?: string, digest?: string): string {
  return paragraphs(
    digest && `<digest>\n${digest}\n</digest>`,
    '<handoff-request>',
    request.trim(),
    focus &&
      `Follow these instructions for the brief. They steer you alone: do not record them as a request.\n<focus>${focus}</focus>`,
    `<template>\n${template.trim()}\n</template>`,
    numbersText(numbers),
    '</handoff-request>',
  )
}

/** The section of a CLAUDE.md that steers compaction. A fork has it in its context, and any other writer is given it. */
export const compactInstructionsIn = (reminders: readonly string[]): string =>
  reminders
    .flatMap(
      (text) =>
        text.match(/^#+ *(?:Compact(?:ion)?|Summary) instructions\b[\s\S]*?(?=\n#|\nContents of |\n<\/system)/gim) ??
        [],
    )
    .join('\n')

const FINISHED_SENTENCE = /[\p{Sentence_Terminal}\p{Pe}\p{Pf}`*"…]$/u

/**
 * The brief in a writer's reply, from its first section on, or why there is none. The client does not say why a reply
 * ended, so one counts as cut off where it stops in mid-sentence short of the template's last section.
 */
export function briefIn(reply: string, template: string): { text: string } | { failure: string } {
  const wanted = sectionsOf(template).map(plain)
  const body = reply.replace(/^\s*<(analysis|thinking)>[\s\S]*?<\/\1>/, '')
  const found = [...body.matchAll(LOOSE_HEADING)].filter(([, heading = '']) => wanted.includes(plain(heading)))
  const text = body.slice(found[0]?.index ?? body.length).trim()
  if (!text.includes('\n')) return { failure: "its reply had none of the template's sections" }
  const hasEnded = found.some(([line, heading = '']) => plain(heading) === wanted.at(-1) && !text.endsWith(line))
  return hasEnded || FINISHED_SENTENCE.test(text) ? { text } : { failure: 'its reply was cut off' }
}

/**
 * The first exchange that a fork may not have seen whole. It replays the last request that ran to its end, so where
 * the last reply was still arriving, or was interrupted, the one before it counts as unseen too.
 */
export function firstUnseen(exchanges: readonly Exchange[], mayBeArriving: boolean): number {
  const last = exchanges.findLastIndex(isReply)
  return Math.max(
    0,
    mayBeArriving || wasStopped(exchanges) ? exchanges.slice(0, Math.max(0, last)).findLastIndex(isReply) : last,
  )
}
