import { PLATFORMS } from '../../../platforms/index.ts'
import { parsePlist } from '../../../platforms/node/plist.ts'

export const API_KEY = { loggedIn: true, authMethod: 'api_key', apiProvider: 'firstParty' }
export const planOf = (subscriptionType) => ({ ...API_KEY, authMethod: 'claude.ai', subscriptionType })

export const printed = (stdout, code = 0) => ({ code, stdout, stderr: '' })

/**
 * A machine made of a table of files and a table of command output, matched by the end of the command.
 * `seen` lists every file that was read and every command that was run.
 */
export function hostWith(name, { files = {}, commands = {}, login = API_KEY, hasNode = true, ...rest } = {}) {
  const platform = PLATFORMS[name]
  const seen = []
  const bytesOf = (value) =>
    value instanceof Uint8Array ? value : Buffer.from(typeof value === 'string' ? value : JSON.stringify(value))
  const below = (folder) => {
    const start = platform.join(folder, '')
    const names = Object.keys(files).filter((path) => path.startsWith(start))
    return names.length > 0 ? [...new Set(names.map((path) => path.slice(start.length).split(/[\\/]/)[0]))] : undefined
  }
  const outputs = {
    'claude --version': printed('2.1.358 (Claude Code)\n'),
    'auth status': printed(JSON.stringify(login)),
    'ClaudeCode /v Settings': printed('', 1),
    'SOFTWARE\\Policies': printed('\r\nHKEY_LOCAL_MACHINE\\SOFTWARE\\Policies\\Microsoft\r\n'),
    ...commands,
  }
  const machine = {
    async read(path) {
      seen.push(path)
      return path in files ? bytesOf(files[path]) : undefined
    },
    list: async (folder) => below(folder),
    stat: async (path) =>
      path in files ? { kind: 'file', size: bytesOf(files[path]).length } : below(path) && { kind: 'folder', size: 0 },
    async run(words) {
      seen.push(words.join(' '))
      return Object.entries(outputs).findLast(([end]) => words.join(' ').endsWith(end))?.[1]
    },
    ...(hasNode && { parsePlist: async (bytes) => parsePlist(bytes) }),
  }
  const user = { name: 'dev', home: platform.homeOf('dev') }
  const configFolder = platform.join(user.home, '.claude')
  return { machine, platform, user, configFolder, isPrivileged: false, isImage: false, env: {}, seen, ...rest }
}

/** The layout that `reg query KEY /v Settings` prints, written from Microsoft's description of it. */
export function registry(hive, value, type = 'REG_SZ') {
  const root = { HKLM: 'HKEY_LOCAL_MACHINE', HKCU: 'HKEY_CURRENT_USER' }[hive]
  const text = typeof value === 'string' ? value : JSON.stringify(value)
  const output = `\r\n${root}\\SOFTWARE\\Policies\\ClaudeCode\r\n    Settings    ${type}    ${text}\r\n\r\n`
  const units = text.split('').map((unit) => `${unit.charCodeAt(0)}\r\n`)
  return {
    // Read as UTF-8, a byte of the console's code page is no character.
    [`query ${hive}\\SOFTWARE\\Policies\\ClaudeCode /v Settings`]: printed(output.replace(/[^\s -~]/g, '\ufffd')),
    [`${hive}:\\SOFTWARE\\Policies\\ClaudeCode).Settings`]: printed(units.join('')),
  }
}
