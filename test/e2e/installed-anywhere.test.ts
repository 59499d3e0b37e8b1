import { cpSync, existsSync, realpathSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { execa } from 'execa'
import { expect, test } from 'vitest'
import { handsOff, inSandbox, newMachine, type Sandbox } from '../harness/index.ts'

const SOURCE = '/home/dev/carryover'
const PREFIX = '/home/dev/prefix'
const SLOW = { timeout: 600_000 }

/** Makes a repository of this checkout's files, as a fresh clone has them, and gives its path on the host. */
async function clone(box: Sandbox): Promise<string> {
  const cwd = box.path(SOURCE)
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
  for (const file of stdout.split('\0').filter((name) => name && existsSync(name))) cpSync(file, `${cwd}/${file}`)
  const git = (...args: string[]) =>
    execa('git', ['-c', 'user.name=Dev', '-c', 'user.email=dev@example.com', ...args], { cwd })
  await git('init', '-q')
  await git('add', '.')
  await git('commit', '-qm', 'Source')
  return cwd
}

/** npm needs its registry, so it runs on the host. It only installs and builds: everything else runs in the sandbox. */
const npm = (cwd: string, ...args: string[]) => execa('npm', [...args, '--prefer-offline'], { cwd })

/** Sets up from the installed command, then takes that command away too. */
async function expectHandoffFrom(box: Sandbox, command: string): Promise<void> {
  rmSync(box.path(SOURCE), { recursive: true })
  const setup = await box.run([`${PREFIX}/${command}`, 'setup', '--yes'], { bwrap: ['--tmpfs', '/app'] })
  expect(setup).toMatchObject({ code: 0, stdout: expect.stringContaining('your next compaction will be a handoff') })
  rmSync(box.path(PREFIX), { recursive: true })
  expect(await handsOff(box, { bwrap: ['--tmpfs', '/app'] })).toBe(true)
}

inSandbox('installed anywhere', () => {
  test('from the packed tarball', SLOW, async () => {
    const box = await newMachine()
    const source = await clone(box)
    const [{ filename }] = JSON.parse((await npm(source, 'pack', '--json')).stdout)
    await npm(source, 'install', '--global', '--prefix', box.path(PREFIX), filename)
    await expectHandoffFrom(box, 'bin/carryover')
  })

  test('from a git URL', SLOW, async () => {
    const box = await newMachine()
    const url = `git+file://${await clone(box)}`
    await npm(box.path('/tmp'), 'install', '--prefix', box.path(PREFIX), url)
    await expectHandoffFrom(box, 'node_modules/.bin/carryover')
  })

  test("from a fresh clone, with the README's commands", SLOW, async () => {
    const npmFolder = dirname(dirname(realpathSync((await execa('which', ['npm'])).stdout)))
    const box = await newMachine({ mounts: { '/opt/npm': npmFolder } })
    box.write('/bench/bin/npm', '#!/bin/sh\nexec node /opt/npm/bin/npm-cli.js "$@"\n', 0o755)
    const source = await clone(box)
    // The sandbox has no network, so the user's npm cache is filled beforehand.
    await npm(source, 'ci', '--omit=dev', '--ignore-scripts', '--cache', box.path('~/.npm'))
    rmSync(`${source}/node_modules`, { recursive: true })
    await box.run(['chown', '-R', 'dev:dev', box.home], { as: 'root' })
    const registry = (await execa('npm', ['config', 'get', 'registry'])).stdout
    const env = { npm_config_offline: 'true', npm_config_registry: registry, npm_config_prefix: PREFIX }

    const { code, stdout, stderr } = await box.sh('npm run setup -- --yes && npm install -g .', { cwd: SOURCE, env })

    expect(code, stdout + stderr).toBe(0)
    expect(box.exists(`${SOURCE}/node_modules/@anthropic-ai`)).toBe(false)
    expect(await box.run([`${PREFIX}/bin/carryover`, 'doctor'])).toMatchObject({ code: 0 })
    rmSync(box.path(SOURCE), { recursive: true })
    expect(await handsOff(box)).toBe(true)
  })
}, ['git'])
