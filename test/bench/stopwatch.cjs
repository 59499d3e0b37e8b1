// Runs inside the sandbox. Times the commands of /tmp/race.json in turns, so that a busy moment slows them all alike.
const { spawnSync } = require('node:child_process')
const { rmSync, writeFileSync } = require('node:fs')

const { commands, rounds } = require('/tmp/race.json')
const times = Object.fromEntries(Object.keys(commands).map((name) => [name, []]))

// The first round warms the caches and is not counted.
for (let round = 0; round <= rounds; round++) {
  for (const [name, { argv, input = '', env, file }] of Object.entries(commands)) {
    rmSync('/tmp/out', { recursive: true, force: true })
    if (file) writeFileSync(file.path, file.text)
    const start = performance.now()
    const { status, stdout, stderr } = spawnSync(argv[0], argv.slice(1), {
      input,
      env: { ...process.env, ...env },
      maxBuffer: 2 ** 28,
    })
    if (status !== 0) throw new Error(`${name} exited with ${status}:\n${stdout}\n${stderr}`)
    if (round > 0) times[name].push(performance.now() - start)
  }
}
console.log(JSON.stringify(times))
