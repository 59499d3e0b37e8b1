/** What the client would do without us. */
export interface ClientTrigger {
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
}

const SMALLEST_WINDOW = 100_000
/** The percent override counts from the window less its reserve, plus this. */
const PERCENT_BASE_EXTRA = 13_000

export function tokensAtClient({ window, reserve, percent }: ClientTrigger): number {
  const byPercent = Math.floor(((window - reserve + PERCENT_BASE_EXTRA) * (percent ?? 100)) / 100)
  return Math.min(window - reserve, byPercent)
}

/** When to hand off. A window that a person chose is never raised, and is lowered only for a pinned threshold. */
export function chooseThreshold(client: ClientTrigger, pinned?: Threshold): Threshold {
  const byModel = { tokens: /haiku/i.test(client.model) ? 100_000 : 225_000, source: `the default for ${client.model}` }
  const ceiling = {
    tokens: Math.min(Math.floor(client.modelWindow * 0.8), client.modelWindow - client.reserve),
    source: "the model's context window",
  }
  const atClient = { tokens: tokensAtClient(client), source: client.chosenBy ?? "Claude Code's own trigger" }
  if (client.chosenBy && !pinned) return atClient
  const candidates = [pinned ?? byModel, ceiling, ...(client.chosenBy || !pinned ? [atClient] : [])]
  return candidates.reduce((lowest, candidate) => (candidate.tokens < lowest.tokens ? candidate : lowest))
}

/** The window, and below the smallest one the percentage, that make the client compact at `tokens`. */
export function windowFor(tokens: number, reserve: number): { window: number; percent?: number } {
  if (tokens + reserve >= SMALLEST_WINDOW) return { window: tokens + reserve }
  return { window: SMALLEST_WINDOW, percent: (tokens * 100) / (SMALLEST_WINDOW - reserve + PERCENT_BASE_EXTRA) }
}
