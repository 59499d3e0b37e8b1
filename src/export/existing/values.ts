/** A property list's `<real>`. As a plain number, 48.0 would be written back as the integer 48. */
export class Real {
  readonly value: number

  constructor(value: number) {
    this.value = value
  }

  toJSON(): number {
    return this.value
  }

  toString(): string {
    return Object.is(this.value, -0) ? '-0' : String(this.value)
  }
}
