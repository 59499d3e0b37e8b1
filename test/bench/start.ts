import { statSync } from 'node:fs'
import { type Finding, ms, race, withDeveloper } from './measure.ts'

export function startOverhead(): Promise<Finding[]> {
  return withDeveloper({}, async ({ box }) => {
    const homeOf = (name: string) => ({ CLAUDE_CONFIG_DIR: `${box.home}/${name}` })
    await box.carryover(['setup', '--yes'], { env: homeOf('ours') })
    const argv = ['claude', '-p', '/cost', '--no-session-persistence']
    const emptyMod = box.addMod('empty', `on('session.start', ($, e, next) => next(e))`)
    const { alone, empty, ours } = await race(
      box,
      {
        alone: { argv, env: homeOf('alone') },
        empty: { argv: [...argv, ...emptyMod], env: homeOf('empty') },
        ours: { argv, env: homeOf('ours') },
      },
      21,
    )
    const kilobytes = Math.round(statSync('dist/plugin/hooks/register.js').size / 1000)
    return [
      {
        what: "Claude Code's start",
        measured: `${ms(ours - alone)} more than ${ms(alone)}, for ${kilobytes} KB (an empty mod: ${ms(empty - alone)} more)`,
        goal: 'under 60 ms',
        isMet: ours - alone < 60,
      },
    ]
  })
}
