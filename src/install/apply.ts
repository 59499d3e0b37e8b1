import { basename, dirname, join } from 'node:path'
import type { NodeHost } from '../../platforms/node/host.ts'
import { followLinks } from '../../platforms/node/locate.ts'
import { borrowRights } from '../../platforms/node/rights.ts'
import {
  contentNow,
  putFile,
  removeFile,
  removeIfEmpty,
  removeTree,
  requireWritable,
} from '../../platforms/node/staging.ts'
import { isSound, lookAt, requireEnterable, seizeAndRemove, trustWayTo } from '../../platforms/node/trust.ts'
import { isSameContent } from '../plan/bytes.ts'
import { type Change, type FileChange, fileChanges, isShared, type Plan } from '../plan/plan.ts'
import { ProblemError } from '../shared/problem.ts'
import { writeProblem } from './write-problem.ts'

class Applier {
  readonly #host: NodeHost
  readonly #plan: Plan
  /** Root, on a platform where files have owners. */
  readonly #isRoot: boolean

  constructor(host: NodeHost, plan: Plan) {
    this.#host = host
    this.#plan = plan
    this.#isRoot = plan.scope === 'managed' && host.platform.managedOwner !== undefined && process.geteuid?.() === 0
  }

  /** Finds what it can before the first change, so that a refusal leaves nothing half done. */
  check(): void {
    for (const change of this.#plan.changes) {
      // The plugin's folder is reclaimed before its files are written.
      if (change.kind === 'file' && change.role === 'plugin') continue
      const path = this.#placeOf(change)
      if (change.kind === 'reclaim' && this.#isRoot) [dirname(dirname(path)), dirname(path)].forEach(requireEnterable)
    }
    for (const change of fileChanges(this.#plan).filter(isShared)) {
      this.#requireUnchanged(change)
      requireWritable(this.#placeOf(change))
    }
  }

  #placeOf(change: Change): string {
    const { platform, locate, isImage } = this.#host
    const { folder, scope } = this.#plan
    // An image's links cannot lead out of it, and whoever names an image vouches for its owners.
    if (this.#isRoot && !isImage) trustWayTo(folder, change.path)
    if (change.path === '.') return locate(folder)
    const inFull = platform.join(folder, change.path)
    // A dotfile manager's link stays a link.
    if (change.kind === 'file' && isShared(change) && scope === 'user') return followLinks(locate(inFull))
    const parent = dirname(change.path)
    return join(locate(parent === '.' ? folder : platform.join(folder, parent)), basename(change.path))
  }

  make(change: Change): void {
    const path = this.#placeOf(change)
    if (change.kind === 'file') this.#makeFile(change, path)
    else if (change.kind === 'prune') removeIfEmpty(path)
    else if (this.#isRoot && (change.kind === 'clear' || !isSound(path))) seizeAndRemove(path)
    else if (change.kind === 'clear') removeTree(path)
  }

  #makeFile(change: FileChange, path: string): void {
    const lastCheck = (): void => this.#requireUnchanged(change)
    if (!change.after) {
      lastCheck()
      removeFile(path)
      return
    }
    const like = change.like ? this.#placeOf({ ...change, path: change.like }) : isShared(change) ? path : undefined
    putFile({ path, bytes: change.after, mode: change.isExecutable ? 0o755 : 0o644 }, like, lastCheck)
  }

  #requireUnchanged(change: FileChange): void {
    if (!isShared(change)) return
    const path = this.#placeOf(change)
    const stats = lookAt(path)
    if (stats?.isSymbolicLink()) {
      throw new ProblemError(
        `${path} is a link, and root does not write through links.`,
        'Make the change in the file that it leads to, or run setup with --target drop-in.',
      )
    }
    const now = stats ? contentNow(path) : null
    if (isSameContent(now, change.before ?? null) || isSameContent(now, change.after)) return
    throw new ProblemError(
      `${path} changed while Carryover was at work, and was left as it is.`,
      'Run the command again.',
    )
  }
}

/** Makes a plan's changes in order, the user's with the user's own rights. */
export function applyPlan(host: NodeHost, plan: Plan): void {
  const applier = new Applier(host, plan)
  const giveBack = plan.scope === 'user' ? borrowRights(host.user) : undefined
  const umask = process.umask(plan.scope === 'managed' ? 0o022 : 0o077)
  try {
    applier.check()
    for (const change of plan.changes) applier.make(change)
  } catch (error) {
    throw writeProblem(error, plan.folder)
  } finally {
    process.umask(umask)
    giveBack?.()
  }
}
