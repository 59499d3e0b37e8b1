import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'

const BASE = ['product', 'platforms', 'shared']
const BELOW_PLAN = ['policy', ...BASE]
const ALLOWED = {
  cli: ['install', 'doctor', 'export', 'plan', 'viewer', 'recall', 'store', 'handoff', ...BELOW_PLAN],
  install: ['plan', ...BELOW_PLAN],
  doctor: ['plan', 'store', ...BELOW_PLAN],
  export: ['plan', 'store', ...BELOW_PLAN],
  plan: BELOW_PLAN,
  policy: BASE,
  plugin: ['plan', 'viewer', 'recall', 'store', 'handoff', ...BELOW_PLAN],
  viewer: ['store', 'handoff', ...BASE],
  recall: ['handoff', 'platforms', 'shared'],
  store: ['handoff', ...BASE],
  handoff: ['shared'],
  product: ['shared'],
  platforms: ['shared'],
  shared: [],
}

const partOf = (path: string) => path.replace(/^src\//, '').split('/')[0]
const sources = ['src', 'platforms']
  .flatMap((top) => readdirSync(top, { recursive: true, encoding: 'utf8' }).map((name) => `${top}/${name}`))
  .filter((path) => /\.tsx?$/.test(path))
  .map((path) => ({ path, text: readFileSync(path, 'utf8') }))

const importsOf = ({ path, text }) =>
  [...text.matchAll(/(?:from |import[ (])'(\.[^']+\.tsx?)'/g)].map(([, target]) => join(dirname(path), target))

test('imports point one way', () => {
  const wrong = sources.flatMap(({ path, text }) =>
    importsOf({ path, text })
      .filter((target) => partOf(target) !== partOf(path) && !ALLOWED[partOf(path)].includes(partOf(target)))
      .map((target) => `${path} imports ${target}`),
  )
  expect(sources.length).toBeGreaterThan(100)
  expect(wrong).toEqual([])
})

const outside = (part: string, pattern: RegExp) =>
  sources.filter(({ path, text }) => partOf(path) !== part && pattern.test(text)).map(({ path }) => path)

test("only platforms/ touches Node's files, and only one file the client's", () => {
  expect(outside('platforms', /'node:fs/)).toEqual([])
  expect(outside('platforms', /\$\.fs\b/)).toEqual(['src/plugin/client/files.ts'])
})

test('only platforms/ asks which OS, and only the plugin knows the client', () => {
  expect(outside('platforms', /process\.platform|os\.platform/)).toEqual([])
  expect(outside('plugin', /from 'claude-code'/)).toEqual([])
})

test('no two types have one name', () => {
  const names = sources.flatMap(({ text }) => text.match(/(?<=^(?:export )?(?:interface|type|class) )\w+/gm) ?? [])
  expect(names.length).toBeGreaterThan(100)
  expect(names.filter((name, index) => names.indexOf(name) < index)).toEqual([])
})

test('no file imports itself through others, not even for a type', () => {
  const imports = new Map(sources.map((source) => [source.path, importsOf(source)]))
  const cycles: string[] = []
  const done = new Set<string>()
  function follow(trail: string[], path: string): void {
    if (trail.includes(path)) cycles.push([...trail.slice(trail.indexOf(path)), path].join(' -> '))
    if (trail.includes(path) || done.has(path)) return
    for (const target of imports.get(path) ?? []) follow([...trail, path], target)
    done.add(path)
  }
  for (const path of imports.keys()) follow([], path)
  expect([...imports.values()].flat().length).toBeGreaterThan(500)
  expect(cycles).toEqual([])
})
