/** Something that a person can put right: what is wrong and what to do about it, each in whole sentences. */
export interface Problem {
  cause: string
  fix: string
}

/** A problem that stops the work, as opposed to a bug of ours. The message is its cause. */
export class ProblemError extends Error {
  readonly fix: string

  constructor(cause: string, fix: string) {
    super(cause)
    this.fix = fix
  }
}

/** For `catch`, where a failure changes nothing. */
export const ignore = (): undefined => {}
