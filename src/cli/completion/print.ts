import bash from '../../../templates/completion.bash?raw'
import fish from '../../../templates/completion.fish?raw'
import zsh from '../../../templates/completion.zsh?raw'
import { quote } from '../../plan/shell.ts'
import { fill } from '../../shared/text.ts'
import type { Command } from '../command.ts'
import { EXIT, type ExitCode } from '../command.ts'
import { type Offer, type Place, placesOf, type ValueFlag } from './places.ts'

const VERSION_FLAG = { syntax: '--version', help: 'print the version' }

const linesOf = (places: Place[], indent: number, lines: (place: Place) => string[]): string =>
  places.flatMap(lines).join(`\n${' '.repeat(indent)}`)

/** The `case` arms of bash and zsh, which differ only in how they offer words. */
function caseArms(
  places: Place[],
  offer: (offers: Offer[]) => string,
  value: (flag: ValueFlag) => string,
): Record<string, string> {
  return {
    steps: linesOf(places, 6, ({ name, steps }) => steps.map(({ word, to }) => `${name}:${word}) place=${to} ;;`)),
    offers: linesOf(places, 4, ({ name, steps, flags, valueFlags }) => [
      ...valueFlags.map((flag) => `${name}:${flag.word}) ${value(flag)} ;;`),
      `${name}:*) steps=(${offer(steps)}) flags=(${offer(flags)}) ;;`,
    ]),
  }
}

const bashScript = (places: Place[]): string =>
  fill(
    bash,
    caseArms(
      places,
      (offers) => offers.map(({ word }) => word).join(' '),
      ({ choices, isPath }) => (isPath ? 'is_path=1' : `steps=(${choices.join(' ')})`),
    ),
  )

const zshScript = (places: Place[]): string =>
  fill(
    zsh,
    caseArms(
      places,
      (offers) => offers.map(({ word, help }) => quote(`${word}:${help}`)).join(' '),
      ({ choices, isPath }) => (isPath ? '_files; return' : `steps=(${choices.join(' ')})`),
    ),
  )

function fishLines({ name, steps, flags, valueFlags }: Place): string[] {
  const complete = `complete -c carryover -n '__carryover_at ${name}'`
  const valueSpec = (word: string): string => {
    const flag = valueFlags.find((one) => one.word === word)
    if (!flag) return ''
    return flag.isPath ? ' -r -F' : ` -x -a '${flag.choices.join(' ')}'`
  }
  return [
    ...steps.map(({ word, help }) => `${complete} -a ${word} -d ${quote(help)}`),
    ...flags.map(({ word, help }) => `${complete} -l ${word.slice(2)}${valueSpec(word)} -d ${quote(help)}`),
  ]
}

const fishScript = (places: Place[]): string =>
  fill(fish, {
    steps: linesOf(places, 12, ({ name, steps }) =>
      steps.map(({ word, to }) => `case ${name}:${word}; set place ${to}`),
    ),
    offers: linesOf(places, 0, fishLines),
  })

const SCRIPTS = { bash: bashScript, zsh: zshScript, fish: fishScript }

export const printerFor =
  (program: Command) =>
  async (shell: keyof typeof SCRIPTS): Promise<ExitCode> => {
    process.stdout.write(SCRIPTS[shell](placesOf({ ...program, flags: [VERSION_FLAG] })))
    return EXIT.done
  }
