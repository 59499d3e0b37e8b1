import fc from 'fast-check'
import { expect, test } from 'vitest'
import { escapeHtml } from '../../../src/viewer/page/html.ts'
import { partsOf } from '../../../src/viewer/page/markdown.ts'

const markdownToHtml = (markdown) =>
  partsOf(markdown)
    .map(({ heading, html }) => (heading && `<h2>${escapeHtml(heading)}</h2>`) + html)
    .join('')
    .replaceAll(' dir="auto"', '')
const textOf = (html) => html.replace(/<[^>]*>/g, '').replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code))

const PIECES = ['\n', '\n\n', '# ', '- ', '  ', '1. ', '> ', '```', '`', '**', '|', '|-|', '---', 'word', ' ', '\t']
const MARKUP = ['<script>', '</nav>', '"', "'", '&amp;', '[a](javascript:x)', '![b](http://h/i)', '\u2028', 'é']
const documents = fc
  .array(fc.constantFrom(...PIECES, ...MARKUP), { maxLength: 60, size: 'max' })
  .map((all) => all.join(''))

test.each([
  ['## Goal', '<h2>Goal</h2>'],
  ['one\ntwo\n\nthree', '<p>one\ntwo</p><p>three</p>'],
  ['**Done:** `a**b**`', '<p><strong>Done:</strong> <code>a**b**</code></p>'],
  ['- a\n  - b\n- c', '<ul><li><p>a</p><ul><li><p>b</p></li></ul></li><li><p>c</p></li></ul>'],
  ['3. a\n\n7. b', '<ol><li value="3"><p>a</p></li><li value="7"><p>b</p></li></ol>'],
  ['- a\n  ```sh\n  # b\n  ```', '<ul><li><p>a</p><pre># b</pre></li></ul>'],
  ['````\n```\n# a\n````\nb', '<pre>```\n# a</pre><p>b</p>'],
  ['> # **a**\n> `b`', '<blockquote># **a**\n`b`</blockquote>'],
  ['| a | b |\n|---|:-:|\n| 1 | 2 |', '<table><tr><th>a</th><th>b</th></tr><tr><td>1</td><td>2</td></tr></table>'],
  ['# a\r\n\r\n- b\r\n', '<h2>a</h2><ul><li><p>b</p></li></ul>'],
  ['```ts title="a b"\n# a\n```\nb', '<pre># a</pre><p>b</p>'],
  ['~~~ {.c}\n```\n~~~~\nb', '<pre>```</pre><p>b</p>'],
  ['```md\n## a\n```sh\nb\n```\n```\nc', '<pre>## a\n```sh\nb\n```</pre><p>c</p>'],
  ['```sh\na\n## B\n```\nc\n```\n## D\ne', '<pre>a</pre><h2>B</h2><pre>c</pre><h2>D</h2><p>e</p>'],
  ['```sh\na\n```ts\nb\n```\nc', '<pre>a</pre><pre>b</pre><p>c</p>'],
  ['- a\n  ```\nb\n  ```\n- c', '<ul><li><p>a</p><pre>b</pre></li><li><p>c</p></li></ul>'],
  ['| `a \\| b` | c\\|\n|-|-|', '<table><tr><th><code>a | b</code></th><th>c|</th></tr></table>'],
  ['**Goal**\na\n**Next step:**\nb', '<h2>Goal</h2><p>a</p><h2>Next step:</h2><p>b</p>'],
  ['\u2067שלום\u2069 \u202eab', '<p>\u2067שלום\u2069 \ufffdab</p>'],
])('%j keeps its structure', (markdown, html) => {
  expect(markdownToHtml(markdown)).toBe(html)
})

test.each([
  '__init__.py and *.ts, *.js',
  'src/**/a.ts and **/b/** and f(**kwargs, **more)',
  'C:\\Users\\_me\\*',
  '&amp; &lt; <b>bold</b>',
  '[the docs](https://example.com) ![picture](https://example.com/a.png)',
])('%s is shown as it was typed', (text) => {
  expect(textOf(markdownToHtml(text))).toBe(text)
})

test('no text makes a tag or an attribute of its own, and every tag is closed', () => {
  const ours = /<\/?(h[2-6]|p|ul|ol|li|pre|code|strong|blockquote|table|tr|th|td)(?: value="\d+")?>|<hr>/g
  fc.assert(
    fc.property(documents, (markdown) => {
      const html = markdownToHtml(markdown)
      expect(html.replace(ours, '')).not.toMatch(/[<>"']/)
      const open = []
      for (const [tag, name] of html.matchAll(ours)) {
        if (tag.startsWith('</')) expect(open.pop()).toBe(name)
        else if (name) open.push(name)
      }
      expect(open).toEqual([])
    }),
    { numRuns: 2000 },
  )
})

test('no word is lost', () => {
  const count = (text) => text.split('word').length
  fc.assert(
    fc.property(documents, (markdown) => {
      const withoutLanguages = markdown.replace(/```[^\n]*/g, '```')
      expect(count(textOf(markdownToHtml(withoutLanguages)))).toBe(count(withoutLanguages))
    }),
    { numRuns: 2000 },
  )
})

test('lists nested without end do not overflow the stack', () => {
  expect(textOf(markdownToHtml(`${'- '.repeat(100_000)}end`))).toMatch(/end$/)
})
