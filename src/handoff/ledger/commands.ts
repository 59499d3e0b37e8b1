// The project's own commands among those that the agent ran: builds, tests, linters, deployments.
import { type Call, isEdit, stringIn } from '../conversation/exchange.ts'
import { refOfCall } from '../ref.ts'
import { type CommandRun, startOf } from './ledger.ts'

const MOST_COMMANDS = 100
const LONGEST_COMMAND = 300
const ERROR_CHARACTERS = 300

/** No list could hold every project's tools, so this lists what is nobody's: the shell, its utilities, and git. */
const GENERAL =
  /^(?:[^\w./~]|(?:cd|pushd|popd|pwd|ls|tree|cat|bat|head|tail|less|wc|[ef]?grep|rg|ag|find|fd|sed|awk|perl|cut|tr|sort|uniq|nl|tee|xargs|diff|cmp|comm|jq|yq|echo|printf|read|true|false|test|sleep|wait|exit|set|unset|export|source|\.|env|which|type|command|file|stat|du|df|date|mkdir|mktemp|rm|rmdir|cp|mv|ln|touch|chmod|chown|tar|zip|unzip|gzip|zcat|xxd|od|base64|basename|dirname|realpath|readlink|seq|ps|pgrep|pkill|kill|lsof|open|curl|wget|git|gh|for|in|case|esac|done|fi|break|continue|whoami|uname)(?: |$))|^\S+(?: -[ce]\b| -$| --version$| git\b)|<<|^$/
/** What may stand before a program's name. */
const PRELUDE =
  /^(?:(?:if|then|else|elif|do|while|until|time|sudo|env|timeout \S+|\w+=(?:\$\(.*|"[^"]*"|'[^']*'|\S*))(?: +|$))*/
const HERE_DOCUMENT = /<<-? *['"\\]?([A-Za-z_]\w*)['"]?(.*)(?:\n.*)*?(?:\n\t*\1(?=[\n)]|$)|$)/g
const COMMENT = /^ *#.*/gm
/** A command, with its quotes and substitutions whole, and the sign that ends it. */
const PIECE =
  /((?:\\[\s\S]|"(?:\\[\s\S]|[^"\\])*"?|'[^']*'?|\$\((?:'[^']*'|"[^"]*"|[^)'"])*\)?|>&|&>|[^;&|\n()])+)[) ]*(&&|\|\||[;&|\n]|)/g
const REDIRECTION = / +[\d&]?>>?(?:&\d| *[^\s'"]+)(?= |$)/g
const FAILURE =
  /^[^\w\n]*(?:FAIL|ERROR|[Ee]rror\b|fatal|panic:|Traceback|npm (?:ERR|error))|\b[1-9]\d* (?:fail|error)|\berror(?: \w+|\[\w+\])?: |\wError:|^\S+:\d+:\d+: (?!warning|note)|timed out/m

/** The project's commands in a call, each with whether the call's exit code speaks for it. */
function commandsIn(script: string): { command: string; hasExitCode: boolean; isJoined: boolean }[] {
  const pieces = [...script.replace(HERE_DOCUMENT, '<<$2').replace(COMMENT, '').trim().matchAll(PIECE)].map(
    ([, text = '', sign]) => ({
      text: text
        .replace(/\s*\\\n\s*/g, ' ')
        .replace(REDIRECTION, '')
        .trim(),
      sign,
    }),
  )
  const steps = pieces.filter(({ text }, index) => !/^(?:cd|echo) /.test(text) && pieces[index - 1]?.sign !== '|')
  let folder = ''
  return pieces.flatMap(({ text, sign }, index) => {
    if (text.startsWith('cd ')) folder = /^cd [^/~]/.test(text) ? `${folder}${text} && ` : `${text} && `
    const isGeneral = GENERAL.test(text.replace(PRELUDE, '')) || pieces[index - 1]?.sign === '|'
    if (isGeneral || text.length > LONGEST_COMMAND || (folder + text).includes('\n')) return []
    return {
      command: folder + text.replace(/^(?:(?:if|then|else|elif|do|while|until|time) +)+/, ''),
      hasExitCode: sign === '' || pieces.slice(index).every((piece) => !piece.sign || piece.sign === '&&'),
      isJoined: steps.length > 1,
    }
  })
}

function outcomeOf({ id, input, output, isError }: Call, hasExitCode: boolean): Pick<CommandRun, 'outcome' | 'error'> {
  if (input.run_in_background || /^Command .*background/.test(output)) return { outcome: 'unknown' }
  if (hasExitCode && !isError) return { outcome: 'passed' }
  const at = output.search(FAILURE)
  if (!hasExitCode && at < 0) return { outcome: 'unknown' }
  // From the first line that tells of a failure, or else the end.
  const from = output.lastIndexOf('\n', at < 0 ? output.length - ERROR_CHARACTERS : at) + 1
  return { outcome: 'failed', error: startOf(output.slice(from), ERROR_CHARACTERS, refOfCall(id)) }
}

/** A call that was rejected, blocked or interrupted says nothing of its command. */
const hasRun = ({ isError, output }: Call): boolean =>
  !isError || (/^(?:Exit code|Command timed out)/.test(output) && !output.includes('[Request interrupted'))

export function commandsAfter(before: readonly CommandRun[], calls: readonly Call[]): CommandRun[] {
  const lastEdit = calls.findLastIndex((call) => isEdit(call) && !call.isError)
  const known = new Map(before.map((run) => [run.command, lastEdit < 0 ? run : { ...run, isStale: true }]))
  for (const [index, call] of calls.entries()) {
    if (!/^(?:Bash|PowerShell)$/.test(call.tool) || !hasRun(call)) continue
    for (const { command, hasExitCode, isJoined } of commandsIn(stringIn(call.input.command).slice(0, 20_000))) {
      const runs = (known.get(command)?.runs ?? 0) + 1
      known.delete(command)
      const ref = refOfCall(call.id)
      known.set(command, { command, runs, ...outcomeOf(call, hasExitCode), isJoined, isStale: index < lastEdit, ref })
    }
  }
  const all = [...known.values()]
  const kept = new Set(byUse(all).slice(-MOST_COMMANDS))
  return all.filter((run) => kept.has(run))
}

/** Those likeliest to be wanted again last: the newest failures, then the usual ones and the newest of each kind. */
export function byUse(commands: readonly CommandRun[]): CommandRun[] {
  const kindOf = ({ command }: CommandRun): string =>
    command
      .replace(/^.*&& /, '')
      .replace(/ [-"'].*/, '')
      .split(' ', 3)
      .join(' ')
  const newest = new Set(new Map(commands.map((run) => [kindOf(run), run])).values())
  const failing = commands.filter(({ error }) => error).slice(-3)
  const rankOf = (run: CommandRun): number =>
    failing.includes(run) ? 3 : Number(newest.has(run)) + Number(run.runs > 1)
  return commands.toSorted((a, b) => rankOf(a) - rankOf(b))
}
