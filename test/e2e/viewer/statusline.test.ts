import { expect, test } from 'vitest'
import { storeOf } from '../../../src/plugin/store/keep.ts'
import { pointerFile, writePointer } from '../../../src/store/sessions.ts'
import { serverFile } from '../../../src/viewer/links.ts'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { siteIn, store, storeAsReleased } from '../../harness/stored-handoffs.ts'

const ID = 'handoff-20270102T090000Z'
const LINK = `\x1b]8;;file:///home/dev/.claude/carryover/projects/project-ce16e2bf/${ID}.html\x07${ID}\x1b]8;;\x07`
const SERVED = 'http://127.0.0.1:3846/AAAAAAAAAAAAAAAAAAAAAA'

async function afterHandoff(link?) {
  const box = await newMachine()
  const site = siteIn(box)
  const { reference } = await store(site, ID)
  await writePointer(storeOf(site.$, site), pointerFile(site, 'handed'), { reference, link })
  const statusline = (command, input = '{"session_id":"handed"}') =>
    box.carryover(['statusline', ...(command.length > 0 ? ['--', ...command] : [])], { input })
  return { box, site, statusline }
}

inSandbox('carryover statusline', () => {
  test("the link follows the user's own lines, and only in a conversation that came from a handoff", async () => {
    const { statusline } = await afterHandoff()
    expect((await statusline(['printf', 'one\\ntwo\\n'])).stdout).toBe(`one\ntwo · ${LINK}\n`)
    expect((await statusline([])).stdout).toBe(`${LINK}\n`)
    expect((await statusline(['echo', 'mine'], '{"session_id":"other"}')).stdout).toBe('mine\n')
    expect(await statusline([], '{"session_id":"other"}')).toEqual({ code: 0, stdout: '', stderr: '' })
  })

  test.each(['', 'not JSON', 'null', '{"session_id":"../sessions/handed"}', '{"é":1}'])(
    'their command gets the input %j unchanged, and still prints',
    async (input) => {
      const { statusline } = await afterHandoff()
      expect(await statusline(['cat'], input)).toEqual({ code: 0, stdout: input, stderr: '' })
    },
  )

  test('a conversation that 0.1.0 handed off still links to its page', async () => {
    const { site, statusline } = await afterHandoff()
    const id = storeAsReleased(site)[1].split('/')[1]
    const { stdout } = await statusline([], '{"session_id":"00000000-0000-4000-8000-000000000001"}')
    expect(stdout).toContain(`file:///project/.carryover/handoff/${id}.html\x07${id}`)
  })

  test('a damaged pointer costs only the link', async () => {
    const { box, site, statusline } = await afterHandoff()
    box.write(pointerFile(site, 'handed'), '{"format":1,"rec')
    expect(await statusline(['echo', 'mine'])).toEqual({ code: 0, stdout: 'mine\n', stderr: '' })
  })

  test('words stay words, a quoted line goes to the shell, and a script may have spaces in its name', async () => {
    const { box, statusline } = await afterHandoff()
    box.write('~/my line.sh', '#!/bin/sh\necho script\n', 0o755)
    expect((await statusline(['echo', '$HOME;', '--help', '--version'], '')).stdout).toBe('$HOME; --help --version\n')
    expect((await statusline(['echo a | tr a b'], '')).stdout).toBe('b\n')
    expect((await statusline([`${box.home}/my line.sh`], '')).stdout).toBe('script\n')
  })

  test('a command that fails or is missing fails the status line, as it would alone', async () => {
    const { statusline } = await afterHandoff()
    expect(await statusline(['echo half; exit 7'], '')).toMatchObject({ code: 1, stdout: 'half\n' })
    expect(await statusline(['no-such', 'a b'])).toMatchObject({ code: 1, stderr: expect.stringContaining('no-such') })
  })

  test('a served link is shown while its server runs, and the file otherwise', async () => {
    const { box, site, statusline } = await afterHandoff(SERVED)
    expect((await statusline([])).stdout).toBe(`${LINK}\n`)
    const state = serverFile(site.configFolder, '127.0.0.1:3846')
    const script = `echo '{"format":1,"pid":'$$'}' > ${state}; carryover statusline; :`
    box.write(state, '')
    expect((await box.sh(script, { input: '{"session_id":"handed"}' })).stdout).toContain(`${SERVED}\x07${SERVED}`)
  })

  test('the quick answers to --version and --help are those of the parser', async () => {
    const box = await newMachine()
    expect(await box.carryover(['--version'])).toEqual(await box.carryover(['-V']))
    expect(await box.carryover(['--help'])).toEqual(await box.carryover(['-h']))
    expect((await box.carryover(['statusline', '--help'])).stdout).toContain('Usage: carryover statusline')
  })
})
