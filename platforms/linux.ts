import type { Platform } from './platform.ts'

export const linux: Platform = {
  name: 'linux',
  title: 'Linux',
  managedFolder: '/etc/claude-code',
  join: (folder, ...parts) => [folder.replace(/\/+$/, ''), ...parts].join('/'),
  isAbsolute: (path) => path.startsWith('/'),
  homeOf: (userName) => (userName === 'root' ? '/root' : `/home/${userName}`),
  elevation: 'sudo',
  managedOwner: { user: 'root', group: 'root' },
  devicePolicies: async () => [],
}
