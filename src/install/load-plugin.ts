import { readFile } from 'node:fs/promises'
import { fileURLToPath } from 'node:url'
import { loadCarryover } from '../plan/plugin-files.ts'
import type { Plugin } from '../product/plugin.ts'

/** The plugin that the command ships. This code runs from dist/chunks, beside dist/plugin. */
export const bundledPlugin = (): Promise<Plugin> =>
  loadCarryover(fileURLToPath(new URL('../plugin', import.meta.url)), readFile)
