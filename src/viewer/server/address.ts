// Where the server listens, and how it shows that it is the one that does.
import { createHmac } from 'node:crypto'
import { hostname } from 'node:os'

export interface Address {
  /** What the socket is bound to. */
  host: string
  port: number
  /** Where this machine reaches that socket. */
  localHost: string
  /** What links say. Its `host` is the only Host that is answered. */
  url: URL
}

const LOOPBACK_OF: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' }

/** Reads `host:port`. No browser can go to "every interface", so links then carry the machine's name. */
export function addressOf(text: string): Address {
  const url = new URL(`http://${text}`)
  const host = url.hostname.replace(/^\[|\]$/g, '')
  const loopback = LOOPBACK_OF[host]
  if (loopback) url.hostname = hostname()
  return { host, port: Number(url.port || 80), localHost: loopback ?? host, url }
}

// A link gives its token to whoever holds the port, so the holder first shows that it knows the key in our state file.
export const CHALLENGE_HEADER = 'carryover-challenge'
export const PROOF_HEADER = 'carryover-proof'

export const proofOf = (key: string, challenge: string): string =>
  createHmac('sha256', key).update(challenge).digest('hex')
