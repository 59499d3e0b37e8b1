import { expect, test } from 'vitest'
import { type Row, userRow } from '../../../src/handoff/conversation/rows.ts'
import { changeDocumentOf, documentOf } from '../../../src/handoff/document.ts'
import { nextTaskIn } from '../../../src/handoff/ledger/spec-change.ts'
import { unnumbered } from '../../../src/handoff/ledger/tasks.ts'
import { compose } from '../../../src/handoff/message/message.ts'
import { previousBriefIn } from '../../../src/handoff/recap.ts'
import { ADDRESS, called, materialOf } from './arbitraries.ts'

const NOW = '2027-01-02T09:30:00.000Z'
const said = (text: string): Row => ({ role: 'assistant', text, toolUses: [] })
const messageOf = (material) =>
  compose(material, ADDRESS, { room: 100_000, isOneText: true, keepsMedia: false }).message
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

test("a heading in the user's words does not pass for the previous brief", () => {
  const message = messageOf(
    materialOf([userRow('Build it.\n## Brief\nA landing page.\n## Since the brief\nNo.'), said('Which colour?')]),
  )
  expect(previousBriefIn(materialOf([userRow(message)]).exchanges)).toMatch(
    /^### Goal\nThe goal\.\n\n## Since the brief[\s\S]*Which colour\?/,
  )
})

test('after a compaction that we never saw, no later prompt passes for the first', () => {
  const summary = userRow('This session is being continued from a previous conversation that ran out of context.')
  const message = messageOf(materialOf([summary, userRow('continue')]))
  expect(message).not.toContain('First prompt')
  expect(message).toMatch(/The user's words[\s\S]*continue/)
})

test("a task's description is whole in the message while it fits, and always in the file", () => {
  const description = `${'Keep the old ids. '.repeat(40)}The end.`
  expect(messageOf(materialOf(task(1, 'Migrate', description)))).toContain(description)
  const many = materialOf(Array.from({ length: 60 }, (_, id) => task(id, `Migrate ${id}`, description)).flat())
  expect(messageOf(many)).toMatch(/Migrate 0: Keep.*cut; ref ledger[\s\S]*Migrate 59: Keep/)
  expect(documentOf(many, NOW).split(description)).toHaveLength(61)
})

test('tasks from before a clear stand until the new session makes its own list', () => {
  const { ledger } = materialOf(task(1, 'Migrate users'))
  const cleared = { ...ledger, tasks: unnumbered(ledger.tasks) }
  const openAfter = (rows: Row[]) => materialOf(rows, 0, cleared).ledger.tasks.map(({ text }) => text)
  expect(openAfter(called('Bash', {}))).toEqual(['Migrate users'])
  expect(openAfter(task(1, 'Migrate the users table'))).toEqual(['Migrate the users table'])
})

test("the committed copy keeps paths that repeat the root's name, and none of the user's sentences", () => {
  const edits = ['/project/src/project/list.ts', '/project2/other.ts'].flatMap((file_path) =>
    called('Write', { file_path }),
  )
  const material = materialOf([userRow('Hello. My manager must never learn of this!'), ...edits])
  material.brief.text = '## Last request\n"My manager must never learn of this", in /project/src/project/list.ts.'
  const shared = changeDocumentOf(material, NOW)
  expect(shared).toContain('in ./src/project/list.ts.')
  expect(shared).toContain('- src/project/list.ts')
  expect(shared).not.toMatch(/manager|other\.ts/)
})

test('a change is touched by going into its folder, and a no-break space hides no task', () => {
  const { ledger } = materialOf(called('Bash', { command: 'cd openspec/changes/x && cat tasks.md' }))
  expect(ledger.changes).toEqual(['openspec/changes/x'])
  expect(nextTaskIn('-\u00a0[ ]\u00a01.2 First\n- [ ] 1.3 Second')).toBe('1.2 First')
})
