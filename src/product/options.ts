export interface Options {
  compaction: 'handoff' | 'fresh-session' | 'built-in'
  /** 0 means by model. */
  threshold: number
  writer: 'fork' | 'haiku'
  writeAhead: boolean
  storage: 'project' | 'private'
  keepDays: number
  maxConsecutiveHandoffs: number
  briefTemplate: string
  instructionsTemplate: string
  ignoreFiles: string
  viewer: string
}

export type OptionName = keyof Options

/** What one field of a manifest's `userConfig` accepts. */
export interface OptionRow<Value = unknown> {
  type: 'string' | 'number' | 'boolean' | 'directory' | 'file'
  default?: Value
  options?: Value[]
  min?: number
  max?: number
  multiple?: boolean
  required?: boolean
  sensitive?: boolean
}

export type OptionRule<Value = never> = [accepts: (value: Value) => boolean, expected: string]

export const LOWEST_THRESHOLD = 60_000

/** In the shape of the manifest's `userConfig`, which adds their texts. */
export const OPTION_ROWS: { [Name in OptionName]: OptionRow<Options[Name]> } = {
  compaction: { type: 'string', default: 'handoff', options: ['handoff', 'fresh-session', 'built-in'] },
  threshold: { type: 'number', default: 0 },
  writer: { type: 'string', default: 'fork', options: ['fork', 'haiku'] },
  writeAhead: { type: 'boolean', default: true },
  storage: { type: 'string', default: 'project', options: ['project', 'private'] },
  keepDays: { type: 'number', default: 0 },
  maxConsecutiveHandoffs: { type: 'number', default: 2 },
  briefTemplate: { type: 'string', default: '' },
  instructionsTemplate: { type: 'string', default: '' },
  ignoreFiles: { type: 'string', default: '' },
  viewer: { type: 'string', default: '' },
}

const isCount = (value: number, least: number): boolean => Number.isSafeInteger(value) && value >= least

function isPattern(source: string): boolean {
  try {
    return Boolean(RegExp(source))
  } catch {
    return false
  }
}

function isAddress(text: string): boolean {
  const port = Number(/^(?:[\w.-]+|\[[\da-f:]+\]):(\d+)$/i.exec(text)?.[1])
  return port >= 1 && port <= 65_535
}

export const OPTION_RULES: { [Name in OptionName]?: OptionRule<Options[Name]> } = {
  threshold: [
    (value) => value === 0 || isCount(value, LOWEST_THRESHOLD),
    `0 or a whole number from ${LOWEST_THRESHOLD}`,
  ],
  keepDays: [(value) => isCount(value, 0), 'a whole number from 0'],
  maxConsecutiveHandoffs: [(value) => isCount(value, 1), 'a whole number from 1'],
  ignoreFiles: [isPattern, 'a regular expression'],
  viewer: [(value) => value === '' || isAddress(value), 'blank, host:port or tailscale:PORT'],
}

function kindMissed({ type, options }: OptionRow, value: unknown, rule?: OptionRule): string | undefined {
  if (options) return options.includes(value) ? undefined : `one of ${options.join(', ')}`
  if (typeof value !== type) return type === 'boolean' ? 'true or false' : `a ${type}`
  return rule && !rule[0](value as never) ? rule[1] : undefined
}

/** What any plugin's option must be, as the end of a sentence, or undefined when the value is good. */
export function expectationMissed(row: OptionRow, value: unknown, rule?: OptionRule): string | undefined {
  const { min = -Infinity, max = Infinity } = row
  const type = row.type === 'number' || row.type === 'boolean' ? row.type : 'string'
  if (row.multiple && Array.isArray(value)) return value.map((one) => expectationMissed(row, one)).find(Boolean)
  if (typeof value === 'number' && value < min) return `at least ${min}`
  if (typeof value === 'number' && value > max) return `at most ${max}`
  return kindMissed({ ...row, type }, value, rule)
}

/** The options in force: each bad value gives way to its default and is named in `problems`. */
export function readOptions(given: Readonly<Record<string, unknown>>): { options: Options; problems: string[] } {
  const problems: string[] = []
  const entries = (Object.keys(OPTION_ROWS) as OptionName[]).map((name) => {
    const value = given[name] ?? OPTION_ROWS[name].default
    const expected = kindMissed(OPTION_ROWS[name], value, OPTION_RULES[name])
    if (!expected) return [name, value]
    problems.push(
      `The option ${name} is ${JSON.stringify(value)} but must be ${expected}. Using its default; change it in /config.`,
    )
    return [name, OPTION_ROWS[name].default]
  })
  return { options: Object.fromEntries(entries), problems }
}

/** The threshold that AUTO_HANDOFF_TOKENS gives (`80000`, `80,000` or `80k`), or undefined for a bad value. */
export function tokensOfVariable(value: string): number | undefined {
  const tokens = Number(
    value
      .trim()
      .replace(/[,_](?=\d{3})/g, '')
      .replace(/k$/i, 'e3'),
  )
  return isCount(tokens, LOWEST_THRESHOLD) ? tokens : undefined
}

/** Whether an environment variable is on, as Claude Code reads its own. */
export const isSwitchedOn = (value: unknown): boolean => /^(?:1|true|yes|on)$/i.test(String(value).trim())
