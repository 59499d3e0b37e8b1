// The cases that the sh check and the PowerShell check must judge alike.
import { renameSync, rmSync, symlinkSync, truncateSync } from 'node:fs'
import { expect } from 'vitest'
import { VERSION } from '../../src/product/identity.ts'
import { MAX_STATUS_BYTES, SERVER_CACHE, STATUS_FILE } from '../../src/store/status.ts'
import { statusNow } from './fleet.ts'
import type { Sandbox } from './sandbox.ts'

interface Endpoint {
  /** The folder of users' homes, and the managed folder, in which the right files are. */
  homes: string
  folder: string
  check: () => Promise<string>
}

const VERSIONS = `Carryover ${VERSION} (expected ${VERSION})`
const STALE = 'no Claude Code here has loaded it since the policy last changed'
const NOTHING = `unconfirmed: ${VERSIONS}, Claude Code unknown, last start never, last handoff never; ${STALE}\n`

export async function expectEachVerdict(box: Sandbox, { homes, folder, check }: Endpoint): Promise<void> {
  const config = `${homes}/Zoë Smith/.claude`
  const file = `${config}/${STATUS_FILE}`
  const after = (text: string | Uint8Array): Promise<string> => {
    box.write(file, text, 0o644)
    return check()
  }
  expect(await check()).toBe(NOTHING)

  for (const [status, line] of [
    [{ state: 'paused' }, /^paused: .*never\n$/],
    [{ state: 'off' }, /^unconfirmed: .*switched it off/],
    [{ state: 'no-compaction' }, /^unconfirmed: .*DISABLE_COMPACT/],
    [{ install: 'user' }, /^unconfirmed: .*as a user install/],
    [{ hook: 'no' }, /^unconfirmed: /],
    [{ version: '0.0.1' }, /^unconfirmed: /],
    [{ lastStart: '999999999999999' }, /^unconfirmed: /],
    [{ client: '2.1 $(id) <b>\u001b[2J' }, /^compliant: .*, Claude Code unknown, /],
  ] as const) {
    expect(await after(statusNow(status))).toMatch(line)
  }

  // A file that is too large, of another format, or behind a link is no evidence.
  expect(await after(`${statusNow()}${'\n'.repeat(MAX_STATUS_BYTES)}`)).toBe(NOTHING)
  truncateSync(box.path(file), 2 ** 36)
  expect(await check()).toBe(NOTHING)
  expect(await after(statusNow({ format: '2' }))).toBe(NOTHING)
  expect(await after(Buffer.from(Array.from({ length: 999 }, (_, index) => index * 7)))).toBe(NOTHING)
  box.write(file, statusNow())
  for (const path of [file, `${config}/carryover`, config].map((inside) => box.path(inside))) {
    renameSync(path, `${path}.real`)
    symlinkSync(`${path.split('/').at(-1)}.real`, path)
    expect(await check()).toBe(NOTHING)
    rmSync(path)
    renameSync(`${path}.real`, path)
  }

  // A departed user's stale files fail nobody.
  const departed = { version: '0.0.1', client: '2.1.1', lastStart: '1767225600000', lastHandoff: '1767229200000' }
  box.write(`${homes}/gone/.claude/${STATUS_FILE}`, statusNow(departed))
  box.write(`${homes}/gone/.claude/${SERVER_CACHE}`, { model: 'opus' })
  expect((await after(`note=hush\r\n${statusNow().replaceAll('\n', '\r\n')}`)).replace(/start \S+Z/, 'start NOW')).toBe(
    `compliant: ${VERSIONS}, Claude Code 2.1.358, last start NOW, last handoff 2026-01-01T01:00Z\n`,
  )

  box.write(`${config}/${SERVER_CACHE}`, '{}')
  const site = `${folder}/managed-settings.d/10-site.json`
  for (const change of [
    () => box.write(site, '{"model": "opus",}'),
    () => rmSync(box.path(site)),
    () => box.write(`${config}/${SERVER_CACHE}`, { model: 'opus' }),
  ]) {
    expect(await after(statusNow())).toMatch(/^compliant: /)
    change()
    expect(await check()).toMatch(new RegExp(`^unconfirmed: .*Claude Code 2.1.358, .*${STALE}\n$`))
  }
  for (const home of ['Zoë Smith', 'gone']) rmSync(box.path(`${homes}/${home}`), { recursive: true })
}
