// Makes a fresh clone ready to run: installs the dependencies that are missing, and builds.
// It is plain JavaScript because it runs before anything is installed.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'

const isForUsers = process.argv.includes('--omit=dev')
// Under `npm install --global` this script inherits flags that would install somewhere else.
const here = '--global=false --install-links=false --dry-run=false --prefix=.'
const install = `npm ci --ignore-scripts --${isForUsers ? 'omit' : 'include'}=dev ${here}`
const isInstalled = existsSync(isForUsers ? 'node_modules/esbuild' : 'node_modules/vitest')
const command = `${isInstalled ? '' : `${install} && `}node scripts/run.js scripts/build.ts`

process.exitCode = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1
