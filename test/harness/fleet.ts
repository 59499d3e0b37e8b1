import { createHash } from 'node:crypto'
import { lstatSync, readFileSync } from 'node:fs'
import { expect } from 'vitest'
import { SHARED_FOLDERS } from '../../src/policy/places.ts'
import { VERSION } from '../../src/product/identity.ts'
import type { Plugin } from '../../src/product/plugin.ts'
import { type PluginStatus, statusText } from '../../src/store/status.ts'
import type { Outcome, Sandbox } from './sandbox.ts'

export const FOLDER = '/etc/claude-code'
export const DROP_IN = 'managed-settings.d/50-carryover.json'
export const PLUGIN = 'marketplaces/carryover'

/** Text that a careless template would run, expand or garble. */
export const AWKWARD = `it's "a" $HOME $(id) \`id\` %{_bindir} %PATH% {{ 7*7 }} {{version}} &amp; <b> ]]> \\n\r\n‘é’ 日本 😀`

/** Exports as the ordinary user, to a folder in the project. */
export async function exportTo(box: Sandbox, out: string, format: string, ...flags: string[]): Promise<void> {
  expect(await box.carryover(['export', format, '--out', out, ...flags])).toMatchObject({ code: 0, stderr: '' })
}

/** Runs a command line as root, with the umask of a hardened machine. */
export const asRoot = (box: Sandbox, line: string, bwrap?: string[]): Promise<Outcome> =>
  box.sh(`umask 077; ${line}`, { as: 'root', bwrap })

/** The owner, mode and content of the managed folder and all below it. */
export function snapshot(box: Sandbox, folder = FOLDER): Record<string, string> {
  const describe = (name: string): [string, string] => {
    const path = box.path(`${folder}/${name}`)
    const stat = lstatSync(path)
    const content = stat.isFile() ? createHash('sha1').update(readFileSync(path)).digest('hex') : 'folder'
    return [name, `${stat.uid}:${stat.gid} ${(stat.mode & 0o7777).toString(8)} ${content}`]
  }
  return box.exists(folder) ? Object.fromEntries(['.', ...box.list(folder)].map(describe)) : {}
}

/** A removal leaves the folders that other policy may share, even when they are empty. */
export const withoutSharedFolders = (state: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(state).filter(([name]) => !SHARED_FOLDERS.includes(name)))

export function expectRootOwnedAndReadable(box: Sandbox): void {
  const kinds = Object.values(snapshot(box)).map((description) => description.replace(/[\da-f]{40}$/, 'file'))
  expect(new Set(kinds)).toEqual(new Set(['0:0 755 folder', '0:0 644 file']))
}

/** The machine has each file of the plugin byte for byte, with its run bit unless that is Windows, and no other. */
export function expectInstalled(box: Sandbox, plugin: Plugin, folder = FOLDER): void {
  const hasModes = folder === FOLDER
  const found = Object.entries(snapshot(box, `${folder}/marketplaces/${plugin.slug}`))
    .filter(([name, state]) => !state.endsWith('folder') && !['.installed-by', '.policy-seen'].includes(name))
    .map(([name, state]) => [name, hasModes ? state : state.split(' ')[2]])
  const wanted = [...plugin.files].map(([name, bytes]) => {
    const digest = createHash('sha1').update(bytes).digest('hex')
    return [name, hasModes ? `0:0 ${plugin.executables.has(name) ? 755 : 644} ${digest}` : digest]
  })
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(wanted))
}

/** A status file as a working start just now would have left it. */
export const statusNow = (more: PluginStatus = {}): string =>
  statusText({
    ...{ version: VERSION, client: '2.1.358', install: 'managed', hook: 'yes', state: 'on', serverBytes: '0' },
    lastStart: String(Date.now()),
    ...more,
  })

export const pinnedIn = (policy: string): unknown => JSON.parse(policy).pluginConfigs['carryover@carryover'].options

/** Claude Code starts and answers for the ordinary user, whatever became of the plugin. */
export async function expectClientWorks(box: Sandbox): Promise<void> {
  expect(await box.claude(['-p', '/cost', '--no-session-persistence'])).toMatchObject({ code: 0 })
}

/** The drop-in is whole or absent, and never there without the plugin that it names. */
export function expectPolicyOnlyWithPlugin(box: Sandbox, folder = FOLDER): void {
  if (!box.exists(`${folder}/${DROP_IN}`)) return
  expect(JSON.parse(box.read(`${folder}/${DROP_IN}`)).appendPlugins).toEqual(['carryover@carryover'])
  for (const name of ['.claude-plugin/marketplace.json', '.claude-plugin/plugin.json', 'hooks/register.js']) {
    expect(box.read(`${folder}/${PLUGIN}/${name}`)).toBe(readFileSync(`dist/plugin/${name}`, 'utf8'))
  }
}
