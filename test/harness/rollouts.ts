import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { parsePolicyFile } from '../../src/export/existing/parse.ts'
import { joined } from '../../src/export/existing/policy.ts'
import type { Format, Request } from '../../src/export/request.ts'
import { buildRollout } from '../../src/export/rollout.ts'
import { PLUGIN_FILES } from '../../src/product/identity.ts'
import { CARRYOVER } from '../../src/product/plugin.ts'
import { decode } from '../../src/shared/decode.ts'

export const BUILT_PLUGIN = {
  ...CARRYOVER,
  executables: new Set(),
  files: new Map(PLUGIN_FILES.map((name) => [name, readFileSync(`dist/plugin/${name}`)])),
}

const TINY_PLUGIN = {
  ...CARRYOVER,
  executables: new Set(),
  files: new Map([['hooks/register.js', Buffer.from('export function register() {}\n')]]),
}

interface Inputs extends Partial<Request> {
  /** The content of the file given to `--merge`. */
  merge?: string | Uint8Array | object
}

/** An export made in this process, with a tiny plugin unless another is given. */
export async function rolloutOf(format: Format, { merge, ...rest }: Inputs = {}) {
  const content = typeof merge === 'object' && !(merge instanceof Uint8Array) ? JSON.stringify(merge) : merge
  const existing =
    content === undefined
      ? undefined
      : joined([{ isPrivate: false, ...(await parsePolicyFile(Buffer.from(content), 'policy')) }])
  const gitUrl = 'https://git.example.com/it/carryover.git'
  const rollout = await buildRollout({
    format,
    plugin: TINY_PLUGIN,
    options: {},
    revision: 1,
    gitUrl,
    existing,
    ...rest,
  })
  const bytes = (name: string): Buffer => {
    const file = rollout.files.find(({ path }) => path === name)
    if (!file) throw new Error(`The export has no ${name}.`)
    return Buffer.from(file.bytes)
  }
  return { ...rollout, bytes, text: (name: string): string => decode(bytes(name)) }
}

const TRICKY = [
  ...`' " $ \` & < > \\ % { } # ; é ‘ ’ “ 日 😀 \u0085 \u2028 \u00a0`.split(' '),
  ...[
    ' ',
    '\t',
    '\n',
    '\r',
    '\r\n',
    '$&',
    '$(id)',
    '&amp;',
    ']]>',
    '{{version}}',
    '%{nil}',
    '<real>1</real>',
    "\n'@\n",
  ],
  '\nEND_OF_FILE\n',
  '\n\t</dict>\n',
]

export const trickyText = fc.string({ unit: fc.constantFrom(...TRICKY, 'a', '0'), maxLength: 40, size: 'max' })

/** Any policy that both JSON and a property list can hold. */
export const anyPolicy = fc
  .letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      trickyText,
      fc.boolean(),
      fc.integer(),
      fc.integer().map((whole) => whole + 0.25),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('object'),
    ),
    object: fc.dictionary(trickyText, tie('value'), { maxKeys: 4, noNullPrototype: true }),
  }))
  .object.map((site) => ({ site }))
