import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

/** Claude Code's config folder on this machine, for the user with this home. */
export const configFolderOf = (home = homedir()): string =>
  resolve(process.env.CLAUDE_CONFIG_DIR || join(home, '.claude'))
