// What a property list holds beyond JSON's values: reals, dates and data.
import { isObject, type Settings } from '../../policy/settings.ts'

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

export const isDictionary = (value: unknown): value is Settings =>
  isObject(value) && Object.getPrototypeOf(value) === Object.prototype
