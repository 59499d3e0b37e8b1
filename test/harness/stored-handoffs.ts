// Handoffs stored by the plugin's own code, without a client, for tests of the store and of what reads it.
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname } from 'node:path'
import { nodeFiles } from '../../platforms/node/files.ts'
import { emptyLedger } from '../../src/handoff/ledger/ledger.ts'
import { publish, saveHandoff } from '../../src/plugin/store/keep.ts'
import { readOptions } from '../../src/product/options.ts'
import type { Saved } from '../../src/store/handoffs.ts'
import { timeOf } from '../../src/store/paths.ts'
import type { Sandbox } from './sandbox.ts'

export const idDaysAgo = (days: number): string =>
  `handoff-${new Date(Date.now() - days * 86_400_000).toISOString().replace(/[-:]|\.\d+/g, '')}`

/** A handoff whose id will be this one. `ledger` and `brief` are laid over the usual ones. */
export const handoffOf = (
  id: string,
  root: string,
  { ledger = {}, brief = {}, goal = `The goal of ${id}`, ...rest } = {},
) => ({
  createdAt: timeOf(id),
  source: { session: 'session', transcript: '/transcript.jsonl' },
  mode: 'in-place' as const,
  brief: {
    text: `## Goal\n\n${goal}\n\n## Next step\n\nGo on.`,
    writer: 'draft',
    seenUpTo: 0,
    unseen: 0,
    tokens: 210_000,
    ...brief,
  },
  ledger: { ...emptyLedger(), ...ledger },
  since: [],
  setting: { root, isPlanMode: false },
  numbers: { now: 231_000, threshold: 225_000, thresholdSource: 'the default' },
  tokensBefore: { tokens: 231_000, isEstimate: false },
  tokensAfter: { tokens: 18_400, isEstimate: true },
  growth: [20_000, 90_000, 160_000],
  ...rest,
})

/** A project and a config folder, with as much of the client's `$` as the store uses. */
function siteOf(root: string, configFolder: string, locate: (path: string) => string, write) {
  const calls: string[] = []
  const settings = { user: {}, policy: {} }
  const at = (path: string) => {
    calls.push(path)
    return path.startsWith('/plugin/') ? `dist${path}` : locate(path)
  }
  const site = {
    root,
    configFolder,
    files: nodeFiles,
    session: 'session',
    options: readOptions({}).options,
    settings,
    /** The path of each call on `$.fs`. */
    calls,
    write,
    read: (path: string) => fs.readFileSync(locate(path), 'utf8'),
    $: {
      plugin: { root: '/plugin' },
      session: { id: async () => site.session, root: async () => site.root },
      env: { get: async (name: string) => (name === 'HOME' ? dirname(configFolder) : undefined) },
      settings: { read: async ({ source }) => settings[source] },
      fs: {
        async read(path, { as = 'text', length = Infinity } = {}) {
          const bytes = fs.readFileSync(at(path)).subarray(0, length)
          return as === 'bytes' ? { base64: bytes.toString('base64') } : String(bytes)
        },
        async write(path, data, { ifVersion = undefined } = {}) {
          const bytes = Buffer.from(data.base64 ?? data, data.base64 ? 'base64' : 'utf8')
          if (bytes.length > 4 * 1024 * 1024) throw new Error('over 4 MiB')
          const isSet = !fs.lstatSync(at(path), { throwIfNoEntry: false }) || ifVersion !== 0
          if (isSet) write(path, bytes)
          return { isSet }
        },
        async stat(path) {
          const isLink = fs.lstatSync(at(path)).isSymbolicLink()
          const stats = fs.statSync(locate(path))
          return { kind: stats.isFile() ? 'file' : 'dir', isLink, size: stats.size }
        },
        list: async (path) => fs.readdirSync(at(path)).map((name) => ({ name })),
        rename: (from, to) => nodeFiles.rename(at(from), locate(to)),
        remove: (path) => nodeFiles.remove(at(path)),
      },
    },
  }
  return site
}

export type Site = ReturnType<typeof siteOf>

