import { build, defaultBuildOperations, type PlistValue } from 'plist'
import { Real } from '../existing/values.ts'
import { assertFits } from './fits.ts'

const operations = {
  typeOf: (value: unknown) => (value instanceof Real ? 'number' : defaultBuildOperations.typeOf(value)),
}

export function plistText(value: unknown): string {
  assertFits(value, 'a property list')
  return `${build(value as PlistValue, { indent: '\t', operations })}\n`
}

/** The keys and values alone, without the `plist` and `dict` around them, as Intune's preference file is. */
export function plistFragment(text: string): string {
  return /<dict>\n(.*)\t<\/dict>/s.exec(text)?.[1] ?? ''
}
