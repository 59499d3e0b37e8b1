// Runs one of the repository's TypeScript tools on Node 20: `node scripts/run.js FILE ARGS...`.
import { basename, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import { build } from 'esbuild'
import { rawText } from './raw-text.js'

const [entry = ''] = process.argv.splice(2, 1)
const outfile = resolve('node_modules/.cache/carryover', `${basename(entry)}.mjs`)

await build({
  entryPoints: [entry],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  plugins: [rawText],
})
await import(pathToFileURL(outfile).href)
