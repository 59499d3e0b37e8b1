// What a screen shows, however it is drawn.

export type Tone = 'plain' | 'heading' | 'warning' | 'done' | 'faint'

export type Block =
  | { kind: 'text'; text: string; tone?: Tone }
  | { kind: 'facts'; rows: [label: string, value: string][] }
  | { kind: 'diff'; text: string }
  /** To be copied: never wrapped or styled. */
  | { kind: 'verbatim'; text: string }

export const MARKS: Partial<Record<Tone, string>> = { warning: '!', done: '✓' }
