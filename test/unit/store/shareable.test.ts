import fc from 'fast-check'
import { expect, test } from 'vitest'
import { credentialsIn, replacer } from '../../../src/shared/mask.ts'
import { markdownOf } from '../../../src/store/markdown.ts'
import { shareableOf } from '../../../src/store/shareable.ts'
import { handoffOf } from '../../harness/stored-handoffs.ts'

const ID = 'handoff-20270102T090000Z'
const ROOT = '/home/dev/app'
const mask = (text) => replacer(credentialsIn(text), '[masked]')(text)
const ran = (command, output = '', tool = 'Bash') => ({
  kind: 'reply',
  text: '',
  calls: [
    {
      id: 'a',
      tool,
      input: tool === 'Bash' ? { command } : { file_path: command },
      output,
      isError: false,
      record: {},
    },
  ],
})
const shared = (text, { exchanges = [], withheld = [], brief = {}, ...ledger } = {}) =>
  shareableOf(handoffOf(ID, ROOT, { brief: { text, ...brief }, ledger }), { exchanges, withheld, home: '/home/dev' })

const LABELLED = [
  'DB_PASS=%',
  'export API_TOKEN="%"',
  'PGPASSWORD=% psql',
  'The password is %.',
  'the password for the staging database is %',
  'password: %',
  '{"password": "%"}',
  "secret = '%'",
  'docker login -u me -p % example.com',
  'mysql -uroot -p% app',
  'sshpass -p % ssh host',
  'redis-cli -a %',
  'curl -u me:% https://example.com',
  'tool --password %',
  'tool --api-key=%',
  'postgres://me:%@db/app',
  "CREATE USER me IDENTIFIED BY '%'",
  '**Password:** `%`',
].flatMap((form) => ['swordfish', 'Tr0ub4dor&3'].map((secret) => [form.replace('%', () => secret), secret]))
const ODD = [
  'Here is the API key:\n%',
  'token:\n  %',
  'Authorization: Bearer %',
  'x-api-key: %',
  'a senha é %',
  'パスワードは%',
  'pw %',
  '<password>%</password>',
  'https://example.com/?token=%',
].map((form) => [form.replace('%', 'q7Rk29xLm'), 'q7Rk29xLm'])
const SHAPED = [
  `ghp_${'a1B2'.repeat(9)}`,
  `AKIA${'Q7'.repeat(8)}`,
  'c0ffee12'.repeat(4),
  'Zx81kQ0pVn3bTy7LmW2s9RdE',
  'k9Jw/2xQp7RtL/4mZb8VnC3yHs6DfG1aKe5Uo0Pi',
].map((secret) => [`use ${secret} there`, secret])
const UNLABELLED = ['log in as admin / hunter22', 'try hunter22', 'ログインはhunter22で', 'user=admin;x=hunter22'].map(
  (text) => [text, 'hunter22'],
)

test.each([...LABELLED, ...ODD, ...SHAPED])('%j is masked', (text, secret) => {
  expect(mask(text)).not.toContain(secret)
})

test.each([
  'My password is hunter22',
  'Password: s3cret!',
  'the password for the db is "correct horse"',
  'the admin password is: S3cr3t',
  '**Password:** S3cr3t',
  'PASSWORD is S3cr3t',
  'pwd: S3cr3t',
  'the api key is 9f8e7d6c',
  'the token is 9f8e7d6c',
  'mysql -u root -pSecret',
  'curl -s -u admin:Secret',
  'sshpass -p Secret',
  'cat -----BEGIN RSA PRIVATE KEY----- QUJDQUJDQUJDQUJD',
])('%j ends in a mask', (text) => expect(mask(text)).toMatch(/\[masked\]\W?$/))

test('a credential that the user typed, or that a tool showed, does not get out through the brief, a task or a commit', () => {
  for (const [text, secret] of [...LABELLED, ...ODD, ...SHAPED, ...UNLABELLED]) {
    const quoting = {
      todos: [{ id: '', text: `Rotate ${secret}`, status: 'pending' }],
      brief: { unverified: [secret] },
    }
    const sources = [
      { firstPrompt: text },
      { words: [{ text }], commits: [{ hash: 'abc1234', subject: `Use ${secret}` }] },
      { exchanges: [ran('cat notes', text)] },
    ]
    if (secret !== 'hunter22') sources.push({ exchanges: [ran('.env', text, 'Read')] })
    for (const source of sources) {
      const copy = shared(`## Goal\nDeploy, signing in with ${secret}, or (**${secret}**).`, {
        ...quoting,
        ...source,
      }).text
      expect([text, copy]).toEqual([
        text,
        expect.stringContaining('Deploy, signing in with [private], or (**[private]**).'),
      ])
      expect(copy).not.toContain(secret)
    }
  }
})

