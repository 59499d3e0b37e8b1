// This process's own streams, and other programs.
import { fstatSync, readFileSync, writeFileSync } from 'node:fs'
import type { PlatformName } from '../platform.ts'

/** Prints a short text without setting up `process.stdout`, which takes 5 ms. */
export function printAtOnce(text: string): void {
  try {
    writeFileSync(1, text)
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error
  }
}

/** What was piped in. A person who tries the command in a terminal is not waited for. */
export function readInput(): Buffer {
  try {
    return fstatSync(0).isCharacterDevice() ? Buffer.alloc(0) : readFileSync(0)
  } catch {
    return Buffer.alloc(0)
  }
}

/** Whether another process has this id, whoever owns it. Signal 0 only asks. */
export function isRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}

const OPENERS: Record<PlatformName, string[]> = {
  linux: ['xdg-open'],
  macos: ['/usr/bin/open'],
  // By its full path, since Windows looks in the current folder first.
  windows: [`${process.env.SystemRoot}\\System32\\rundll32.exe`, 'url.dll,FileProtocolHandler'],
  wsl: ['wslview'],
}

/** The command that opens the URL put after it. None of these hands the URL to a shell. */
export const browserCommand = (platform: PlatformName): string[] => OPENERS[platform]
