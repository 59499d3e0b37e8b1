import type { EngineInterface } from 'claude-code'
import type { Disk } from '../../viewer/disk.ts'

export function clientDisk($: EngineInterface): Disk {
  return {
    async list(folder) {
      const entries = (await $.fs.exists(folder)) ? await $.fs.list(folder) : []
      return entries.filter(({ kind }) => kind === 'file').map(({ name }) => name)
    },
    async kindOf(path) {
      const stat = await $.fs.stat(path).catch(() => undefined)
      if (!stat) return 'missing'
      if (stat.isLink) return 'other'
      return stat.kind === 'dir' ? 'folder' : stat.kind
    },
    read: (path) => $.fs.read(path),
    write: (path, text) => $.fs.write(path, text),
    remove: (path) => $.fs.remove(path),
  }
}
