import { DROP_IN_FOLDER, layoutOf, MANAGED_FILE, SHARED_FOLDERS } from '../policy/places.ts'
import { CARRYOVER } from '../product/plugin.ts'

export { DROP_IN_FOLDER, MANAGED_FILE, SHARED_FOLDERS }

export const { pluginFolder: PLUGIN_FOLDER, dropIn: DROP_IN, installedBy: INSTALLED_BY } = layoutOf(CARRYOVER)

export const KEEP_MARK = '.carryover-keep'
export const KEEP_MARKS = SHARED_FOLDERS.map((folder) => (folder === '.' ? KEEP_MARK : `${folder}/${KEEP_MARK}`))
