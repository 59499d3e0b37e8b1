export const EXIT = { done: 0, failed: 1, usage: 2, leftToPerson: 3, cancelled: 130 } as const

export type ExitCode = (typeof EXIT)[keyof typeof EXIT]

/** The command line is wrong or incomplete. The message names the flag that fixes it. */
export class UsageError extends Error {}

/** The user backed out before anything was changed. */
export class Cancelled extends Error {}
