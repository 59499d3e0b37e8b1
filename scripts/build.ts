// Builds dist/: the command as a split bundle, and dist/plugin, which is both the plugin and its marketplace.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { type BuildOptions, build, type Plugin } from 'esbuild'

const rawText: Plugin = {
  name: 'raw-text',
  setup(bundler) {
    bundler.onLoad({ filter: /templates/ }, ({ path, suffix }) =>
      suffix === '?raw' ? { contents: readFileSync(path), loader: 'text' } : undefined,
    )
  },
}

const withoutDevtools: Plugin = {
  name: 'without-devtools',
  setup(bundler) {
    bundler.onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'empty' }))
    bundler.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: 'export default {}' }))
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

async function writeManifests(): Promise<void> {
  const { outputFiles } = await build({ ...common, entryPoints: ['src/policy/manifests.ts'], write: false })
  const source = Buffer.from(outputFiles[0]?.contents ?? []).toString('base64')
  const { MANIFESTS }: { MANIFESTS: Record<string, unknown> } = await import(`data:text/javascript;base64,${source}`)
  for (const [name, value] of Object.entries(MANIFESTS)) {
    mkdirSync(dirname(`dist/plugin/${name}`), { recursive: true })
    writeFileSync(`dist/plugin/${name}`, `${JSON.stringify(value, null, 2)}\n`)
  }
}

rmSync('dist', { recursive: true, force: true })
await Promise.all([
  build({
    ...forNode,
    entryPoints: { carryover: 'src/cli/main.ts' },
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    minify: true,
  }),
  // The client reads this file to list what the plugin hooks and calls, and admins audit it: it stays unminified.
  build({ ...common, platform: 'neutral', entryPoints: ['src/plugin/register.ts'], outdir: 'dist/plugin/hooks' }),
  build({
    ...common,
    platform: 'node',
    entryPoints: ['src/viewer/server/main.ts'],
    outfile: 'dist/plugin/viewer/server.mjs',
  }),
  writeManifests(),
])
