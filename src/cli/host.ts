import { type NodeHost, nodeHost } from '../../platforms/node/host.ts'
import type { PlatformName } from '../../platforms/platform.ts'
import { UsageError } from './errors.ts'

export interface ImageFlags {
  root?: string
  platform?: PlatformName
}

/** The machine that `--root` and `--platform` name, or this one. */
export function hostFor({ root, platform }: ImageFlags): NodeHost {
  if (platform && root === undefined) throw new UsageError('--platform describes an image, so it needs --root DIR.')
  if (root === '') throw new UsageError('--root needs a folder.')
  return nodeHost({ root, platform })
}