const TYPED = [
  'the password is %',
  "the password's %",
  'password %',
  'Password:\n%',
  'DB password\n\n%',
  'password - %',
  'password -> %',
  'pw: %',
  'pass: %',
  'db_pass=%',
  'dbPassword = %',
  'DB_PASS = %',
  'api key: %',
  'Here is the API key:\n%',
  'the secret is %',
  'I changed the password to %',
  'the wifi password was %',
  'use % as the password',
  '% is the root password',
  'log in as admin / %',
  'creds are admin:%',
  'login: admin/%',
  'sign in with user bob and password %, then look',
  'a senha é %',
  'Das Passwort ist %',
  'le mot de passe est %',
  'la contraseña es %',
  'пароль: %',
  'パスワードは%です',
  '密码是%',
  '<password>%</password>',
  'machine example.com login me password %',
  'Server=db;Uid=sa;Pwd=%;Database=app',
  'echo % | docker login -u me --password-stdin',
  'echo % | sudo -S make install',
  'docker login -p % -u me',
  'unzip -P % a.zip',
  'openssl rsa -passin pass:%',
  'keytool -storepass %',
  'htpasswd -b users bob %',
  'the passphrase is correct horse % staple',
]

test.each(['swordfish', 'butterfly', 'Lightning'])(
  'the ordinary word %s, typed as a password, is in no field',
  (secret) => {
    const leaks = TYPED.filter((form) =>
      shared(`## Goal\nDeploy, signing in with ${secret}.`, {
        words: [{ text: form.replace('%', secret) }],
        todos: [{ id: '', text: `Rotate ${secret}`, status: 'pending' }],
        commits: [{ hash: 'abc1234', subject: `Use ${secret}` }],
        editedFiles: [`${ROOT}/keys/${secret}.txt`],
        branch: `try-${secret}`,
      }).text.includes(secret),
    )
    expect(leaks).toEqual([])
  },
)

test.each([
  'Fix the password reset page, and make the tests pass',
  'The password is hashed twice. The login page is slow, and the key is missing',
  'Why does login use src/reset and not the token cache?',
  'the tests pass\nreset the cache',
  'password: string',
])('a prompt that only speaks of passwords takes no word from the brief: %j', (firstPrompt) => {
  const brief = '## Goal\nThe reset page is slow: a string is hashed twice, missing the cache.'
  const { text } = shared(brief, { firstPrompt, editedFiles: [`${ROOT}/src/reset/page.ts`] })
  expect(text).toContain(brief)
  expect(text).toContain('- src/reset/page.ts')
})

const CODE = [
  'const token = getToken(req)',
  'max_tokens: 4096',
  '**Key files**: TLS_RSA_WITH_AES_256_CBC_SHA and CipherChaCha20Poly1305Options',
  'The password field was empty. A token is a word.',
  'password: string',
  'The password is required.',
  'const key = process.env.API_KEY',
  'API_KEY=$KEY',
  'Authorization: Bearer <token>',
  'secret = config.secret',
  'key: item.id',
  'mkdir -p src/v2/api',
  'migrations/20270102093000_add_users_table.sql',
  'useQueryWithRetryV2Handler',
  'SHA256_DIGEST_LENGTH_IN_BYTES',
  `git show ${'1a2b3c4d5e'.repeat(4)}`,
  'auth with OAuth2 and sha256',
  'token = 30 * 60',
  ID,
  '00000000-0000-4000-8000-000000000001',
  'packages/i18n/src/locales/en-US/index.ts',
]

test.each(CODE)('%j is left as it is', (text) => {
  expect(mask(text)).toBe(text)
  const brief = `## Done\n\`\`\`ts\n# comment\n${text}\n\`\`\``
  expect(shared(brief, { exchanges: [ran('a.ts', text, 'Read')] }).text).toContain(brief)
})

