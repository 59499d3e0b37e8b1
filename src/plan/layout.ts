// Where an install lies, relative to the managed folder or to the user's config folder.

import { DROP_IN_FOLDER, MANAGED_FILE, PLUGIN_FOLDER, USER_FILE } from '../policy/places.ts'
import { NAME } from '../product/identity.ts'

export { DROP_IN_FOLDER, MANAGED_FILE, PLUGIN_FOLDER, USER_FILE }

export const DROP_IN = `${DROP_IN_FOLDER}/50-${NAME}.json`

/** Left by an exported rollout: one word that names its format. */
export const INSTALLED_BY = `${PLUGIN_FOLDER.managed}/.installed-by`

export const RECEIPT = `${NAME}/receipt.json`
export const BACKUP_FOLDER = `${NAME}/backups`

/** The script behind the sudo command, in the user's config folder. */
export const STAGED_SCRIPT = `${NAME}/as-root.sh`

/** The client's record of where each marketplace came from, in the user's config folder. */
export const KNOWN_MARKETPLACES = 'plugins/known_marketplaces.json'

/** Managed folders that others may use too, deepest first. */
export const SHARED_FOLDERS = ['marketplaces', DROP_IN_FOLDER, '.']

/** A rollout leaves this file in a shared folder that it found empty, so that removal takes the file and not the folder. */
export const KEEP_MARK = `.${NAME}-keep`
export const KEEP_MARKS = SHARED_FOLDERS.map((folder) => (folder === '.' ? KEEP_MARK : `${folder}/${KEEP_MARK}`))
