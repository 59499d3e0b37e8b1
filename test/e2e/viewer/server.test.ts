import { chmodSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { serverFile } from '../../../src/viewer/links.ts'
import { ask, freePort, isRunning, launch, listenOnLoopback, serverState, tokenFor } from '../../harness/page-server.ts'
import { store, storeAsReleased, temporarySite } from '../../harness/stored-handoffs.ts'
import { until } from '../../harness/terminal.ts'

const FIRST = 'handoff-20270102T090000Z'
const SECOND = 'handoff-20270102T100000Z'
const UNRELATED = 'handoff-20270102T110000Z'

const SECRET = 'Tr0ub4dor&3'

async function serving(options?) {
  const site = temporarySite(onTestFinished)
  const ledger = { firstPrompt: `DB_PASS=${SECRET}`, words: [{ text: 'Keep const token = getToken(req) as it is.' }] }
  const first = await store(site, FIRST, { ledger, goal: `Sign in with ${SECRET} today` })
  await store(site, SECOND, { after: first, ledger })
  await store(site, UNRELATED)
  const viewer = `127.0.0.1:${await freePort()}`
  const { origin } = await launch(site, viewer, options)
  const token = await tokenFor(site, first)
  return {
    site,
    viewer,
    origin,
    token,
    run: `/${token}/${first.reference.split('/')[0]}`,
    pid: serverState(site, origin).pid,
  }
}

test('a link leads to its page and to the rest of its run, masked, under a strict policy', async () => {
  const { origin, token } = await serving()
  const response = await fetch(`${origin}/${token}`)
  const pages = [await response.text(), await (await fetch(new URL(`${SECOND}.html`, response.url))).text()]
  expect(pages[1]).toContain(`>The goal of ${SECOND}</h1>`)
  for (const page of pages) {
    for (const text of ['Sign in with [masked] today', 'DB_PASS=[masked]', 'const token = getToken(req) as'])
      expect(page).toContain(text)
    expect(page).not.toContain('Tr0ub')
  }
  expect(response.headers.get('content-security-policy')).toMatch(/^default-src 'none';.* sandbox$/)
  expect(response.headers.get('referrer-policy')).toBe('no-referrer')
  expect(response.headers.get('cache-control')).toBe('no-store')
})

test('nothing else can be listed or read, and every refusal looks the same', async () => {
  const { origin, token, run } = await serving()
  const paths = [
    ...[
      '/',
      '/index.html',
      `/${FIRST}.html`,
      `/${'A'.repeat(22)}`,
      `${run.replace(token, 'A'.repeat(22))}/${FIRST}.html`,
    ],
    ...[
      `/${token.slice(1)}`,
      `/${token}/`,
      `/${token}/${UNRELATED}.html`,
      `${run}/${UNRELATED}.html`,
      `${run}/${FIRST}.md`,
    ],
    ...[`${run}/${FIRST}.data.json`, `/${token}/../${FIRST}.html`, `/${token}/%2e%2e%2f${FIRST}.html`, '/%'],
  ]
  for (const path of paths)
    expect([path, await ask(origin, path)]).toMatchObject([path, { status: 404, body: 'Not found.\n' }])
})

test('a good link is refused under another Host, and by any method that is not a read', async () => {
  const { origin, run, viewer } = await serving()
  const path = `${run}/${FIRST}.html`
  for (const host of ['other.example', viewer.replace('127.0.0.1', 'other.example'), '127.0.0.1:1']) {
    expect((await ask(origin, path, { headers: { host } })).status).toBe(404)
  }
  for (const method of ['POST', 'PUT', 'DELETE']) expect((await ask(origin, path, { method })).status).toBe(404)
  expect((await ask(origin, path, { method: 'HEAD' })).status).toBe(200)
})

test("a symbolic link in the place of 0.1.0's Markdown, or of its folder, is not served", async () => {
  const { site, origin } = await serving()
  const [reference] = storeAsReleased(site)
  const [folder, name] = [`${site.root}/.carryover/handoff`, `${reference.split('/')[1]}.md`]
  const token = await tokenFor(site, { reference })
  const showsBrief = async () => (await ask(origin, `/${token}/${reference}.html`)).body.includes('Retry with backoff')
  expect(await showsBrief()).toBe(true)
  renameSync(folder, `${site.top}/elsewhere`)
  symlinkSync(`${site.top}/elsewhere`, folder)
  expect(await showsBrief()).toBe(false)
  rmSync(folder)
  mkdirSync(folder)
  symlinkSync(`${site.top}/elsewhere/${name}`, `${folder}/${name}`)
  expect(await showsBrief()).toBe(false)
})

test('conversations share one server, also when they start it in the same moment', async () => {
  const site = temporarySite(onTestFinished)
  const viewer = `127.0.0.1:${await freePort()}`
  const origin = `http://${viewer}`
  expect(await Promise.all([1, 2, 3].map(() => launch(site, viewer)))).toEqual([{ origin }, { origin }, { origin }])
  const { pid } = serverState(site, origin)
  await launch(site, viewer)
  expect(serverState(site, origin).pid).toBe(pid)
  expect(statSync(serverFile(site.configFolder, viewer)).mode & 0o777).toBe(0o600)
})

test('a server that stopped is started again at once, and one that 0.1.0 started is replaced; links go on working', async () => {
  const { site, viewer, origin, token, pid } = await serving()
  process.kill(pid)
  await until(() => !isRunning(pid))
  expect(await launch(site, viewer)).toEqual({ origin })
  const { serves: _, ...old } = serverState(site, origin)
  site.write(serverFile(site.configFolder, viewer), JSON.stringify(old))
  expect(await launch(site, viewer)).toEqual({ origin })
  expect([isRunning(old.pid), (await fetch(`${origin}/${token}`)).status]).toEqual([false, 200])
})

test('readers and conversations keep the server running, and requests without a token do not', async () => {
  const { site, viewer, origin, token, pid } = await serving({ idleSeconds: 20 })
  const state = serverFile(site.configFolder, viewer)
  const makeIdle = () => utimesSync(state, 0, 0)
  const isIdle = () => statSync(state).mtimeMs === 0
  for (const use of [() => fetch(`${origin}/${token}`), () => launch(site, viewer)]) {
    makeIdle()
    await use()
    expect(isIdle()).toBe(false)
  }
  makeIdle()
  await until(() =>
    ask(origin, '/').then(
      () => !isRunning(pid),
      () => true,
    ),
  )
  expect(serverState(site, origin).pid).toBeUndefined()
})

test("a port that another program has is not taken for ours, even if it is another user's page server", async () => {
  const site = temporarySite(onTestFinished)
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
  const site = temporarySite(onTestFinished)
  if (script) {
    site.write(`${site.top}/bin/tailscale`, `#!/bin/sh\n${script}\n`)
    chmodSync(`${site.top}/bin/tailscale`, 0o755)
  }
  const port = await freePort()
  const { origin } = await launch(site, `tailscale:${port}`, { path: `${site.top}/bin` })
  expect(origin).toBe(`http://${host}:${port}`)
  expect((await fetch(`${origin}/${await tokenFor(site, await store(site, FIRST))}`)).status).toBe(200)
})
