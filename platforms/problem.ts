/** A failure that the user can mend, as opposed to a bug of ours. The message names the cause. */
export class Problem extends Error {
  /** What to do about it. */
  readonly mend: string

  constructor(cause: string, mend: string) {
    super(cause)
    this.mend = mend
  }
}
