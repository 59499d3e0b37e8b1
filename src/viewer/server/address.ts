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
