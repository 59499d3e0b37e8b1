import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { nodeFiles } from '../../../platforms/node/files.ts'
import { readPluginFolder } from '../../../src/install/plugin-folder.ts'

function folderWith(path, content) {
  const folder = mkdtempSync(join(tmpdir(), 'plugin-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  mkdirSync(dirname(join(folder, path)), { recursive: true })
  writeFileSync(join(folder, path), content)
  return folder
}

const KEY = ['-----BEGIN', 'OPENSSH PRIVATE KEY-----\nabc\n'].join(' ')
const TOKEN = '//registry.example.com/:_authToken=abc\r\n'

test.each([
  ...['.env', '.env.production', 'a/.env.test.local', '.ENV', '.env-prod', '.env~', 'prod.env', '.envrc', '.env/a'].map(
    (path) => [path, 'A=b'],
  ),
  ...['.netrc', '_netrc', '.git-credentials', '.claude/.credentials.json', '.pgpass'].map((path) => [path, 'a']),
  ['.npmrc', TOKEN],
  ['utf16/.npmrc', Buffer.from(`\ufeff${TOKEN}`, 'utf16le')],
  ['basic/.npmrc', '_auth = "abc"'],
  ['url/.npmrc', 'registry=https://me:abc@registry.example.com'],
  ['.yarnrc.yml', 'npmAuthToken: abc'],
  ['.pypirc', '[pypi]\npassword = abc'],
  ['.aws/credentials', 'aws_secret_access_key = abc'],
  ['deploy', KEY],
  ['account.json', JSON.stringify({ private_key: KEY }, null, 2)],
])('a plugin with secrets in %s is refused', async (path, content) => {
  await expect(readPluginFolder(folderWith(path, content))).rejects.toThrow(`${path} may hold secrets`)
})

test.each([
  ...['.env.example', '.env.local.sample', '.env.template', '.env.dist', 'example.env', 'env.js', '.environment'].map(
    (path) => [path, 'TOKEN=yours'],
  ),
  ['.npmrc', 'save-exact=true\nalways-auth=true\nregistry=https://registry.example.com:8443/@a\n'],
  ['variable/.npmrc', `//registry.example.com/:_authToken=\${NPM_TOKEN}`],
  ['.yarnrc.yml', 'npmAlwaysAuth: true'],
  ['README.md', `A key looks like this:\n${KEY}`],
  ['logo.png', Buffer.of(0xff, 0xfe, 0x80)],
])('a plugin may have a harmless %s', async (path, content) => {
  expect([...(await readPluginFolder(folderWith(path, content))).files.keys()]).toEqual([path])
})

// Root reads whatever the mode, so the refusal is staged.
test.each(['read', 'list', 'stat'])('what it may not %s is named, with a fix', async (call) => {
  const folder = folderWith('a', '')
  const denied = vi
    .spyOn(nodeFiles, call)
    .mockImplementation((path) => Promise.reject(Object.assign(new Error(), { code: 'EACCES', syscall: call, path })))
  onTestFinished(() => denied.mockRestore())
  await expect(readPluginFolder(folder)).rejects.toMatchObject({
    message: `${call === 'list' ? folder : join(folder, 'a')} cannot be read (EACCES).`,
    fix: expect.stringContaining('owner and mode'),
  })
})
