// Runs inside Claude Code, under `claude plugin test`.
import { expect, mock, test } from 'claude-code/testing'

const outcome = {
  id: 'handoff-20270102T093000Z',
  brief: { writer: 'draft' },
  tokensBefore: { tokens: 231_000, isEstimate: false },
  tokensAfter: { tokens: 18_400, isEstimate: true },
}
const STEP = { kind: 'step', mode: 'fresh-session', step: 'clear' }
const DONE = { kind: 'done', outcome, file: '/project/handoff.md', link: 'file:///project/handoff.html' }
const ATTENTION = { kind: 'attention', text: 'The brief has facts only.' }
const DONE_LINE = 'Handed off: 231k → ~18k tokens (estimated). Read it at /project/handoff.md'
const props = { hasSurvey: false, isCollapsed: false, isWorking: false, maxRows: 20, bodyColumns: 80, view: {} }
const BAND = { plugin: 'carryover', component: 'AbovePrompt', props: { ...props, scroll: { offset: 0, bodyRows: 20 } } }

function sessionOn($, on, surfaces) {
  const heard = { toasts: [], lines: [] }
  const hear = (texts, e) => {
    texts.push(e.text)
    return { value: undefined }
  }
  on('session.surfaces', () => ({ value: surfaces }))
  on('ui.toast', (_, e) => hear(heard.toasts, e))
  on('ui.log', (_, e) => hear(heard.lines, e))
  const clock = mock.clock(on)
  const tell = async (...all) => {
    for (const news of all) await $.command.run({ command: 'news', args: JSON.stringify(news) })
    await clock.settle()
  }
  return { heard, clock, tell }
}

for (const surface of ['vscode', 'mobile']) {
  test(`on ${surface} the news comes as toasts, and no panel is drawn`, async ($, on) => {
    const { heard, tell } = sessionOn($, on, [surface])
    await tell(STEP, ATTENTION, DONE, { kind: 'stopped' })
    expect(heard.toasts).toEqual(['Handing off: clear the conversation…', ATTENTION.text, DONE_LINE])
    expect(heard.lines).toEqual([ATTENTION.text, DONE_LINE])
    const ui = await $.ui.mount({ ...BAND, surface })
    expect(await ui.find({ type: 'Text', text: /Handed off/ })).toBeUndefined()
  })
}

test('a phone beside a terminal gets the served link in its toast', async ($, on) => {
  const { heard, tell } = sessionOn($, on, ['terminal', 'mobile'])
  await tell({ ...DONE, link: 'http://127.0.0.1:3846/token' })
  expect(heard.toasts).toEqual([DONE_LINE.replace(DONE.file, 'http://127.0.0.1:3846/token')])
})

for (const surface of ['terminal', 'desktop']) {
  test(`on ${surface} success stays for ten seconds, and a notice until it is dismissed`, async ($, on) => {
    const { heard, clock, tell } = sessionOn($, on, [surface])
    const ui = await $.ui.mount({ ...BAND, surface })
    await tell(ATTENTION, DONE, { kind: 'stopped' })
    await clock.advance(9999)
    expect(await ui.find({ type: 'Text', text: /Handed off: 231k/ })).toBeDefined()
    await clock.advance(3_600_000)
    expect(await ui.find({ type: 'Text', text: /Handed off/ })).toBeUndefined()
    expect(await ui.find({ type: 'Text', text: /facts only/ })).toBeDefined()
    await ui.press({ key: 'dismiss' })
    expect(await ui.find({ type: 'Text', text: /facts only/ })).toBeUndefined()
    expect(heard).toEqual({ toasts: [], lines: [] })
  })
}

test("one handoff's ten seconds do not take down the next one's checklist", async ($, on) => {
  const { clock, tell } = sessionOn($, on, ['terminal'])
  await tell(DONE, STEP)
  await clock.advance(10_000)
  const ui = await $.ui.mount({ ...BAND, surface: 'terminal' })
  expect(await ui.find({ type: 'Text', text: /● Clear/ })).toBeDefined()
})

test('an open conversation asks for the page server every minute, and goes on after a time that it fails', async ($, on) => {
  const { clock } = sessionOn($, on, [])
  let launches = 0
  on('process.run', () => {
    const launch = ++launches === 3 ? { failure: 'another program has port 3846' } : { origin: 'http://127.0.0.1:3846' }
    return { value: { exitCode: 0, stdout: JSON.stringify(launch), stderr: '' } }
  })
  await $.command.run({ command: 'serve', args: '' })
  await $.command.run({ command: 'serve', args: '' })
  await clock.advance(3 * 60_000)
  expect(launches).toBe(5)
})
