import { description, license } from '../../package.json'
import { NAME, SETUP_FOLDER, SETUP_NAME, VERSION } from './identity.ts'
import { OPTION_ROWS, type OptionName } from './options.ts'

/** What `/plugin` and `/config` show for each option. */
const OPTION_TEXTS: Record<OptionName, [title: string, description: string]> = {
  compaction: [
    'Compaction',
    'handoff replaces the summary in place; fresh-session clears and starts anew; built-in turns Carryover off',
  ],
  threshold: ['Threshold', 'Tokens at which to hand off, 60000 or more; 0 chooses by model'],
  writer: ['Writer', "fork writes the brief with the conversation's own model; haiku writes it from a digest"],
  writeAhead: [
    'Write ahead',
    'Write the brief in the background shortly before the threshold, so that there is no pause',
  ],
  storage: ['Storage', 'project also puts a shareable copy in .carryover/handoff; private writes nothing in a project'],
  keepDays: ['Days to keep handoffs', 'Delete handoffs older than this; 0 keeps them all'],
  maxConsecutiveHandoffs: ['Fresh sessions in a row', 'Fresh sessions in a row before you must type'],
  briefTemplate: [
    'Brief template',
    'A Markdown file whose ## headings are the sections of the brief; blank uses carryover/brief.md in the config folder',
  ],
  instructionsTemplate: [
    'Instructions template',
    'A file that tells the reader how to use the handoff; blank uses carryover/instructions.md in the config folder',
  ],
  ignoreFiles: ['Ignore files', 'A regular expression for edited files to leave out of the ledger'],
  viewer: ['Page server', 'host:port or tailscale:3846 serves the handoff pages; blank links to the local file'],
}

const userConfig = Object.fromEntries(
  Object.entries(OPTION_TEXTS).map(([name, [title, description]]) => [
    name,
    { title, description, ...OPTION_ROWS[name as OptionName] },
  ]),
)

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
  '.claude-plugin/plugin.json': { name: NAME, version: VERSION, description, author, license, userConfig },
  'hooks/hooks.json': hooks,
  [`${SETUP_FOLDER}/.claude-plugin/plugin.json`]: { ...setup, version: VERSION, author, license },
  [`${SETUP_FOLDER}/hooks/hooks.json`]: hooks,
}
