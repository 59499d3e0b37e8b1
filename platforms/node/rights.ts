import type { User } from '../platform.ts'

/**
 * Takes on the rights of the user behind sudo, for the whole process, and gives the function that takes root's back.
 * The kernel then refuses whatever a link in their home points at that they could not touch themselves.
 */
export function borrowRights({ ids }: User): () => void {
  if (!ids || process.geteuid?.() !== 0) return () => {}
  const groups = process.getgroups?.() ?? []
  const group = process.getegid?.() ?? 0
  process.setgroups?.([ids.gid])
  process.setegid?.(ids.gid)
  process.seteuid?.(ids.uid)
  return () => {
    process.seteuid?.(0)
    process.setegid?.(group)
    process.setgroups?.(groups)
  }
}

/** Does synchronous work with that user's rights. */
export function withRightsOf<Value>(user: User | undefined, work: () => Value): Value {
  const giveBack = user && borrowRights(user)
  try {
    return work()
  } finally {
    giveBack?.()
  }
}