test.each(['$ecret123', '1234qwer', '90210417', 'p@ss!word', 'xKqPzRtW'])(
  '%s, typed with no label, does not get out',
  (secret) => {
    expect(shared(`## Goal\nSign in with ${secret}.`, { firstPrompt: `try ${secret}` }).text).toContain(
      'with [private].',
    )
  },
)

test('a key block loses its body, and one that is never ended takes nothing after it', () => {
  const [begin, body, end] = [
    '-----BEGIN RSA PRIVATE KEY-----',
    `${'MIIEowIBAAKCAQEA'.repeat(4)}\nabc=`,
    '-----END RSA PRIVATE KEY-----',
  ]
  expect(mask(`${begin}\n${body}\n${end}`)).toBe(`${begin}\n[masked]\n${end}`)
  const prose = `It starts with ${begin}\nand then some words\n\`\`\`\n${end}`
  expect(mask(prose)).toBe(prose)
})

test('prompts, commands, output and home paths are left out where the brief quotes them, and the rest stays', () => {
  const brief = [
    '## Goal',
    'Make retries safe in `src/v2/queue.ts`, as in PROJ-1234 and commit 1a2b3c4.',
    '## Constraints',
    '- The user said "no Fridays", and: never push to the main branch!',
    '- 本番には絶対にデプロイしないで',
    '- They think that the vendor has been overcharging us since last spring, roughly.',
    '## State',
    'Ran `npm test`, then:',
    '```sh',
    'make deploy ENV=prod',
    '```',
    'It gave Error: connection refused by db.internal again.',
    `See ${ROOT}/docs/a.md, /home/dev/notes.txt and C:\\Users\\dev\\x.`,
  ].join('\n')
  const { text, withheld } = shared(brief, {
    firstPrompt: 'Fix src/v2/queue.ts for PROJ-1234. Never push to the main branch. And no Fridays please',
    words: [
      { text: '本番には絶対にデプロイしないで。' },
      { text: 'Between us, I am sure the vendor has been overcharging us since last spring and I want proof' },
    ],
    editedFiles: [`${ROOT}/src/v2/queue.ts`, '/home/dev/.zshrc'],
    commits: [{ hash: '1a2b3c4', subject: 'Make retries safe to repeat' }],
    exchanges: [
      ran('cd app && npm test', 'Error: connection refused by db.internal'),
      ran('make deploy ENV=prod'),
      ran('git commit -m "Make retries safe to repeat"', '[main 1a2b3c4]'),
    ],
  })
  expect(text.split('\n').slice(4).filter(Boolean)).toEqual([
    '## Goal',
    'Make retries safe in `src/v2/queue.ts`, as in PROJ-1234 and commit 1a2b3c4.',
    '## Constraints',
    '- The user said "[private]", and: [private]!',
    '- [private]',
    '- They think that [private], roughly.',
    '## State',
    'Ran `[private]`, then:',
    '```sh',
    '[private]',
    '```',
    'It gave [private] again.',
    'See ./docs/a.md, ~/notes.txt and [private]',
    '## Edited files',
    '- src/v2/queue.ts',
    '## Commits',
    '- 1a2b3c4 Make retries safe to repeat',
  ])
  // The next brief may copy them from this one, when the commands themselves are gone.
  expect(shared(brief, { withheld }).text).not.toMatch(/npm test|make deploy|db\.internal/)
})

const NOTE = 'use Zq5fakeOut9 for the database'
const noticeOf = (text) => ({
  kind: 'user',
  text: `<task-notification>\n<result>${text}</result>\n</task-notification>`,
})

test.each([
  ['a file outside the project', { exchanges: [ran('/tmp/tasks/b1.output', NOTE, 'Read')] }],
  ['a file beside the project', { exchanges: [ran(`${ROOT}2/notes.txt`, NOTE, 'Read')] }],
  ...['~/notes.txt', '../notes.txt', `${ROOT}/../notes.txt`, 'D:\\notes.txt'].map((path) => [
    path,
    { exchanges: [ran(path, NOTE, 'Read')] },
  ]),
  ["a subagent's report", { exchanges: [ran(undefined, NOTE, 'Agent')] }],
  ["a background agent's report", { exchanges: [noticeOf(NOTE)] }],
  ['a report in the ledger', { agents: [{ id: 'a', what: '', status: 'completed', report: NOTE, ref: 'r' }] }],
  ['recall', { exchanges: [ran(undefined, NOTE, 'mcp__carryover__recall')] }],
])('output is left out that came by %s', (_, source) => {
  expect(shared('## Goal\nConnect with Zq5fakeOut9.', source).text).toContain('Connect with [private].')
})

