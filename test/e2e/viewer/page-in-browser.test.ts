import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { expect, onTestFinished, test } from 'vitest'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { freePort, launch, listenOnLoopback, tokenFor } from '../../harness/page-server.ts'
import { siteIn, store, temporarySite } from '../../harness/stored-handoffs.ts'

const FIRST = 'handoff-20270102T090000Z'
const SECOND = 'handoff-20270102T100000Z'
const GOAL = `</title><img src=x onerror="document.title='ran'"> & more`
const pathOf = (id) => `/project/.carryover/handoff/${id}.html`

/** Two pages of one run, made by the built command. Every address in their text leads to a server that counts. */
async function pagesFullOfMarkup() {
  const trapped = []
  const { port } = await listenOnLoopback((request, response) => response.end(String(trapped.push(request.url))))
  const markdown = readFileSync('test/fixtures/viewer/markup.md', 'utf8').replaceAll('TRAP', `http://127.0.0.1:${port}`)
  const box = await newMachine()
  store(siteIn(box), FIRST)
  store(siteIn(box), SECOND, { earlier: [FIRST], goal: GOAL }, markdown)
  for (const id of [FIRST, SECOND]) await box.carryover(['handoffs', 'open', id], { env: { BROWSER: 'true' } })
  return { box, trapped, markdown }
}

async function newTab(options) {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim()
  const browser = await chromium.launch({ executablePath })
  onTestFinished(() => browser.close())
  const tab = await browser.newPage(options)
  const [requests, complaints] = [[], []]
  tab.on('request', (request) => requests.push(request.url()))
  tab.on('console', (message) => complaints.push(message.text()))
  return { tab, requests, complaints }
}

inSandbox('a page in Chromium', () => {
  test.each([
    ['desktop', 1280, 'light', 'rgb(253, 252, 250)'],
    ['phone', 360, 'dark', 'rgb(24, 25, 27)'],
  ])(
    'at %s width, markup stays text, nothing is fetched and nothing overflows',
    async (name, width, colorScheme, paper) => {
      const { box, trapped, markdown } = await pagesFullOfMarkup()
      const { tab, requests, complaints } = await newTab({ viewport: { width, height: 800 }, colorScheme })
      const url = pathToFileURL(box.path(pathOf(SECOND))).href
      await tab.goto(url, { waitUntil: 'networkidle' })
      if (process.env.SCREENSHOTS)
        await tab.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true })

      expect(await tab.title()).toBe(`${GOAL} · Carryover`)
      const text = await tab.innerText('main')
      for (const line of markdown.split('\n').filter((line) => /^[<!]/.test(line))) expect(text).toContain(line)
      expect(await tab.locator('script, img, link, iframe, main a, main nav').count()).toBe(0)
      expect([requests, trapped, complaints]).toEqual([[url], [], []])
      expect(await tab.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(paper)
      expect(await tab.evaluate('document.documentElement.scrollWidth')).toBe(width)
      expect(await tab.getAttribute('polyline', 'points')).toMatch(/^(?:[\d.]+,[\d.]+ ?){10,}$/)
    },
  )

  test("the page's policy stops what escaping would have let through", async () => {
    const { box, trapped, markdown } = await pagesFullOfMarkup()
    const unescaped = markdown.slice(0, markdown.indexOf('<meta'))
    box.write(pathOf(FIRST), box.read(pathOf(FIRST)).replace('<main>', unescaped))
    const { tab, complaints } = await newTab()
    await tab.goto(pathToFileURL(box.path(pathOf(FIRST))).href, { waitUntil: 'networkidle' })
    expect(await tab.title()).not.toBe('ran')
    expect(trapped).toEqual([])
    expect(complaints.join()).toContain('Content Security Policy')
  })

  test('through a short link, the pages of a run are styled and lead to each other', async () => {
    const { box } = await pagesFullOfMarkup()
    const site = temporarySite()
    const stored = [store(site, FIRST), store(site, SECOND, { earlier: [FIRST] })]
    for (const { record } of stored) site.write(`${record.folder}/${record.id}.html`, box.read(pathOf(record.id)))
    const { origin } = await launch(site, `127.0.0.1:${await freePort()}`)
    const { tab, complaints } = await newTab()
    await tab.goto(`${origin}/${tokenFor(site, stored[0].path)}`)
    await tab.click('nav a')
    expect(await tab.innerText('h1')).toBe(GOAL)
    await tab.click('nav a')
    expect(await tab.innerText('h1')).toBe(`The goal of ${FIRST}`)
    expect(complaints).toEqual([])
  })
}, ['chromium'])
