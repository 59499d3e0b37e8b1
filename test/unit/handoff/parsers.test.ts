import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { briefIn } from '../../../src/handoff/brief/brief.ts'
import { unverifiedIn } from '../../../src/handoff/brief/grounding.ts'
import { envelop, openEnvelope } from '../../../src/handoff/conversation/envelope.ts'
import { userRow } from '../../../src/handoff/conversation/rows.ts'
import { readUserText } from '../../../src/handoff/conversation/user-text.ts'
import { extendLedger } from '../../../src/handoff/ledger/extend.ts'
import { readReflog, readStatus } from '../../../src/handoff/ledger/git-output.ts'
import { emptyLedger } from '../../../src/handoff/ledger/ledger.ts'
import { referencesIn } from '../../../src/handoff/ledger/references.ts'
import { nextTaskIn } from '../../../src/handoff/ledger/spec-change.ts'
import { conversationOf } from '../ledger/scenes.ts'
import { called, materialOf } from './arbitraries.ts'

const NUMBERS = { now: 231_456, atStart: 18_200, threshold: 225_000, thresholdSource: 'the default' }
const doubted = (brief: string, seen = '', recalled = '', doubts: string[] = []) =>
  unverifiedIn(brief, NUMBERS, { seen, recalled, doubts })
const typedIn = (text: string) => readUserText(text).flatMap((turn) => (turn.kind === 'user' && turn.typed) || [])

describe("the user's own words", () => {
  test.each([
    ['Fix <div> please', 'Fix <div> please'],
    ['<ide_opened_file>a.ts</ide_opened_file>\nExplain this', 'Explain this'],
    ['Go\n<system-reminder>\nBe brief\n</system-reminder>', 'Go'],
    ['<command-message>review</command-message>\n<command-name>/review</command-name>', '/review'],
    ['<command-name>/model</command-name>\n<command-args>haiku</command-args>', '/model haiku'],
    ['Stop hook feedback: why do I see this?', 'Stop hook feedback: why do I see this?'],
    ['[Request interrupted by user] keeps appearing', '[Request interrupted by user] keeps appearing'],
    ['<bash-input>npm test</bash-input>', '!npm test'],
  ])('%j holds %j', (text, typed) => expect(typedIn(text)).toEqual([typed]))

  test.each([
    'Tool loaded.',
    '<task-notification>\n<task-id>b1</task-id>\n</task-notification>',
    '<local-command-stdout>Done</local-command-stdout>',
    '[Request interrupted by user for tool use]',
    'This session is being continued from a previous conversation that ran out of context.',
    '<command-name>/context</command-name>\n<command-args></command-args>',
    '<command-name>/compact</command-name>\n<command-args>the parser</command-args>',
  ])('%j holds none', (text) => expect(typedIn(text)).toEqual([]))

  test('a local command is not the first prompt', () => {
    const model = userRow('<command-name>/model</command-name>\n<command-args>haiku</command-args>')
    expect(materialOf([model, userRow('Build it.')]).ledger.firstPrompt).toBe('Build it.')
  })

  test('an answer is read from the text where the client kept no record', () => {
    const output =
      'User has answered your questions: "Which?"="The first, I think", "When?"="Now". You can now continue.'
    expect(materialOf(called('AskUserQuestion', {}, output)).ledger.words.map(({ text }) => text)).toEqual([
      'The first, I think',
      'Now',
    ])
  })
})

