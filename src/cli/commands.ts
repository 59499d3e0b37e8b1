import type { Format } from '../export/request.ts'
import type { Command, Flag, Operand } from './command.ts'

const dryRun: Flag = { syntax: '--dry-run', help: 'show every change and write nothing' }
const yes: Flag = { syntax: '--yes', help: 'do not ask for confirmation' }
const json: Flag = { syntax: '--json', help: 'print one JSON object and nothing else' }
const image: Flag[] = [
  { syntax: '--root <dir>', help: 'act on an image or a copy of a machine' },
  { syntax: '--platform <name>', help: "that machine's platform", choices: ['linux', 'macos', 'windows', 'wsl'] },
]
const plugin: Flag = { syntax: '--plugin <dir>', help: 'act on this plugin instead of Carryover' }
const handoffId: Operand = { syntax: '[id]', help: 'a handoff from the list; the latest by default' }

export const EXPORT_FORMATS = [
  'script',
  'intune',
  'mobileconfig',
  'plist',
  'reg',
  'deb',
  'rpm',
  'ansible',
  'server',
] as const satisfies Format[]

/** The one table behind parsing, help and shell completion. */
export const COMMANDS: readonly Command[] = [
  {
    name: 'setup',
    help: 'install the handoff by the least privileged route that works',
    isDefault: true,
    flags: [
      { syntax: '--scope <scope>', help: 'whom to install for', choices: ['auto', 'user', 'managed'], default: 'auto' },
      { syntax: '--target <target>', help: 'the managed file', choices: ['auto', 'file', 'drop-in'], default: 'auto' },
      plugin,
      { syntax: '--option <key=value>', help: 'set a plugin option', isRepeatable: true },
      { syntax: '--allow-downgrade', help: 'replace a newer version' },
      dryRun,
      yes,
      json,
      ...image,
    ],
    load: () => import('./setup.ts'),
  },
  {
    name: 'doctor',
    help: 'check that your next compaction will reach the plugin',
    flags: [
      { syntax: '--strict', help: 'fail on warnings and unknowns too' },
      { syntax: '--no-probe', help: 'skip the live check with Claude Code' },
      plugin,
      json,
      ...image,
    ],
    load: () => import('./doctor.ts'),
  },
  {
    name: 'uninstall',
    help: 'remove what setup added; handoffs and edited templates stay',
    flags: [
      { syntax: '--purge', help: 'delete those too, after showing what would go' },
      plugin,
      dryRun,
      yes,
      json,
      ...image,
    ],
    load: () => import('./uninstall.ts'),
  },
  {
    name: 'export',
    help: 'write a rollout for an MDM, a package manager or Ansible',
    operands: [{ syntax: '[format]', help: 'what to write, unless --config says', choices: EXPORT_FORMATS }],
    flags: [
      { syntax: '--out <dir>', help: 'the folder to write to' },
      { syntax: '--config <file>', help: 'a rollout file that lists the exports' },
      { syntax: '--plugin <dir>', help: 'roll out this plugin instead of Carryover' },
      {
        syntax: '--merge <path>',
        help: 'a file or managed folder of the policy that the fleet has',
        isRepeatable: true,
      },
      { syntax: '--no-existing-policy', help: 'the fleet has no Claude Code policy yet' },
      { syntax: '--source <git-url>', help: 'where you will push the marketplace (server)' },
      { syntax: '--ref <git-ref>', help: 'the branch or tag that machines follow (server)' },
      { syntax: '--option <key=value>', help: 'pin a plugin option', isRepeatable: true },
      { syntax: '--revision <n>', help: 'the package revision (deb, rpm); raise it when only the options change' },
      { syntax: '--allow-downgrade', help: 'let the installers replace a newer version' },
      { syntax: '--check', help: 'write nothing, and fail if the exports are out of date' },
      dryRun,
      json,
    ],
    load: () => import('./export/run.ts'),
  },
  {
    name: 'policy',
    help: "check or explain Claude Code's managed settings",
    commands: [
      {
        name: 'check',
        help: 'find what Claude Code would refuse, skip or ignore in a policy',
        operands: [{ syntax: '<path...>', help: 'a policy file of any format, or a managed folder' }],
        flags: [{ syntax: '--strict', help: 'fail on warnings, and on what could not be checked' }, json],
        load: () => import('./policy/check.ts'),
      },
      {
        name: 'explain',
        help: 'show the policy in force, and where each value comes from',
        operands: [{ syntax: '[key]', help: 'one key, such as permissions.deny' }],
        flags: [json, ...image],
        load: () => import('./policy/explain.ts'),
      },
    ],
  },
  {
    name: 'handoffs',
    help: "list, read and prune this project's handoffs",
    commands: [
      { name: 'list', help: 'list them', isDefault: true, flags: [json], load: () => import('./handoffs/list.ts') },
      { name: 'show', help: 'print one', operands: [handoffId], load: () => import('./handoffs/show.ts') },
      { name: 'open', help: 'open its page', operands: [handoffId], load: () => import('./handoffs/open.ts') },
      {
        name: 'search',
        help: 'search what was said and run in their conversations',
        operands: [{ syntax: '<query...>', help: 'words, a phrase or a path; or a ref, to print its item whole' }],
        flags: [json],
        load: () => import('./handoffs/search.ts'),
      },
      {
        name: 'prune',
        help: 'delete old ones, after showing what would go',
        flags: [
          { syntax: '--older-than <age>', help: 'such as 30d, 12h or 8w', isRequired: true },
          { syntax: '--all-projects', help: 'of every project, deleted ones too' },
          yes,
        ],
        load: () => import('./handoffs/prune.ts'),
      },
    ],
  },
  {
    name: 'statusline',
    help: "run your status line command and add the handoff's link",
    operands: [{ syntax: '[command...]', help: 'your own command, after --' }],
    load: () => import('./statusline.ts'),
  },
  {
    name: 'completion',
    help: 'print a shell completion script',
    operands: [{ syntax: '<shell>', help: 'the shell', choices: ['bash', 'zsh', 'fish'] }],
    load: async () => ({ run: (await import('./completion/print.ts')).printerFor(PROGRAM) }),
  },
]

export const PROGRAM: Command = {
  name: 'carryover',
  help: "Replaces Claude Code's compaction with a handoff.",
  commands: COMMANDS,
}
