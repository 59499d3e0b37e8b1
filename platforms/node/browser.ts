import type { PlatformName } from '../platform.ts'

const OPENERS: Record<PlatformName, string[]> = {
  linux: ['xdg-open'],
  macos: ['/usr/bin/open'],
  // By its full path, since Windows looks in the current folder first.
  windows: [`${process.env.SystemRoot}\\System32\\rundll32.exe`, 'url.dll,FileProtocolHandler'],
  wsl: ['wslview'],
}

/** The command that opens the URL put after it. None of these hands the URL to a shell. */
export const browserCommand = (platform: PlatformName): string[] => OPENERS[platform]
