import { readFileSync } from 'node:fs'

/**
 * Loads `import text from 'FILE?raw'`, as Vitest does.
 * @type {import('esbuild').Plugin}
 */
export const rawText = {
  name: 'raw-text',
  setup(bundler) {
    bundler.onLoad({ filter: /templates/ }, ({ path, suffix }) =>
      suffix === '?raw' ? { contents: readFileSync(path), loader: 'text' } : undefined,
    )
  },
}
