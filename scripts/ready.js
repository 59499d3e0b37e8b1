// Makes a fresh clone ready to run: installs the dependencies that are missing, and builds.
// It is plain JavaScript because it runs before anything is installed.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'

const isForUsers = process.argv.includes('--omit=dev')
const isInstalled = existsSync(isForUsers ? 'node_modules/esbuild' : 'node_modules/vitest')
// `npm ci` builds too, through the `prepare` script.
const command = isInstalled ? 'npm run --silent build' : `npm ci --${isForUsers ? 'omit' : 'include'}=dev`

process.exitCode = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1
