import { type Finding, median, ms, race, type Timed, withDeveloper } from './measure.ts'

const RULES = [150, 1500]

/** Notes, as the command ends, its peak memory and the time during which it had a client running. */
const METER = `
const spawning = require('node:child_process')
const { spawn } = spawning
let [running, since, waited] = [0, 0, 0]
spawning.spawn = (...args) => {
  const child = spawn(...args)
  if (running++ === 0) since = performance.eventLoopUtilization().idle
  return child.once('close', () => { if (--running === 0) waited += performance.eventLoopUtilization().idle - since })
}
require('node:module').syncBuiltinESMExports()
process.on('exit', () => require('node:fs').appendFileSync(process.env.METER, JSON.stringify([waited, process.resourceUsage().maxRSS]) + '\\n'))`

const policyOf = (rules: number): object => ({
  cleanupPeriodDays: 30,
  ourOwnNote: 'An unknown key makes the check try its other spellings.',
  permissions: { deny: Array.from({ length: rules }, (_, rule) => `Bash(tool-${rule}:*)`) },
})

/** The command's own time is its whole time, less the time that it sat idle while a client ran. */
export function policySpeeds(): Promise<Finding[]> {
  return withDeveloper({}, async ({ box }) => {
    box.write('/bench/meter.cjs', METER)
    const findings: Finding[] = []
    for (const rules of RULES) {
      box.write('/etc/claude-code/managed-settings.json', policyOf(rules))
      const timed = (name: string, ...words: string[]): Timed => ({
        argv: ['node', '-r', '/bench/meter.cjs', '/app/dist/carryover.js', 'policy', name, ...words],
        env: { METER: `/tmp/${name}-${rules}` },
      })
      const commands = { check: timed('check', '/etc/claude-code'), explain: timed('explain') }
      const times = await race(box, { node: { argv: ['node', '-e', '0'] }, ...commands }, 7)
      for (const name of Object.keys(commands)) {
        const runs = box
          .read(`/tmp/${name}-${rules}`)
          .trim()
          .split('\n')
          .slice(1)
          .map((line) => JSON.parse(line))
        const own = times[name] - median(runs.map(([waited]) => waited))
        const megabytes = Math.max(...runs.map(([, kilobytes]) => kilobytes)) / 1024
        findings.push({
          what: `policy ${name} (${rules.toLocaleString('en')} rules)`,
          measured: `${ms(own)} of ${ms(times[name])}, against ${ms(times.node)}: ${(own / times.node).toFixed(2)} times, ${megabytes.toFixed(0)} MB`,
          goal: '10 times besides the client, 150 MB',
          isMet: own / times.node < 10 && megabytes < 150,
        })
      }
    }
    return findings
  })
}
