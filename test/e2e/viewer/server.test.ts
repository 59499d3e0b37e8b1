import { chmodSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { serverFile } from '../../../src/viewer/links.ts'
import { ask, freePort, isRunning, launch, listenOnLoopback, serverState, tokenFor } from '../../harness/page-server.ts'
import { store, temporarySite } from '../../harness/stored-handoffs.ts'
import { until } from '../../harness/terminal.ts'

const FIRST = 'handoff-20270102T090000Z'
const SECOND = 'handoff-20270102T100000Z'
const UNRELATED = 'handoff-20270102T110000Z'

async function serving(options?) {
  const site = temporarySite()
  const { record, path } = store(site, FIRST)
  store(site, SECOND, { earlier: [FIRST] })
  store(site, UNRELATED)
  const viewer = `127.0.0.1:${await freePort()}`
  const { origin } = await launch(site, viewer, options)
  return {
    site,
    viewer,
    origin,
    folder: record.folder,
    token: tokenFor(site, path),
    pid: serverState(site, origin).pid,
  }
}

test('a link leads to its page and to the rest of its run, under a strict policy', async () => {
  const { origin, token } = await serving()
  const response = await fetch(`${origin}/${token}`)
  expect(await response.text()).toBe(`Page of ${FIRST}`)
  expect(response.headers.get('content-security-policy')).toMatch(/^default-src 'none';.* sandbox$/)
  expect(response.headers.get('referrer-policy')).toBe('no-referrer')
  expect(response.headers.get('cache-control')).toBe('no-store')
  expect(await (await fetch(new URL(`${SECOND}.html`, response.url))).text()).toBe(`Page of ${SECOND}`)
})

test('nothing else can be listed or read, and every refusal looks the same', async () => {
  const { origin, token } = await serving()
  const paths = [
    ...['/', '/index.html', `/${FIRST}.html`, `/${'A'.repeat(22)}`, `/${'A'.repeat(22)}/${FIRST}.html`],
    ...[`/${token.slice(1)}`, `/${token}/`, `/${token}/${UNRELATED}.html`, `/${token}/${FIRST}.md`],
    ...[`/${token}/${FIRST}.ledger.json`, `/${token}/../${FIRST}.html`, `/${token}/%2e%2e%2f${FIRST}.html`, '/%'],
  ]
  for (const path of paths)
    expect([path, await ask(origin, path)]).toMatchObject([path, { status: 404, body: 'Not found.\n' }])
})

test('a good link is refused under another Host, and by any method that is not a read', async () => {
  const { origin, token, viewer } = await serving()
  const path = `/${token}/${FIRST}.html`
  for (const host of ['other.example', viewer.replace('127.0.0.1', 'other.example'), '127.0.0.1:1']) {
    expect((await ask(origin, path, { headers: { host } })).status).toBe(404)
  }
  for (const method of ['POST', 'PUT', 'DELETE']) expect((await ask(origin, path, { method })).status).toBe(404)
  expect((await ask(origin, path, { method: 'HEAD' })).status).toBe(200)
})

test('a symbolic link in the place of a page or of its folder is not served', async () => {
  const { site, origin, token, folder } = await serving()
  site.write(`${site.top}/secret`, 'secret')
  rmSync(`${folder}/${FIRST}.html`)
  symlinkSync(`${site.top}/secret`, `${folder}/${FIRST}.html`)
  expect((await ask(origin, `/${token}/${FIRST}.html`)).status).toBe(404)
  renameSync(folder, `${site.top}/elsewhere`)
  symlinkSync(`${site.top}/elsewhere`, folder)
  expect((await ask(origin, `/${token}/${SECOND}.html`)).status).toBe(404)
})

test('conversations share one server, also when they start it in the same moment', async () => {
  const site = temporarySite()
  const viewer = `127.0.0.1:${await freePort()}`
  const origin = `http://${viewer}`
  expect(await Promise.all([1, 2, 3].map(() => launch(site, viewer)))).toEqual([{ origin }, { origin }, { origin }])
  const { pid } = serverState(site, origin)
  await launch(site, viewer)
  expect(serverState(site, origin).pid).toBe(pid)
  expect(statSync(serverFile(site.configFolder, viewer)).mode & 0o777).toBe(0o600)
})

test('a server that stopped is started again only five minutes after its last start, and old links work again', async () => {
  const { site, viewer, origin, token, pid } = await serving()
  process.kill(pid)
  await until(() => !isRunning(pid))
  expect(await launch(site, viewer)).toEqual({ failure: 'it has stopped, and is started at most every five minutes' })
  const state = serverState(site, origin)
  site.write(serverFile(site.configFolder, viewer), JSON.stringify({ ...state, startedAt: state.startedAt - 300_000 }))
  expect(await launch(site, viewer)).toEqual({ origin })
  expect((await fetch(`${origin}/${token}`)).status).toBe(200)
})

test('readers and conversations keep the server running, and requests without a token do not', async () => {
  const { site, viewer, origin, token, pid } = await serving({ idleSeconds: 3 })
  for (const use of [() => fetch(`${origin}/${token}`), () => launch(site, viewer)]) {
    for (let turn = 0; turn < 8; turn++) await Promise.all([use(), sleep(500)])
    expect(isRunning(pid)).toBe(true)
  }
  await until(() =>
    ask(origin, '/').then(
      () => false,
      () => true,
    ),
  )
  expect(serverState(site, origin).pid).toBeUndefined()
})

test("a port that another program has is not taken for ours, even if it is another user's page server", async () => {
  const site = temporarySite()
  const { port } = await listenOnLoopback((_, response) => response.end('hello'))
  expect(await launch(site, `127.0.0.1:${port}`)).toEqual({ failure: `another program has port ${port}` })
  const theirs = await serving()
  site.write(serverFile(site.configFolder, theirs.viewer), JSON.stringify({ format: 1, startedAt: 0, key: 'old' }))
  expect((await launch(site, theirs.viewer)).failure).toMatch('another program has port')
})

// Only Linux has a second loopback address without setting one up.
test.runIf(process.platform === 'linux').each([
  ['prints an address', '[ "$*" = "ip -4" ] && echo 127.0.0.2', '127.0.0.2'],
  ['is logged out', 'echo 127.0.0.2; exit 1', '127.0.0.1'],
  ['prints something else', 'echo NeedsLogin', '127.0.0.1'],
  ['is not installed', undefined, '127.0.0.1'],
])('when tailscale %s, pages are served on the right address', async (_, script, host) => {
  const site = temporarySite()
  if (script) {
    site.write(`${site.top}/bin/tailscale`, `#!/bin/sh\n${script}\n`)
    chmodSync(`${site.top}/bin/tailscale`, 0o755)
  }
  const port = await freePort()
  const { origin } = await launch(site, `tailscale:${port}`, { path: `${site.top}/bin` })
  expect(origin).toBe(`http://${host}:${port}`)
  expect((await fetch(`${origin}/${tokenFor(site, store(site, FIRST).path)}`)).status).toBe(200)
})
