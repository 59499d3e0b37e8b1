// Handoffs as the plugin stores them, for tests of what reads them.
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname } from 'node:path'
import { onTestFinished } from 'vitest'
import { privateFolder, projectFolder } from '../../src/handoff/locations.ts'
import type { HandoffRecord } from '../../src/handoff/record.ts'
import { nodeDisk } from '../../src/viewer/node-disk.ts'
import { recordOf } from './records.ts'
import type { Sandbox } from './sandbox.ts'

export { recordOf }

/** Somewhere to store handoffs: a sandbox's project, or a temporary folder. */
export interface Site {
  root: string
  configFolder: string
  write(path: string, text: string): void
}

export const idDaysAgo = (days: number): string =>
  `handoff-${new Date(Date.now() - days * 86_400_000).toISOString().replace(/[-:]|\.\d+/g, '')}`

/** Writes every file of one handoff, and gives its record with that record's path. */
export function store(site: Site, id: string, fields: Partial<HandoffRecord> = {}, markdown = `# Text of ${id}\n`) {
  const record = recordOf(id, { folder: projectFolder(site.root), ...fields })
  const own = privateFolder(site.configFolder, site.root)
  site.write(`${record.folder}/${id}.md`, markdown)
  site.write(`${record.folder}/${id}.html`, `Page of ${id}`)
  site.write(`${own}/${id}.ledger.json`, '{}')
  site.write(`${own}/${id}.json`, JSON.stringify(record))
  return { record, path: `${own}/${id}.json` }
}

export const siteIn = (box: Sandbox): Site => ({
  root: '/project',
  configFolder: `${box.home}/.claude`,
  write: (path, text) => box.write(path, text),
})

/** A project and a config folder that are thrown away when the test ends. */
export function temporarySite() {
  const top = realpathSync(mkdtempSync(`${tmpdir()}/carryover-`))
  onTestFinished(() => rmSync(top, { recursive: true, force: true }))
  return {
    top,
    disk: nodeDisk,
    root: `${top}/my prójèct`,
    configFolder: `${top}/config`,
    write(path: string, text: string) {
      mkdirSync(dirname(path), { recursive: true })
      writeFileSync(path, text)
    },
    /** The name of everything but the folders. */
    names: () =>
      readdirSync(top, { recursive: true, withFileTypes: true })
        .flatMap((entry) => (entry.isDirectory() ? [] : [entry.name]))
        .sort(),
  }
}
