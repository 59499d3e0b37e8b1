import { description, license } from '../../package.json'
import { NAME, SETUP_FOLDER, SETUP_NAME, VERSION } from './identity.ts'
import { OPTION_ROWS } from './options.ts'

const author = { name: 'The Carryover authors' }
const setup = { name: SETUP_NAME, description: "Carryover's /handoff-setup runs this by itself. Do not enable it." }
const hooks = { modules: ['./register.js'] }

/** The plugin's JSON files, by path. The build writes them. */
export const MANIFESTS: Record<string, unknown> = {
  '.claude-plugin/marketplace.json': {
    name: NAME,
    description,
    owner: author,
    plugins: [
      { name: NAME, source: './', description },
      { ...setup, source: `./${SETUP_FOLDER}` },
    ],
  },
  '.claude-plugin/plugin.json': { name: NAME, version: VERSION, description, author, license, userConfig: OPTION_ROWS },
  'hooks/hooks.json': hooks,
  [`${SETUP_FOLDER}/.claude-plugin/plugin.json`]: { ...setup, version: VERSION, author, license },
  [`${SETUP_FOLDER}/hooks/hooks.json`]: hooks,
}
