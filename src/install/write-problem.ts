import { dirname } from 'node:path'
import { ProblemError } from '../shared/problem.ts'

const FULL = ['the disk is full', 'Free some space'] as const
const DENIED = ['permission is denied', 'Make it writable'] as const
const IN_THE_WAY = ['something else has that name', 'Move it away'] as const

const CAUSES: Record<string, readonly [cause: string, fix: string]> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: ['the file system is read-only', 'Make it writable'],
  EEXIST: IN_THE_WAY,
  EISDIR: IN_THE_WAY,
  ENOTDIR: IN_THE_WAY,
  EBUSY: ['it is in use, or is a mount of its own', 'Close what holds it, or mount its folder instead'],
  ENOENT: ['it went missing meanwhile', 'Let any other Carryover command finish'],
}

/** A failure of the file system as something that the user can fix. Any other error is given back as it is. */
export function writeProblem(error: unknown, folder: string): unknown {
  const { code, syscall, path, dest } = error as NodeJS.ErrnoException & { dest?: string }
  if (!code || !syscall) return error
  const named = dest ?? path
  const place = named?.endsWith('.tmp') ? dirname(named) : (named ?? folder)
  const [cause, fix] = CAUSES[code] ?? [`the system reports ${code}`, 'Check the disk']
  return new ProblemError(
    `${place} cannot be written: ${cause}.`,
    `${fix}, then run the command again. No file was left half written.`,
  )
}
