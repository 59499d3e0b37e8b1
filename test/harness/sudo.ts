// Real sudo cannot gain privileges inside bubblewrap. This stand-in hands its arguments and input to the test, which
// runs them as root in the same machine. The user's shell, its quoting and its redirection are the real thing.
import { rmSync } from 'node:fs'
import type { Sandbox } from './sandbox.ts'

const STAND_IN = `#!/bin/sh
if [ "$1" = -k ]; then exec test -e /etc/no-password; fi
if [ "$(id -u)" = 0 ]; then exec "$@"; fi
printf '%s\\0' "$@" >/tmp/sudo-words
if [ -t 0 ]; then : >/tmp/sudo-input; else cat >/tmp/sudo-input; fi
: >/tmp/sudo-asked
until [ -e /var/sudo-code ] && [ ! -e /tmp/sudo-asked ]; do sleep 0.02; done
cat /var/sudo-out; cat /var/sudo-err >&2
exit "$(cat /var/sudo-code)"
`

/** The variables that `sudo carryover` runs with. */
export const UNDER_SUDO = { as: 'root', env: { SUDO_USER: 'dev', SUDO_UID: '1000', SUDO_GID: '1000' } } as const

export function installSudo(box: Sandbox, { needsPassword = true } = {}): void {
  box.write('/bench/bin/sudo', STAND_IN, 0o755)
  if (!needsPassword) box.write('/etc/no-password', '')
  let isBusy = false
  const timer = setInterval(async () => {
    if (isBusy || !box.exists('/tmp/sudo-asked')) return
    isBusy = true
    const words = box.read('/tmp/sudo-words').split('\0').slice(0, -1)
    const strictRoot = ['sh', '-c', 'umask 077; exec "$@" </tmp/sudo-input', 'sh', ...words]
    const { code, stdout, stderr } = await box.run(strictRoot, { as: 'root' })
    box.write('/var/sudo-out', stdout)
    box.write('/var/sudo-err', stderr)
    box.write('/var/sudo-code', String(code))
    rmSync(box.path('/tmp/sudo-asked'))
    isBusy = false
  }, 20)
  box.onClose(() => clearInterval(timer))
}
