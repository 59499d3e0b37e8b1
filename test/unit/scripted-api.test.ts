import { expect, test } from 'vitest'
import { refusalOf, requestOf } from '../harness/requests.ts'

const prompt = { role: 'user', content: 'Go.' }
const call = { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'Bash', input: {} }] }
const result = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: 'ok' }] }
const refusal = (messages: object[]) => refusalOf(requestOf(JSON.stringify({ model: 'model', messages })), 1000)

test('the scripted API takes a sound conversation', () => {
  expect(refusal([prompt, call, result])).toBeUndefined()
})

test.each([
  ['a call without its result', [prompt, call, prompt], 'without tool_result'],
  ['a result without its call', [prompt, { role: 'assistant', content: 'Hm.' }, result], 'unexpected tool_use_id'],
  ['an empty message', [{ role: 'user', content: ' ' }], 'non-empty content'],
  ['a prompt over the window', [{ role: 'user', content: 'word '.repeat(1000) }], 'prompt is too long'],
  ['one call made twice', [prompt, call, result, call, result], 'must be unique'],
])('the scripted API refuses %s', (_, messages, why) => {
  expect(refusal(messages)).toContain(why)
})
