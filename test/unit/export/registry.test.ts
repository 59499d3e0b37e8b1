import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseRegFile } from '../../../src/export/existing/reg-file.ts'
import { anyPolicy, rolloutOf, trickyText } from '../../harness/rollouts.ts'

const HEADER = 'Windows Registry Editor Version 5.00'
const KEY = '[HKEY_LOCAL_MACHINE\\SOFTWARE\\Policies\\ClaudeCode]'
const reg = (...lines) => [HEADER, '', ...lines, '', ''].join('\r\n')
const hex = (text) => Buffer.from(`${text}\0`, 'utf16le').toString('hex').match(/../g).join(',')

test('the file is UTF-16 with a mark and CRLF, and each backslash of the path is four', async () => {
  const { bytes, text } = await rolloutOf('reg')
  expect([...bytes('ClaudeCode.reg').subarray(0, 4)]).toEqual([0xff, 0xfe, 0x57, 0])
  expect(text('ClaudeCode.reg').split('\r\n')).toEqual([
    HEADER,
    '',
    KEY,
    expect.stringMatching(/^"Settings"="\{\\".*\}"$/),
    '',
    '',
  ])
  expect(text('ClaudeCode.reg')).toContain(String.raw`C:\\\\Program Files\\\\ClaudeCode\\\\marketplaces\\\\carryover`)
})

test('other keys, values and comments stay as they are', async () => {
  const around = (settings) =>
    reg(
      '; ours',
      KEY,
      '"Owner"="IT \\"West\\""',
      settings,
      '"Flags"=hex:01,\\',
      '  02',
      '',
      `${KEY.slice(0, -1)}\\Sub]`,
      '"Settings"=dword:00000001',
    )
  const { text } = await rolloutOf('reg', { merge: around('"Settings"="{\\"model\\":\\"opus\\"}"') })
  expect(text('ClaudeCode.reg').replace(/^"Settings"="\{\\"model\\":\\"opus\\",.*"/m, 'MERGED')).toBe(around('MERGED'))
  expect(text('rollback.reg')).toBe(around('"Settings"="{\\"model\\":\\"opus\\"}"'))
})

test('a REG_EXPAND_SZ stays one', async () => {
  const { text } = await rolloutOf('reg', { merge: reg(KEY, `"Settings"=hex(2):${hex('{"model":"é"}')}`) })
  const { isExpandable, value } = parseRegFile(text('ClaudeCode.reg'))
  expect(isExpandable).toBe(true)
  expect(JSON.parse(value)).toMatchObject({ model: 'é', appendPlugins: ['carryover@carryover'] })
})

test.each([
  ['over several lines, as Registry Editor exports it', [KEY, '"Settings"="{', '  \\"a\\": [', '1]', '}"']],
  ['with escaped line breaks, as Wine exports it', [KEY, '"Settings"="{\\r\\n\\"a\\":[1]}"']],
  ['in other letter case', [KEY.toLowerCase(), '"SETTINGS" = "{\\"a\\":[1]}" ; note']],
  ['as hex(1)', [KEY, `"Settings"=hex(1):${hex('{"a":[1]}').replace(',', ',\\\r\n  ')}`]],
  ['set twice', [KEY, '"Settings"="{}"', KEY, '"Settings"="{\\"a\\":[1]}"']],
  ['after its key was deleted', [KEY.replace('[', '[-'), KEY, '"Settings"="{\\"a\\":[1]}"']],
])('the value is read %s', (_, lines) => {
  expect(JSON.parse(parseRegFile(reg(...lines)).value)).toEqual({ a: [1] })
})

test.each([
  [
    reg(KEY.replace('LOCAL_MACHINE', 'CURRENT_USER'), '"Settings"="{}"'),
    'sets no Settings value under HKEY_LOCAL_MACHINE',
  ],
  [reg(KEY, '"Settings"="{}"', '"Settings"=-'), 'sets no Settings value'],
  [reg(KEY, '"Settings"="{}"', '[-HKEY_LOCAL_MACHINE\\SOFTWARE\\Policies]'), 'sets no Settings value'],
  [reg(KEY, '"Settings"=dword:00000001'), 'is not a string'],
  [reg(KEY, '"Settings"=hex(2):7b,00,7d'), 'not whole UTF-16'],
  [reg(KEY, '"Settings"="{"a":1}"'), 'line 4 is neither a key nor a value'],
  [reg(KEY, '"Settings"="C:\\Program Files"'), 'a backslash must be doubled'],
  [reg(KEY, '"Settings"="{,}"'), 'The Settings value in policy'],
  [`REGEDIT4\r\n\r\n${KEY}\r\n"Settings"="{}"\r\n`, 'does not start with'],
])('a file that cannot be merged is refused with the cause (%#)', async (merge, text) => {
  await expect(rolloutOf('reg', { merge })).rejects.toThrow(text)
})

test('any policy and any pinned text come back from the file, and from the line for Group Policy', async () => {
  await fc.assert(
    fc.asyncProperty(anyPolicy, trickyText, async (merge, briefTemplate) => {
      const { text } = await rolloutOf('reg', { merge, options: { briefTemplate } })
      const line = text('ClaudeCode.group-policy.txt')
      expect(line).toMatch(/^[ -~]+$/)
      expect(parseRegFile(text('ClaudeCode.reg')).value).toBe(line)
      const { site, pluginConfigs } = JSON.parse(line)
      expect([site, pluginConfigs['carryover@carryover'].options]).toEqual([merge.site, { briefTemplate }])
    }),
  )
})

test('a policy too long for Group Policy gets only the file, and one too long for the registry is refused', async () => {
  const { files, notes } = await rolloutOf('reg', { merge: { note: 'x'.repeat(33_000) } })
  expect(files.filter(({ path }) => path.endsWith('.txt'))).toEqual([])
  expect(notes).toEqual([expect.stringContaining('no line for Group Policy')])
  await expect(rolloutOf('reg', { merge: { note: 'x'.repeat(525_000) } })).rejects.toThrow(
    'a registry value holds 524287',
  )
})
