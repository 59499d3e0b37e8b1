import type { Platform } from './platform.ts'
import { MANAGED_FOLDERS } from './systems.ts'

export const linux: Platform = {
  name: 'linux',
  title: 'Linux',
  managedFolder: MANAGED_FOLDERS.Linux,
  join: (folder, ...parts) => [folder.replace(/\/+$/, ''), ...parts].join('/'),
  isAbsolute: (path) => path.startsWith('/'),
  homeOf: (userName) => (userName === 'root' ? '/root' : `/home/${userName}`),
  elevation: 'sudo',
  managedOwner: { user: 'root', group: 'root' },
  neutralFolder: '/usr',
  clientCommands: (home) => [
    'claude',
    ...[`${home}/.local/bin`, `${home}/.claude/local`, '/opt/homebrew/bin', '/usr/local/bin'].map(
      (bin) => `${bin}/claude`,
    ),
  ],
  devicePolicies: async () => [],
}
