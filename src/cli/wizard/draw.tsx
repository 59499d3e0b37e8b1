import { Box, renderToString, Text, type TextProps } from 'ink'
import type { ReactElement } from 'react'
import { printable, wrap } from '../../shared/text.ts'

export type Tone = 'plain' | 'heading' | 'warning' | 'done' | 'faint'

/** What a screen shows, in a terminal or as plain text. */
export type Block =
  | { kind: 'text'; text: string; tone?: Tone }
  | { kind: 'facts'; rows: [label: string, value: string][] }
  | { kind: 'diff'; text: string }
  /** To be copied: never wrapped or styled. */
  | { kind: 'verbatim'; text: string }

const MARKS: Partial<Record<Tone, string>> = { warning: '!', done: '✓' }

const COLUMNS = Math.min(Math.max(process.stdout.columns || 80, 40), 100)
const LABEL_WIDTH = 13

const STYLES: Record<Tone, TextProps> = {
  plain: {},
  heading: { bold: true },
  warning: { color: 'yellow' },
  done: { color: 'green' },
  faint: { dimColor: true },
}

function diffStyle(line: string): TextProps {
  if (/^(?:---|\+\+\+) /.test(line)) return { bold: true }
  return { color: { '+': 'green', '-': 'red', '@': 'cyan' }[line.charAt(0)] }
}

function Row({
  lead,
  width,
  text,
  style,
}: {
  lead: string
  width: number
  text: string
  style: TextProps
}): ReactElement {
  return (
    <Box>
      <Box width={width} flexShrink={0}>
        <Text dimColor {...style}>
          {lead}
        </Text>
      </Box>
      {/* ink's own wrapping can start a line with a space. */}
      <Text {...style}>{wrap(printable(text), COLUMNS - width)}</Text>
    </Box>
  )
}

function render(element: ReactElement, columns = COLUMNS): string {
  return renderToString(element, { columns })
}

/** A diff's lines are left for the terminal to fold, so that their indentation survives. */
function drawDiff(text: string): string {
  const lines = printable(text).trimEnd().replaceAll('\t', '    ').split('\n')
  return lines.map((line) => render(<Text {...diffStyle(line)}>{line}</Text>, line.length * 2 + 1)).join('\n')
}

export function draw(block: Block): string {
  if (block.kind === 'verbatim') return printable(block.text)
  if (block.kind === 'diff') return drawDiff(block.text)
  if (block.kind === 'facts') {
    return block.rows
      .map(([label, text]) => render(<Row lead={label} width={LABEL_WIDTH} text={text} style={{}} />))
      .join('\n')
  }
  const tone = block.tone ?? 'plain'
  const mark = MARKS[tone] ?? ''
  return render(<Row lead={mark} width={mark ? 2 : 0} text={block.text} style={STYLES[tone]} />)
}
