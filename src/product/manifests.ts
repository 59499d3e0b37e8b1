import { description, license } from '../../package.json'
import { NAME, VERSION } from './identity.ts'
import { OPTION_ROWS } from './options.ts'

const author = { name: 'The Carryover authors' }

/** The plugin's JSON files, by path. The build writes them. */
export const MANIFESTS: Record<string, unknown> = {
  '.claude-plugin/marketplace.json': {
    name: NAME,
    description,
    owner: author,
    plugins: [{ name: NAME, source: './', description }],
  },
  '.claude-plugin/plugin.json': { name: NAME, version: VERSION, description, author, license, userConfig: OPTION_ROWS },
  'hooks/hooks.json': { modules: ['./register.js'] },
}
