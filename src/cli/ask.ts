import { Cancelled, UsageError } from './command.ts'

/** Throws, naming the flag that answers in advance, unless there is a person at a terminal to ask. */
export function requirePerson(isJson = false): void {
  const isCi = !['', '0', 'false'].includes(process.env.CI ?? '')
  if (process.stdin.isTTY && process.stdout.isTTY && !isCi && !isJson) return
  throw new UsageError('there is no one to ask here, so nothing was changed. Add --yes to go ahead.')
}

async function ask(question: object): Promise<unknown> {
  const { default: prompts } = await import('prompts')
  const { answer } = await prompts({ name: 'answer', type: 'confirm', ...question })
  process.stdout.write('\n')
  if (!answer) throw new Cancelled()
  return answer
}

/** Returns on a yes. A no, or Ctrl-C, throws `Cancelled`. */
export async function confirm(message: string, initial = true): Promise<void> {
  await ask({ message, initial })
}

/** Gives the key of the chosen title. Cancel is always on offer. */
export async function choose<Key extends string>(message: string, titles: Record<Key, string>): Promise<Key> {
  const choices = Object.entries(titles).map(([value, title]) => ({ value, title }))
  return (await ask({
    type: 'select',
    message,
    hint: ' ',
    choices: [...choices, { title: 'Cancel', value: false }],
  })) as Key
}
