// A link gives its token to whoever holds the port, so the holder first shows that it knows the key in our state file.
import { createHmac } from 'node:crypto'

export const CHALLENGE_HEADER = 'carryover-challenge'
export const PROOF_HEADER = 'carryover-proof'

export const proofOf = (key: string, challenge: string): string =>
  createHmac('sha256', key).update(challenge).digest('hex')
