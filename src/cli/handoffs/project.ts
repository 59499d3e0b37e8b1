import { existsSync } from 'node:fs'
import { dirname } from 'node:path'
import { configFolderOf } from '../../../platforms/node/config-folder.ts'
import { privateFolder, projectFolder } from '../../handoff/locations.ts'
import { nodeDisk } from '../../viewer/node-disk.ts'
import type { Project } from '../../viewer/stored.ts'

/** The nearest folder from here upwards that has handoffs, within this repository if there is one; else this folder. */
export function thisProject(): Project {
  const configFolder = configFolderOf()
  for (let root = process.cwd(); ; root = dirname(root)) {
    if (existsSync(projectFolder(root)) || existsSync(privateFolder(configFolder, root))) {
      return { disk: nodeDisk, root, configFolder }
    }
    if (existsSync(`${root}/.git`) || root === dirname(root))
      return { disk: nodeDisk, root: process.cwd(), configFolder }
  }
}
