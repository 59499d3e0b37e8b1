// Plays an SDK host inside the sandbox: gives the command one line of /tmp/prompts after each result.
const { spawn } = require('node:child_process')
const { readFileSync } = require('node:fs')
const { createInterface } = require('node:readline')

const [program, ...args] = process.argv.slice(2)
const prompts = readFileSync('/tmp/prompts', 'utf8').split('\n').filter(Boolean)
const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'inherit'] })
const sendNext = () => (prompts.length > 0 ? child.stdin.write(`${prompts.shift()}\n`) : child.stdin.end())

createInterface(child.stdout).on('line', (line) => {
  console.log(line)
  if (JSON.parse(line).type === 'result') sendNext()
})
child.on('exit', (code) => {
  process.exitCode = code ?? 1
})
sendNext()