test("Claude's own plan stays", () => {
  const line = 'Port the invoice parser to Rust without changing its output'
  const path = '/home/dev/.claude/plans/a.md'
  const exchanges = [ran(undefined, line, 'ExitPlanMode'), ran(path, line, 'Read')]
  expect(shared(`## Goal\n${line}`, { exchanges, plan: { path, isApproved: true } }).text).toContain(line)
})

test("code that was read from the project's own files stays", () => {
  const line = 'const s3Client2 = connect(region, options)'
  expect(shared(`## State\n\`${line}\``, { exchanges: [ran(`${ROOT}/a.ts`, line, 'Read')] }).text).toContain(line)
})

test("a path that repeats the root's name stays, one beside the root goes, and a task is whole", () => {
  const detail = `${'Keep the old ids. '.repeat(90)}The end.`
  const ledger = {
    editedFiles: [`${ROOT}/src/app/list.ts`, `${ROOT}2/other.ts`],
    tasks: [{ id: '1', text: 'Migrate', status: 'pending', detail }],
  }
  const { text } = shared(`## Done\nIn ${ROOT}/src/app/list.ts.`, ledger)
  expect(text).toMatch(/In \.\/src\/app\/list\.ts\..*\n- src\/app\/list\.ts\n$/s)
  for (const copy of [text, markdownOf(handoffOf(ID, ROOT, { ledger }))]) expect(copy).toContain(detail)
})

test.each(['built-in', 'facts'])('with the writer %s the text repeats the conversation, and is left out', (writer) => {
  expect(shared('All user messages', { brief: { writer } }).text).not.toContain('All user')
})

/** The lines outside fences, as CommonMark reads them. */
function unfenced(markdown) {
  let open = ''
  return markdown.split('\n').filter((line) => {
    const [, marks, info] = /^ {0,3}(`{3,}|~{3,})(.*)$/.exec(line) ?? []
    const wasOpen = open
    if (open && marks?.[0] === open[0] && marks.length >= open.length && !info.trim()) open = ''
    else if (!open && marks && !(marks[0] === '`' && info.includes('`'))) open = marks
    return !wasOpen && !open
  })
}

test('whatever fences a brief and prompts have, and wherever they are cut, each stays exact and spoils nothing after it', () => {
  const line = fc.constantFrom(
    '```',
    '```ts',
    '````',
    '~~~',
    '~~~~ sh x',
    '  ```',
    '``` a`b',
    '# comment',
    '## Heading',
    '',
    'word',
  )
  const text = fc
    .tuple(fc.array(line, { minLength: 1 }), fc.nat(60))
    .map(([lines, cut]) => `x\n${lines.join('\n')}`.slice(0, cut + 1))
  fc.assert(
    fc.property(text, text, text, (brief, prompt, reply) => {
      const ledger = {
        firstPrompt: `${prompt}\nMINE`,
        words: [{ text: `${prompt}\nMINE` }],
        editedFiles: [`${ROOT}/last.ts`],
      }
      const handoff = handoffOf(ID, ROOT, {
        brief: { text: brief, unverified: ['word'] },
        ledger,
        since: [{ kind: 'reply', text: `${reply}\nMINE`, calls: [] }],
      })
      const markdown = markdownOf(handoff)
      for (const exact of [brief, prompt, reply]) expect(markdown).toContain(exact)
      for (const copy of [markdown, shareableOf(handoff, { exchanges: [], withheld: [], home: '' }).text]) {
        expect(unfenced(copy).join('\n')).toContain('last.ts')
        expect(unfenced(copy)).not.toContain('MINE')
      }
    }),
    { numRuns: 500 },
  )
})

test('a megabyte made to slow a pattern down is still looked through', () => {
  for (const piece of [
    'a',
    ' ',
    'key ',
    'password=',
    'curl ',
    'login ',
    'echo abcd |',
    'password for ',
    'htpasswd -b',
    '://',
    '"',
    '1a',
    '-',
    'PRIVATE KEY----- ',
    '語',
    '\n',
  ]) {
    const text = piece.repeat(1_000_000 / piece.length)
    expect(shared(`## Goal\nShip it.\n${text.slice(0, 5000)}`, { firstPrompt: text }).text).toContain('Ship it.')
  }
}, 60_000)
