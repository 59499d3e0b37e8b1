// Where an install lies, relative to the managed folder or to the user's config folder.
import { NAME } from '../policy/identity.ts'

export const MANAGED_FILE = 'managed-settings.json'
export const DROP_IN_FOLDER = 'managed-settings.d'
export const DROP_IN = `${DROP_IN_FOLDER}/50-${NAME}.json`
export const USER_FILE = 'settings.json'

export const PLUGIN_FOLDER = { managed: `marketplaces/${NAME}`, user: `${NAME}/marketplace` } as const

/** Left by an exported rollout: one word that names its format. */
export const INSTALLED_BY = `${PLUGIN_FOLDER.managed}/.installed-by`

export const RECEIPT = `${NAME}/receipt.json`
export const BACKUP_FOLDER = `${NAME}/backups`

/** The script behind the sudo command, in the user's config folder. */
export const STAGED_SCRIPT = `${NAME}/as-root.sh`
