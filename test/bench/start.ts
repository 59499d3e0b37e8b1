import { statSync } from 'node:fs'
import { type Finding, ms, race, withDeveloper } from './measure.ts'

const ROUNDS = 21
const MOST_TIMES = 1.7
const argv = ['claude', '-p', '/cost', '--no-session-persistence']

/** The plugin as setup installs it, against the same machine without it. The two start in turns. */
function onRoute(route: 'user' | 'managed'): Promise<Finding> {
  return withDeveloper({}, async ({ box }) => {
    const homeOf = (name: string) => ({ CLAUDE_CONFIG_DIR: `${box.home}/${name}` })
    const policy = '/etc/claude-code/managed-settings.json'
    // The bare start of a managed machine has a policy too, and so the guard.
    if (route === 'managed') box.write(policy, { cleanupPeriodDays: 30 })
    const bare = route === 'managed' ? box.read(policy) : ''
    const { code, stderr } = await box.carryover(
      ['setup', '--yes', ...(route === 'managed' ? ['--scope', 'managed', '--target', 'file'] : [])],
      route === 'managed' ? { as: 'root' } : { env: homeOf('ours') },
    )
    if (code !== 0) throw new Error(`Setup failed: ${stderr}`)
    const policyOf = (text: string) => (route === 'managed' ? { file: { path: policy, text } } : {})
    const installed = route === 'managed' ? box.read(policy) : ''
    if (route === 'managed') box.write(policy, installed, 0o666)
    const emptyMod = box.addMod('empty', `on('session.start', ($, e, next) => next(e))`)
    const { alone, empty, ours } = await race(
      box,
      {
        alone: { argv, env: homeOf('alone'), ...policyOf(bare) },
        empty: { argv: [...argv, ...emptyMod], env: homeOf('empty'), ...policyOf(bare) },
        ours: { argv, env: homeOf('ours'), ...policyOf(installed) },
      },
      ROUNDS,
    )
    if (!box.exists('~/ours/carryover/templates.json') || box.exists('~/alone/carryover'))
      throw new Error('The plugin must start in one of the two, and only there.')
    const kilobytes = Math.round(statSync('dist/plugin/hooks/register.js').size / 1000)
    const times = (time: number) => `${(time / alone).toFixed(2)} times`
    return {
      what: `Claude Code's start, ${route} route`,
      measured: `${times(ours)} ${ms(alone)}, for ${kilobytes} KB (an empty mod: ${times(empty)})`,
      goal: `at most ${MOST_TIMES} times`,
      isMet: ours / alone <= MOST_TIMES,
    }
  })
}

export const startOverhead = async (): Promise<Finding[]> => [await onRoute('user'), await onRoute('managed')]
