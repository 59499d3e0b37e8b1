// Tells a policy's kind by its content: consoles name their downloads as they please.

import { PREFERENCE_DOMAIN } from '../../../platforms/macos.ts'
import { type Parsed, parseSettings } from '../../policy/parse.ts'
import { policyHolders, policyOfPlist } from '../../policy/profile.ts'
import { isDictionary, type Settings } from '../../policy/settings.ts'
import { ProblemError } from '../../shared/problem.ts'
import { decode } from '../../shared/text.ts'
import type { PolicyFile } from './policy.ts'
import { POLICY_KEY, parseRegFile, RegFault } from './reg-file.ts'

type Found = Pick<PolicyFile, 'settings' | 'plist' | 'registry'>

/** JSON that Claude Code would not read. */
export class SyntaxProblem extends ProblemError {
  readonly line?: number

  constructor(where: string, fault: string, line?: number) {
    super(
      `${where} ${fault}${line ? ` (line ${line})` : ''}, so Claude Code could not read it.`,
      'Fix it and try again. A policy is strict JSON, a property list, a profile or a .reg file.',
    )
    this.line = line
  }
}

/** The identifier of CMS signed data, with which a signed profile starts. */
const SIGNED_DATA = Buffer.from('06092a864886f70d010702', 'hex')

const IF_NONE = 'If the fleet has no Claude Code policy, say --no-existing-policy.'

function settingsIn(parsed: Parsed, where: string): Settings {
  if ('settings' in parsed) return parsed.settings
  throw new SyntaxProblem(where, parsed.fault, parsed.line)
}

function fromRegistry(text: string, path: string): Found {
  try {
    const registry = parseRegFile(text)
    return { registry, settings: settingsIn(parseSettings(registry.value), `The Settings value in ${path}`) }
  } catch (error) {
    if (!(error instanceof RegFault)) throw error
    throw new ProblemError(
      `${path} cannot be read as a policy: ${error.message}.`,
      `Export it from a managed machine with: reg export ${POLICY_KEY} policy.reg\n${IF_NONE}`,
    )
  }
}

async function plistIn(content: Uint8Array | string, path: string): Promise<Settings> {
  const { parseBinaryPlist, parseXmlPlist } = await import('./typed-plist.ts')
  try {
    const document = typeof content === 'string' ? parseXmlPlist(content) : parseBinaryPlist(content)
    if (isDictionary(document)) return document
    throw new Error('its top level is not a dictionary')
  } catch (error) {
    throw new ProblemError(
      `${path} cannot be read as a property list: ${(error as Error).message.split('\n')[0]}`,
      'Download it again from your MDM, or check it with "plutil -lint".',
    )
  }
}

async function fromPlist(content: Uint8Array | string, path: string): Promise<Found> {
  const document = await plistIn(content, path)
  if ('EncryptedPayloadContent' in document) {
    throw new ProblemError(`${path} is an encrypted profile.`, 'Name the profile as it was before encryption.')
  }
  const [holder, ...others] = policyHolders(document)
  if (!holder) {
    throw new ProblemError(`${path} has no payload for ${PREFERENCE_DOMAIN}.`, `Name the profile that has. ${IF_NONE}`)
  }
  if (others.length > 0) {
    throw new ProblemError(
      `${path} sets ${PREFERENCE_DOMAIN} in ${others.length + 1} places, and macOS does not say which of them wins.`,
      'Join them into one payload and try again.',
    )
  }
  return { plist: { document, holder }, settings: settingsIn(policyOfPlist(holder), path) }
}

async function ofAnyKind(bytes: Uint8Array, text: string, path: string): Promise<Found> {
  const start = text.trimStart()
  if (start.startsWith('bplist')) return fromPlist(bytes, path)
  if (Buffer.from(bytes.subarray(0, 32)).includes(SIGNED_DATA) || /^-----BEGIN (?:PKCS7|CMS)/.test(start)) {
    throw new ProblemError(
      `${path} is a signed profile, and a change would break its signature.`,
      'Unsign it with "security cms -D -i SIGNED -o UNSIGNED", merge that, and sign the result again.',
    )
  }
  // An empty file is more often a failed download than a fleet without policy.
  if (start === '') throw new ProblemError(`${path} is empty.`, `Save the fleet's policy in it. ${IF_NONE}`)
  if (/[\0\ufffd]/.test(text)) {
    throw new ProblemError(
      `${path} is neither UTF-8 nor UTF-16 with a byte order mark, so some of its characters would be lost.`,
      'Save it as UTF-8 and try again.',
    )
  }
  if (/^(?:Windows Registry|REGEDIT)/.test(start)) return fromRegistry(text, path)
  if (!start.startsWith('<')) return { settings: settingsIn(parseSettings(text), path) }
  const isIntuneFragment = /<(?:plist|dict|key)\b/.exec(start)?.[0] === '<key'
  return fromPlist(isIntuneFragment ? `<dict>${text}</dict>` : text, path)
}

/** A file in a managed folder is JSON or blank, since Claude Code reads nothing else there. */
export async function parsePolicyFile(
  bytes: Uint8Array,
  place: string,
  isInFolder = false,
): Promise<Omit<PolicyFile, 'isPrivate'>> {
  const text = decode(bytes)
  const found =
    isInFolder && !text.trimStart().startsWith('{')
      ? { settings: settingsIn(parseSettings(text), place) }
      : await ofAnyKind(bytes, text, place)
  return { place, bytes, ...(!text.startsWith('bplist') && { text }), ...found }
}
