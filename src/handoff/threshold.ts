/** What the client would do without us. */
export interface ClientWindow {
  model: string
  /** The model's own context window. */
  modelWindow: number
  /** The window that the client compacts against, which may be smaller. */
  window: number
  /** What the client keeps free below that window. */
  reserve: number
  /** Names the setting, when the user or the organization chose the window. */
  chosenBy?: string
  /** The user's own CLAUDE_AUTOCOMPACT_PCT_OVERRIDE. */
  percent?: number
}

export interface Threshold {
  tokens: number
  source: string
  /** Ours would leave too little room to work in. */
  isLeftAlone?: true
}

const SMALLEST_WINDOW = 100_000
/** The percent override counts from the window less its reserve, plus this. */
const PERCENT_BASE_EXTRA = 13_000

export function tokensAtClient({ window, reserve, percent }: ClientWindow): number {
  const byPercent = Math.floor(((window - reserve + PERCENT_BASE_EXTRA) * (percent ?? 100)) / 100)
  return Math.min(window - reserve, byPercent)
}

/** When to hand off. A window that a person chose is never raised, and is lowered only for a pinned threshold. */
export function chooseThreshold(client: ClientWindow, pinned?: Threshold): Threshold {
  const byModel = { tokens: /haiku/i.test(client.model) ? 100_000 : 225_000, source: `the default for ${client.model}` }
  const ceiling = {
    tokens: Math.min(Math.floor(client.modelWindow * 0.8), client.modelWindow - client.reserve),
    source: "the model's context window",
  }
  const atClient = { tokens: tokensAtClient(client), source: client.chosenBy ?? "Claude Code's own" }
  if (client.chosenBy && !pinned) return atClient
  const candidates = [pinned ?? byModel, ceiling, ...(client.chosenBy || !pinned ? [atClient] : [])]
  return candidates.reduce((lowest, candidate) => (candidate.tokens < lowest.tokens ? candidate : lowest))
}

/** The window, and below the smallest one the percentage, that make the client compact at `tokens`. */
export function windowFor(tokens: number, reserve: number): { window: number; percent?: number } {
  if (tokens + reserve >= SMALLEST_WINDOW) return { window: tokens + reserve }
  return { window: SMALLEST_WINDOW, percent: (tokens * 100) / (SMALLEST_WINDOW - reserve + PERCENT_BASE_EXTRA) }
}

/** What a context needs between its start and its handoff, lest one handoff follow another. */
export const WORKING_TOKENS = 40_000
/** A person who pins a threshold has chosen short contexts. */
const PINNED_WORKING_TOKENS = 20_000

export interface Base {
  /** What every request holds besides the messages. */
  overhead: number
  /** The size of this context's first request, where that is known. */
  start: number
}

/**
 * The threshold for one context. Where the overhead leaves too little below ours, it is the client's own. Where only
 * this context began large, with a long prompt or tail, it is as much higher as that needs.
 */
export function withRoomToWork(
  chosen: Threshold,
  own: number,
  { overhead, start }: Base,
  isPinned: boolean,
): Threshold {
  const working = isPinned ? PINNED_WORKING_TOKENS : WORKING_TOKENS
  if (own <= chosen.tokens || Math.max(overhead, start) + working <= chosen.tokens) return chosen
  if (overhead + working > chosen.tokens) return { tokens: own, source: "Claude Code's own", isLeftAlone: true }
  return { tokens: Math.min(own, start + working), source: `${chosen.source}, raised for a large start` }
}
