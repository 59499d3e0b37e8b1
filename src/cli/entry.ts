#!/usr/bin/env node
// The `carryover` program. It is built as CommonJS and answers the three commands that must be instant by itself:
// starting Node's module loader, the parser and `process.stdout` would take them half as long again as Node's own start.
import { ownText } from '../../platforms/node/files.ts'
import { printAtOnce } from '../../platforms/node/programs.ts'
import { VERSION } from '../product/identity.ts'
import { run as statusline } from './statusline.ts'

const words = process.argv.slice(2)
const only = words.length === 1 ? words[0] : undefined

if (only === '--version') {
  printAtOnce(`${VERSION}\n`)
} else if (only === '--help') {
  printAtOnce(ownText(`${__dirname}/chunks/help.txt`))
} else if (words[0] === 'statusline' && (words[1] ?? '--') === '--') {
  statusline(words.slice(2)).then((code) => {
    process.exitCode = code
  })
} else {
  import('./main.ts')
}
