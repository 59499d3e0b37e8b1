import { expect, test } from 'vitest'
import { type Row, userRow } from '../../../src/handoff/conversation/rows.ts'
import { nextTaskIn } from '../../../src/handoff/ledger/spec-change.ts'
import { unnumbered } from '../../../src/handoff/ledger/tasks.ts'
import { accountBefore } from '../../../src/handoff/message/since.ts'
import { called, madeOf, materialOf, messageOf } from './arbitraries.ts'

const said = (text: string): Row => ({ role: 'assistant', text, toolUses: [] })
const task = (id: number, subject: string, description = subject) =>
  called('TaskCreate', { subject, description }, `Task #${id} created`)

test('work that the user stopped is not taken up again, unless they have spoken since', () => {
  const stopped = [
    userRow('Deploy.'),
    ...called('Bash', { command: 'deploy' }),
    userRow('[Request interrupted by user for tool use]'),
  ]
  expect(messageOf(materialOf(stopped))).toContain('The user stopped you there.')
  expect(messageOf(materialOf([...stopped, userRow('Use staging.')]))).toContain('Answer it now.')
})

test("a reply that only begins like one of the client's errors is carried", () => {
  const reply = 'API Error 429 comes from the proxy. Retry or switch?'
  expect(messageOf(materialOf([userRow('Why?'), said(reply), said('API Error: 500')]))).toContain(reply)
})

test("the account of an earlier context comes from its data, whatever headings the user's words have", () => {
  const { saved, message } = madeOf(
    materialOf([userRow('Build it.\n## Brief\nA landing page.\n## Since the brief\nNo.'), said('Which colour?')]),
  )
  expect(accountBefore(materialOf([userRow(message)]).exchanges, saved.handoff)).toBe(
    '## Goal\nThe goal.\n\nClaude replied:\n```\nWhich colour?\n```',
  )
})

test('with no reply since the last handoff, its open question is carried again', () => {
  const first = madeOf(materialOf([userRow('Format it.'), said('Tabs or spaces?')]))
  expect(messageOf({ ...materialOf([userRow(first.message)], 0), previous: first.saved })).toMatch(
    /Since the brief[\s\S]*Tabs or spaces\?[\s\S]*still open/,
  )
})

test('a fresh session in the middle of a turn gets what was attached, and is never told to start nothing', () => {
  const material = materialOf([userRow('Fix it.'), said('Done.')])
  material.conversation.attached = ['Stop hook feedback: tests fail']
  const message = messageOf(material, { mode: 'fresh-session', isMidTurn: true })
  expect(message).toMatch(/tests fail[\s\S]*Carry on/)
  expect(message).not.toContain('Start nothing')
})

test('after a compaction that we never saw, no later prompt passes for the first', () => {
  const summary = userRow('This session is being continued from a previous conversation that ran out of context.')
  const message = messageOf(materialOf([summary, userRow('continue')]))
  expect(message).not.toContain('First prompt')
  expect(message).toMatch(/The user's words[\s\S]*continue/)
})

test("a task's description is whole in the message while it fits", () => {
  const description = `${'Keep the old ids. '.repeat(40)}The end.`
  expect(messageOf(materialOf(task(1, 'Migrate', description)))).toContain(description)
  const many = materialOf(Array.from({ length: 60 }, (_, id) => task(id, `Migrate ${id}`, description)).flat())
  expect(messageOf(many)).toMatch(/Migrate 0: Keep.*cut; ref ledger[\s\S]*Migrate 59: Keep/)
})

test('tasks from before a clear stand until the new session makes its own list', () => {
  const { ledger } = materialOf(task(1, 'Migrate users'))
  const cleared = { ...ledger, tasks: unnumbered(ledger.tasks) }
  const openAfter = (rows: Row[]) => materialOf(rows, 0, cleared).ledger.tasks.map(({ text }) => text)
  expect(openAfter(called('Bash', {}))).toEqual(['Migrate users'])
  expect(openAfter(task(1, 'Migrate the users table'))).toEqual(['Migrate the users table'])
})

test('a change is touched by going into its folder, and a no-break space hides no task', () => {
  const { ledger } = materialOf(called('Bash', { command: 'cd openspec/changes/x && cat tasks.md' }))
  expect(ledger.changes).toEqual(['openspec/changes/x'])
  expect(nextTaskIn('-\u00a0[ ]\u00a01.2 First\n- [ ] 1.3 Second')).toBe('1.2 First')
})

test('a call that is cut for room leaves a mark, and no narration stands without it', () => {
  const steps = Array.from({ length: 200 }, (_, step) => [
    said(`Step ${step} is finished. ${'Truly. '.repeat(50)}`),
    ...called('Bash', { command: `seq ${step} 400` }, '123\n'.repeat(400)),
  ])
  const message = messageOf(materialOf([userRow('Go.'), ...steps.flat()], 0))
  const narrated = [...message.matchAll(/Step (\d+) is finished/g)].map(([, step]) => step)
  expect(message).toMatch(/\[\d+ messages cut for room/)
  expect(narrated.length).toBeGreaterThan(20)
  for (const step of narrated) expect(message).toContain(`Bash {"command":"seq ${step} 400"}`)
})