// What the client's engine has and Node 20 has not.
Object.assign(Uint8Array, { fromBase64: (text: string) => Buffer.from(text, 'base64') })
Object.assign(Uint8Array.prototype, {
  toBase64() {
    return Buffer.from(this).toString('base64')
  },
})

/** Saves and publishes one handoff. `after` is the one that it continues. */
export async function store(site: Site, id: string, { after = undefined, exchanges = [], ...fields } = {}) {
  const saved: Saved = await saveHandoff(
    site.$,
    site,
    handoffOf(id, site.root, { previous: after?.reference, ...fields }),
  )
  return { ...saved, ...(await publish(site.$, site, saved, exchanges)), page: saved.file?.replace(/md$/, 'html') }
}

export const siteIn = (box: Sandbox, root = '/project'): Site =>
  siteOf(
    root,
    `${box.home}/.claude`,
    (path) => box.path(path),
    (path, content) => box.write(path, content),
  )

/** In a new temporary folder, which `whenDone` throws away. */
export function temporarySite(whenDone: (cleanup: () => void) => void) {
  const top = fs.realpathSync(fs.mkdtempSync(`${tmpdir()}/carryover-`))
  whenDone(() => fs.rmSync(top, { recursive: true, force: true }))
  fs.mkdirSync(`${top}/my prójèct`)
  const site = siteOf(
    `${top}/my prójèct`,
    `${top}/config`,
    (path) => path,
    (path, content) => {
      fs.mkdirSync(dirname(path), { recursive: true })
      fs.writeFileSync(path, content)
    },
  )
  /** Everything but the folders. */
  const paths = (folder = top) =>
    fs
      .readdirSync(folder, { recursive: true, withFileTypes: true })
      .flatMap((entry) => (entry.isDirectory() ? [] : `${entry.parentPath}/${entry.name}`))
  return Object.assign(site, {
    top,
    paths,
    names: () =>
      paths()
        .map((path) => path.replace(/.*\//, ''))
        .sort(),
  })
}

/** Puts in place what 0.1.0 left after two handoffs in `/project`, and gives their references, oldest first. */
export function storeAsReleased(site: Site, storage: 'project' | 'private' = 'project'): string[] {
  const from = `test/fixtures/store/0.1.0-${storage}`
  const places = { config: `${site.configFolder}/carryover`, project: `${site.root}/.carryover/handoff` }
  const names = fs.readdirSync(from, { recursive: true, encoding: 'utf8' }).filter((name) => /\.[a-z]+$/.test(name))
  for (const name of names) {
    const text = fs.readFileSync(`${from}/${name}`, 'utf8').replace('"folder":"/project', `"folder":"${site.root}`)
    site.write(
      name.replace(/^\w+/, (part) => places[part]),
      text,
    )
  }
  return names.flatMap((name) => /projects\/(.*)\.ledger/.exec(name)?.[1] ?? []).sort()
}

/** The `index`th handoff of a long run: each adds ten prompts, five files and two commits, and has a brief of 6 KB. */
export function stretchOf(index: number, { words = [], editedFiles = [], commits = [] } = {}, root = '/project') {
  const some = (length: number, make) => Array.from({ length }, (_, at) => make(`${index}-${at}`))
  return {
    brief: {
      text: `## Goal\n\nStep ${index} of the move.\n\n## Done\n\n${some(60, (name) => `- Moved job ${name} to the queue, and saw that its tests passed afterwards, also with the retries on.`).join('\n')}`,
    },
    ledger: {
      firstPrompt: 'Move every job to the new queue.',
      words: [
        ...words,
        ...some(10, (name) => ({
          text: `Now do job ${name}. ${'Keep its old name and its retries as they are. '.repeat(6)}`,
        })),
      ],
      editedFiles: [...editedFiles, ...some(5, (name) => `${root}/src/jobs/job-${name}.ts`)],
      commits: [
        ...commits,
        ...some(2, (name) => ({ hash: name.replace('-', 'a').padEnd(7, 'f'), subject: `Move job ${name}` })),
      ],
    },
  }
}
