import { expect, test } from 'vitest'
import { COMMANDS } from '../../../src/cli/commands.ts'
import { inSandbox, newMachine, openTerminal } from '../../harness/index.ts'

const SHELLS = {
  bash: [['bash', '--norc'], 'eval "$(carryover completion bash)"'],
  zsh: [['zsh', '-f'], 'autoload compinit; compinit -u; eval "$(carryover completion zsh)"'],
  'zsh from fpath': [
    ['zsh', '-f'],
    'carryover completion zsh > ~/_carryover; fpath+=(~); autoload compinit; compinit -u',
  ],
  fish: [['fish', '--no-config'], 'set fish_autosuggestion_enabled 0; carryover completion fish | source'],
}

const COMPLETIONS = [
  ['hand', 'handoffs'],
  ['--dry', '--dry-run'],
  ['handoffs pr', 'handoffs prune'],
  ['handoffs prune --ol', 'handoffs prune --older-than'],
  ['setup --scope ma', 'setup --scope managed'],
  ['doctor --platform=wi', 'doctor --platform=windows'],
  ['export mob', 'export mobileconfig'],
  ['export deb --merge pol', 'export deb --merge policy.json'],
]

for (const [name, [command, setup]] of Object.entries(SHELLS)) {
  inSandbox(`completion in ${name}`, () => {
    test('Tab completes commands, flags, choices and files, and lists every command', async () => {
      const box = await newMachine()
      box.write('policy.json', '{}')
      const terminal = await openTerminal(box, command)
      await terminal.enter(`${setup}; echo loaded-$USER`)
      await terminal.sees('loaded-dev')
      for (const [typed, completed] of COMPLETIONS) {
        await terminal.press('C-u', `carryover ${typed}`, 'Tab')
        await terminal.sees(`carryover ${completed}`)
      }
      await terminal.press('C-u', 'carryover ', 'Tab', 'Tab')
      for (const { name } of COMMANDS) await expect(terminal.sees(name)).resolves.toContain(name)
    })
  }, ['tmux', command[0]])
}
