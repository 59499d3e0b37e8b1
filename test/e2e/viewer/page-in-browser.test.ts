import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import { chromium } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { inSandbox } from '../../harness/index.ts'
import { freePort, launch, listenOnLoopback, tokenFor } from '../../harness/page-server.ts'
import { realisticRun } from '../../harness/realistic-run.ts'
import { store, temporarySite } from '../../harness/stored-handoffs.ts'

const GOAL = `</title><img src=x onerror="document.title='ran'"> & more`
const SCREENS = [
  ['laptop', { width: 1280, height: 720 }],
  ['phone', { width: 360, height: 640 }],
].flatMap((screen) => [
  [...screen, 'light', 'rgb(253, 252, 250)'],
  [...screen, 'dark', 'rgb(24, 25, 27)'],
])

/** A page with markup in every field. Every address in it leads to a server that counts. */
async function pageFullOfMarkup() {
  const trapped = []
  const { port } = await listenOnLoopback((request, response) => response.end(String(trapped.push(request.url))))
  const markup = readFileSync('test/fixtures/viewer/markup.md', 'utf8').replaceAll('TRAP', `http://127.0.0.1:${port}`)
  const site = temporarySite(onTestFinished)
  const texts = (...names) => [Object.fromEntries(names.map((name) => [name, GOAL]))]
  const ledger = {
    ...{
      firstPrompt: GOAL,
      branch: GOAL,
      goal: GOAL,
      pins: [GOAL],
      editedFiles: [GOAL],
      readFiles: [GOAL],
      references: [GOAL],
    },
    ...{ words: texts('text', 'about'), todos: texts('text', 'status', 'detail'), commits: texts('hash', 'subject') },
    ...{
      commands: texts('command', 'outcome', 'error'),
      agents: texts('what', 'status', 'report'),
      jobs: texts('when', 'prompt'),
    },
    ...{
      background: texts('id', 'what'),
      otherFiles: texts('path', 'state'),
      copies: [{ top: site.root }, { top: '/b', branch: GOAL }],
    },
    otherCommits: [{ hash: 'a', subject: 'b', top: '/b' }],
  }
  const brief = { text: `## Goal\n${GOAL}\n${markup}`, unverified: [GOAL] }
  const { page } = await store(site, 'handoff-20270102T090000Z', {
    brief,
    ledger,
    since: [{ kind: 'user', text: GOAL }],
  })
  return { site, page, trapped, markup }
}

inSandbox('a page in Chromium', () => {
  let browser = null
  beforeAll(async () => {
    browser = await chromium.launch({
      executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    })
  })
  afterAll(() => browser.close())

  async function newTab(url, options?) {
    const tab = await browser.newPage(options)
    onTestFinished(() => tab.close())
    const [requests, complaints] = [[], []]
    tab.on('request', (request) => requests.push(request.url()))
    tab.on('console', (message) => complaints.push(message.text()))
    await tab.goto(url.startsWith('/') ? pathToFileURL(url).href : url)
    return { tab, requests, complaints }
  }

  test.each(SCREENS)(
    'the first screen of a %s %j, %s, has the goal once, the next step, tasks, counts and neighbours',
    async (name, viewport, colorScheme, paper) => {
      const [, { page }] = await realisticRun(temporarySite(onTestFinished))
      const { tab, complaints } = await newTab(page, { viewport, colorScheme })
      for (const fullPage of process.env.SCREENSHOTS ? [false, true] : [])
        await tab.screenshot({
          path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}${fullPage ? '-all' : ''}.png`,
          fullPage,
        })

      const { y, height } = await tab.locator('header').boundingBox()
      expect(y + height).toBeLessThan(viewport.height)
      expect(await tab.innerText('header')).toMatch(
        /Previous.*Handoff 2.*Next.*without charging.*11:42 UTC.*4 open tasks.*5 messages.*23 files.*scheduleRetry.*Retry a timeout/s,
      )
      expect((await tab.innerText('body')).split('without charging anyone twice')).toHaveLength(2)
      for (const anchor of await tab.locator('header a[href^="#"]').all())
        expect(await tab.locator(await anchor.getAttribute('href')).count()).toBe(1)
      expect(await tab.innerText('[aria-current]')).toContain('This handoff')
      expect(await tab.evaluate('getComputedStyle(document.body).backgroundColor')).toBe(paper)
      expect([await tab.evaluate('document.documentElement.scrollWidth'), complaints]).toEqual([viewport.width, []])

      expect(await tab.innerText('#message')).not.toContain('09:14:399')
      await tab.click('#message summary')
      expect(await tab.innerText('#message')).toContain('09:14:399')
      expect(await tab.getByText('queue.ts לעולם').evaluate((words) => getComputedStyle(words).direction)).toBe('rtl')
    },
  )

  test('the longest title in Japanese still leaves the next step on the first screen of a phone', async () => {
    const [, { page }] = await realisticRun(
      temporarySite(onTestFinished),
      '請求書の再試行をジョブキューに移す。'.repeat(20),
    )
    const { tab } = await newTab(page, { viewport: { width: 360, height: 640 } })
    if (process.env.SCREENSHOTS) await tab.screenshot({ path: `${process.env.SCREENSHOTS}/japanese.png` })
    expect(await tab.innerText('h1')).toMatch(/^(?:請求書の再試行をジョブキューに移す。?){3,}…$/)
    const { y, height } = await tab.locator('#step').boundingBox()
    expect(y + height).toBeLessThan(640)
  })

  test('markup in any field stays text, nothing is fetched and nothing overflows', async () => {
    const { page, trapped, markup } = await pageFullOfMarkup()
    const { tab, requests, complaints } = await newTab(page, { viewport: { width: 360, height: 800 } })
    expect(await tab.title()).toBe(`${GOAL} · Carryover`)
    const text = await tab.innerText('main')
    for (const line of markup.split('\n').filter((line) => /^[<!]/.test(line))) expect(text).toContain(line)
    expect(await tab.locator('script, img, link, iframe, main a, main nav').count()).toBe(0)
    expect([requests, trapped, complaints]).toEqual([[pathToFileURL(page).href], [], []])
    expect(await tab.evaluate('document.documentElement.scrollWidth')).toBe(360)
    expect(await tab.getAttribute('polyline', 'points')).toMatch(/^(?:[\d.]+,[\d.]+ ?){6,}$/)
  })

  test("the page's policy stops what escaping would have let through", async () => {
    const { site, page, trapped, markup } = await pageFullOfMarkup()
    site.write(page, site.read(page).replace('<main>', markup.slice(0, markup.indexOf('<meta'))))
    const { tab, complaints } = await newTab(page)
    expect(await tab.title()).not.toBe('ran')
    expect(trapped).toEqual([])
    expect(complaints.join()).toContain('Content Security Policy')
  })

  test('as files and through a short link, the pages of a run are styled and lead to each other', async () => {
    const site = temporarySite(onTestFinished)
    const [first] = await realisticRun(site)
    const { origin } = await launch(site, `127.0.0.1:${await freePort()}`)
    for (const url of [first.page, `${origin}/${await tokenFor(site, first)}`]) {
      const { tab, complaints } = await newTab(url)
      await tab.click('text=Next →')
      expect(await tab.innerText('h1')).toContain('Move the invoice retries')
      await tab.click('text=← Previous')
      expect([await tab.innerText('h1'), complaints]).toEqual(['Find out why invoices are charged twice.', []])
    }
  })
}, ['chromium'])
