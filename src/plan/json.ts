import { isObject } from '../policy/settings.ts'

/** Equal as JSON values: the order of keys does not count. */
export function isSameValue(one: unknown, other: unknown): boolean {
  if (Array.isArray(one) && Array.isArray(other)) {
    return one.length === other.length && one.every((item, index) => isSameValue(item, other[index]))
  }
  if (!isObject(one) || !isObject(other)) return one === other
  const keys = Object.keys(one)
  const isShared = (key: string): boolean => Object.hasOwn(other, key) && isSameValue(one[key], other[key])
  return keys.length === Object.keys(other).length && keys.every(isShared)
}

export const jsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`
