/** Whether an environment variable is on, as Claude Code reads its own. */
export const isSwitchedOn = (value: unknown): boolean => /^(?:1|true|yes|on)$/i.test(String(value).trim())