describe('grounding', () => {
  test.each([
    '231,456 tokens',
    '~231k tokens',
    '0.23M tokens',
    'the context is at 231k',
    '18k tokens',
    '10k rows',
    '3 tokenizers',
    'context of 3 lines',
  ])('%s is left alone', (claim) => expect(doubted(claim)).toEqual([]))

  test.each(['180k tokens', '180,000 tokens', 'a 50K-token', 'context is at 180k', 'tokens: 12345'])(
    '%s is listed',
    (claim) => expect(doubted(claim)).toEqual([claim.replace('a 50', '50')]),
  )

  test('a path, a hash or a quoted value is listed only when the conversation lacks it', () => {
    const brief =
      'In `./src/a.ts:12` and lib/b.ts at 1a2b3c4, not 9f8e7d6; "port 8080", not "port 9090". And/or a facade.'
    expect(doubted(brief, '/project/src/a.ts 1a2b3c4d5e listening on port 8080')).toEqual([
      'lib/b.ts',
      '9f8e7d6',
      'port 9090',
    ])
  })

  test('an earlier handoff bears a value out, unless it had it as a doubt', () => {
    expect(doubted('See lib/a.ts and lib/b.ts.', '', 'lib/a.ts lib/b.ts', ['lib/b.ts'])).toEqual(['lib/b.ts'])
  })
})

test.each([
  ["I can't help with that.", "its reply had none of the template's sections"],
  ['## Goal\nPort the parser.\n\n## State\nThe lexer is done and the', 'its reply was cut off'],
  ['## Goal\nPort the parser.\n\n## Next step', 'its reply was cut off'],
  ['## Goal\nPort\n\n## Next step\nRun the tests', undefined],
  ['Gern!\n**Goal**\nパーサーを移植する。', undefined],
])('the reply %j has the fault %s', (reply, failure) => {
  expect(briefIn(reply, '## Goal\n## State\n## Next step').failure).toBe(failure)
})

test('issue numbers are told from other uses of #', () => {
  const text = 'Fix #12, PR 34 and acme/app#56. Not [Image #1], Task #2, &#38;, #000 or #336699.'
  expect(referencesIn(text).sort()).toEqual(['#12', '#34', 'acme/app#56'])
})

test('an envelope can name nothing but a handoff in the config folder', () => {
  expect(openEnvelope(envelop('project-0/handoff-20270102T093000Z', 'Text'))?.reference).toBe(
    'project-0/handoff-20270102T093000Z',
  )
  expect(openEnvelope(envelop('../../project/.carryover/handoff-1', 'Text'))).toBeUndefined()
})

describe('fuzzing', () => {
  const pieces = [
    '\n',
    '```',
    '## ',
    '### ',
    '- [ ] ',
    '- ',
    '<!--',
    '\0',
    '\x01',
    '1 ',
    '? ',
    '"',
    '`',
    '/',
    '.ts',
    '12k',
    ' tokens',
    '#',
    'a',
    ' ',
    '<command-name>',
    '<system-reminder>',
  ]
  const noise = fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'grapheme', maxLength: 4 })), { size: 'medium' })
    .map((parts) => parts.join(''))

  test('no text makes a parser throw, and a brief and its doubts are parts of it', () => {
    fc.assert(
      fc.property(noise, (text) => {
        for (const parse of [readUserText, nextTaskIn, readStatus, readReflog, referencesIn]) parse(text)
        expect(text).toContain(briefIn(text, '## a').text ?? '')
        for (const doubt of doubted(text)) expect(text).toContain(doubt)
      }),
      { numRuns: 1000 },
    )
  })
})

test.each([
  '<system-reminder>\n',
  '<system-reminder>\nThe user sent a new message while you were working:\n',
  '<ide_selection>\n',
  '<command-name>',
  '<command-message><command-args>',
  '<task-notification><task-id>',
  '<bash-input>',
  '[Image: source: ',
  '<system-reminder>create your plan at ',
])('two megabytes of %j, never closed, are read in one pass', (opening) => {
  const text = opening.repeat(2_000_000 / opening.length)
  const content = [
    { type: 'text', text: `<system-reminder>${text}` },
    { type: 'tool_result', tool_use_id: 'a', content: text },
  ]
  const conversation = conversationOf([text, 'Keep this.'], [{ role: 'user', content }])
  const { firstPrompt, words } = extendLedger(emptyLedger(), conversation)
  expect([firstPrompt, words.at(-1)?.text]).toContain('Keep this.')
})
