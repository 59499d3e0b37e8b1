import { readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { loadPluginFiles, type PluginFiles } from '../plan/plugin-files.ts'

/** The plugin that the command ships. This code runs from dist/chunks, beside dist/plugin. */
export const bundledPlugin = (): Promise<PluginFiles> =>
  loadPluginFiles(fileURLToPath(new URL('../plugin', import.meta.url)), readFile)
