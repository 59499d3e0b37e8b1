// Builds dist/: the command as a split bundle, and dist/plugin, which is both the plugin and its marketplace.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { type BuildOptions, build, type Plugin } from 'esbuild'
import { rawText } from './raw-text.js'

const withoutDevtools: Plugin = {
  name: 'without-devtools',
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'empty' }))
    bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: 'export default {}' }))
  },
}

const mainApart: Plugin = {
  name: 'main-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/main\.ts$/ }, () => ({ path: './chunks/main.mjs', external: true }))
  },
}

/** Leaves out a file none of whose exports is used, whatever it would work out as it loads. */
const usedFilesOnly: Plugin = {
  name: 'used-files-only',
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) => ({
      path: resolve(resolveDir, path),
      sideEffects: false,
    }))
  },
}

const common: BuildOptions = {
  bundle: true,
  format: 'esm',
  target: 'node20',
  mainFields: ['module', 'main'],
  plugins: [rawText, withoutDevtools],
  logLevel: 'warning',
}

const forNode: BuildOptions = {
  ...common,
  platform: 'node',
  define: { 'process.env.NODE_ENV': '"production"' },
  banner: {
    js: "import { createRequire as nodeRequire } from 'node:module';const require = nodeRequire(import.meta.url);",
  },
}

// The client reads a mod to list what it hooks and calls, and admins audit it: each stays one unminified file.
const forClient: BuildOptions = {
  ...common,
  platform: 'neutral',
  target: 'esnext',
  charset: 'utf8',
  plugins: [rawText, usedFilesOnly],
}

async function writeManifests(): Promise<void> {
  const { outputFiles } = await build({ ...common, entryPoints: ['src/product/manifests.ts'], write: false })
  const source = Buffer.from(outputFiles[0]?.contents ?? []).toString('base64')
  const { MANIFESTS }: { MANIFESTS: Record<string, unknown> } = await import(`data:text/javascript;base64,${source}`)
  for (const [name, value] of Object.entries(MANIFESTS)) {
    mkdirSync(dirname(`dist/plugin/${name}`), { recursive: true })
    writeFileSync(`dist/plugin/${name}`, `${JSON.stringify(value, null, 2)}\n`)
  }
}

/** The page's frame with its styles, which its policy allows by their hash. */
function writePage(): void {
  const style = readFileSync('templates/page.css', 'utf8').replace(/\s*([{};\n])\s*/g, '$1')
  const page = readFileSync('templates/page.html', 'utf8')
    .replace('{{styleHash}}', createHash('sha256').update(style).digest('base64'))
    .replace('{{style}}', () => style)
  writeFileSync('dist/plugin/viewer/page.html', page)
}

/** dist/carryover.js, and in dist/chunks all that it loads only when it is needed. */
async function buildCommand(): Promise<void> {
  await build({
    ...forNode,
    entryPoints: ['src/cli/main.ts'],
    outdir: 'dist/chunks',
    outExtension: { '.js': '.mjs' },
    splitting: true,
    minify: true,
  })
  await build({
    ...common,
    platform: 'node',
    format: 'cjs',
    entryPoints: ['src/cli/entry.ts'],
    outfile: 'dist/carryover.js',
    plugins: [mainApart],
  })
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n')
  writeFileSync('dist/chunks/help.txt', execFileSync(process.execPath, ['dist/chunks/main.mjs', '--help']))
}

rmSync('dist', { recursive: true, force: true })
await Promise.all([
  buildCommand(),
  build({ ...forClient, entryPoints: ['src/plugin/register.ts'], outdir: 'dist/plugin/hooks' }),
  build({
    ...forClient,
    entryPoints: ['src/plugin/setup/module/register.ts'],
    outdir: 'dist/plugin/setup/hooks',
  }),
  build({
    ...common,
    platform: 'node',
    entryPoints: ['src/viewer/server/main.ts'],
    outfile: 'dist/plugin/viewer/server.mjs',
    // An Intune script carries the whole plugin, and may not exceed 200 KB.
    minify: true,
  }),
  writeManifests(),
])
writePage()
// esbuild leaves notes for another bundler, and the few comments that stood inside a list or an object.
const module = 'dist/plugin/hooks/register.js'
const LEFTOVERS = /\/\* @__PURE__ \*\/ |^ +(?:\/\/ .*|\/\*\* .* \*\/)\n/gm
writeFileSync(module, readFileSync(module, 'utf8').replace(LEFTOVERS, ''))
