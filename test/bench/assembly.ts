import { GCProfiler } from 'node:v8'
import { readConversation } from '../../src/handoff/conversation/read.ts'
import type { ApiMessage, Row } from '../../src/handoff/conversation/rows.ts'
import { sum } from '../../src/handoff/tokens.ts'
import { madeOf, materialOf } from '../unit/handoff/arbitraries.ts'
import { workingSession } from './history.ts'
import { type Finding, median, ms } from './measure.ts'

const rowOf = ({ role, content: [block] }: ApiMessage): Row => ({
  role,
  text: block.text ?? '',
  toolUses: block.id ? [{ tool_use_id: block.id, tool: block.name ?? '', input: { ...(block.input as object) } }] : [],
  toolResults: block.tool_use_id
    ? [{ tool_use_id: block.tool_use_id, text: String(block.content), isError: false }]
    : [],
})

function assemble(rows: Row[], api: ApiMessage[]): unknown {
  const conversation = readConversation(rows, api)
  const material = materialOf(conversation, conversation.exchanges.length - 25)
  return madeOf(material, { mode: 'in-place', tail: { length: 1, tokens: 1000 } })
}

export async function assembly(): Promise<Finding[]> {
  const inputs = [1000, 10_000].map((messages) => {
    const api = [...workingSession(Math.ceil(messages / 2.1))] as ApiMessage[]
    return { api, rows: api.map(rowOf), times: [] as number[], bytes: [] as number[] }
  })
  for (let round = 0; round < 25; round++) {
    for (const { api, rows, times, bytes } of inputs) {
      const collections = new GCProfiler()
      collections.start()
      const [heap, start] = [process.memoryUsage().heapUsed, performance.now()]
      assemble(rows, api)
      times.push(performance.now() - start)
      const grown = process.memoryUsage().heapUsed - heap
      const freed = collections
        .stop()
        .statistics.map(
          ({ beforeGC, afterGC }) => beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize,
        )
      bytes.push(grown + sum(freed))
    }
  }
  const [[smallTime, smallBytes], [time, bytes]] = inputs.map((input) => [median(input.times), median(input.bytes)])
  const measured = `${ms(time)} against ${ms(smallTime)}: ${(time / smallTime).toFixed(1)} times; allocates ${(bytes / 1e6).toFixed(1)} MB: ${(bytes / smallBytes).toFixed(1)} times`
  return [
    {
      what: 'Assembling 10,000 messages against 1,000',
      measured,
      goal: 'linear',
      isMet: time / smallTime <= 11 && bytes / smallBytes <= 11,
    },
  ]
}
