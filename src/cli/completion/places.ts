import type { Command, Flag } from '../command.ts'

export interface Offer {
  word: string
  help: string
}

export interface ValueFlag {
  word: string
  /** Without any, the value is a path or free text. */
  choices: readonly string[]
  isPath: boolean
}

/** A point in a command line, such as after `handoffs prune`, and what may be typed there. */
export interface Place {
  name: string
  /** Commands or operands, each with the name of the place that it leads to. */
  steps: (Offer & { to: string })[]
  flags: Offer[]
  valueFlags: ValueFlag[]
}

const wordOf = (flag: Flag): string => flag.syntax.split(' ')[0] ?? ''

/** The places of a command and of all below it. */
export function placesOf(command: Command, name = command.name): Place[] {
  const children = command.commands ?? []
  const flags = [...(command.flags ?? []), ...(children.find((child) => child.isDefault)?.flags ?? [])]
  const here = {
    flags: [...flags.map((flag) => ({ word: wordOf(flag), help: flag.help })), { word: '--help', help: 'show help' }],
    valueFlags: flags
      .filter(({ syntax }) => syntax.includes(' '))
      .map((flag) => ({
        word: wordOf(flag),
        choices: flag.choices ?? [],
        isPath: /<(?:dir|file|path)>/.test(flag.syntax),
      })),
  }
  const operand = command.operands?.[0]
  if (operand?.choices) {
    const to = `${name}/operand`
    const steps = operand.choices.map((word) => ({ word, help: operand.help, to }))
    return [
      { name, steps, ...here },
      { name: to, steps: [], ...here },
    ]
  }
  const steps = children.map((child) => ({ word: child.name, help: child.help, to: `${name}/${child.name}` }))
  return [{ name, steps, ...here }, ...children.flatMap((child) => placesOf(child, `${name}/${child.name}`))]
}
