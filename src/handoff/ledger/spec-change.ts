import { type Call, pathOf, stringIn } from '../conversation/exchange.ts'
import { oneLine, section } from '../markdown.ts'
import { slashed } from '../paths.ts'

/** A change folder, from a path to a file inside it. */
const CHANGE_FOLDER = /^((?:.*\/)?(?:minispec|openspec)\/changes\/(?!archive\/)[^/]+)\/./i
const OPEN_TASK = /^[^\S\n]*(?:[-*+]|\d+[.)])[^\S\n]+\[[^\S\n]?\][^\S\n]+(\S.*)$/m
const NOT_TASKS = /^[ \t]*(`{3,}|~{3,})[\s\S]*?^[ \t]*\1|<!--[\s\S]*?-->/gm

export interface SpecChange {
  folder: string
  nextTask: string
}

/** The change folders whose files a call read or edited, through a file tool or a shell command, or that it went into. */
export function changesTouchedBy(call: Call): string[] {
  const command = stringIn(call.input.command)
  const words = /spec[\\/]changes/i.test(command)
    ? command.replace(/\bcd +['"]?([^\s'";&]+)/g, '$1/.').split(/[\s'"<>|;&()=]+/)
    : []
  return [pathOf(call), ...words].flatMap((path) => CHANGE_FOLDER.exec(slashed(path))?.[1] ?? [])
}

/** The first open task of a `tasks.md`. */
export function nextTaskIn(tasks: string): string | undefined {
  const task = OPEN_TASK.exec(tasks.replace(NOT_TASKS, ''))?.[1]
  return task && oneLine(task, 500)
}

export const changeText = (change: SpecChange | undefined): string =>
  section(
    '## Change in progress',
    change && `- Folder: ${change.folder}\n- Next open task in its tasks.md: ${change.nextTask}`,
  )
