// The little that the plugin needs at every start, by the system's name as Claude Code gives it. It stands apart from
// the platforms, which would add their whole weight to that start.

export const MANAGED_FOLDERS = {
  Linux: '/etc/claude-code',
  Darwin: '/Library/Application Support/ClaudeCode',
  // Claude Code uses this literal path, whichever drive Windows is on.
  Windows_NT: 'C:\\Program Files\\ClaudeCode',
}

export function inManagedFolder(system: string, path: string): string {
  const whole = `${MANAGED_FOLDERS[system as keyof typeof MANAGED_FOLDERS] ?? MANAGED_FOLDERS.Linux}/${path}`
  return system === 'Windows_NT' ? whole.replaceAll('/', '\\') : whole
}

/** A command that prints the path of the program that started it. */
export const parentCommand = (system: string): string[] =>
  system === 'Windows_NT'
    ? [
        'powershell.exe',
        '-NoProfile',
        '-Command',
        "(Get-Process -Id (Get-CimInstance Win32_Process -Filter ('ProcessId=' + $PID)).ParentProcessId).Path",
      ]
    : ['sh', '-c', 'readlink /proc/$PPID/exe || ps -o comm= -p $PPID']
