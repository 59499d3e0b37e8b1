// An OpenTelemetry collector on the sandbox's own loopback, which takes OTLP as JSON over HTTP.
import { readFileSync } from 'node:fs'
import type { Outcome, RunOptions, Sandbox } from './sandbox.ts'

export const MANUAL = readFileSync('docs/watching-a-fleet.md', 'utf8')

/** The variables that the manual gives, with this collector's address. */
export const TELEMETRY = {
  ...JSON.parse(MANUAL.split(/```(?:json)?\n/).find((part) => part.includes('"OTEL_')) ?? '').env,
  OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318',
}

// It listens for as long as the command after it runs.
const RECEIVER = `
require('node:http')
  .createServer(async (request, response) => {
    const body = await require('node:stream/consumers').text(request)
    require('node:fs').appendFileSync('/tmp/otlp.jsonl', body + '\\n')
    response.end('{}')
  })
  .listen(4318, '127.0.0.1', () => {
    const [program, ...args] = process.argv.slice(2)
    require('node:child_process').spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1))
  })
`

/** A Claude Code beside a collector, and the attributes of each plugin's event that the collector has got. */
export function withCollector(box: Sandbox) {
  box.write('/bench/collector.cjs', RECEIVER)
  const claude = (args: string[], options?: RunOptions): Promise<Outcome> =>
    box.run(['/opt/runtime/node', '/bench/collector.cjs', 'claude', ...args], options)
  const events = (): Record<string, unknown>[] =>
    (box.exists('/tmp/otlp.jsonl') ? box.read('/tmp/otlp.jsonl').trim().split('\n') : [])
      .flatMap((line) => JSON.parse(line).resourceLogs ?? [])
      .flatMap(({ scopeLogs }) => scopeLogs)
      .flatMap(({ logRecords }) => logRecords)
      .filter(({ body }) => body.stringValue === 'claude_code.plugin_event')
      .map(({ attributes }) =>
        Object.fromEntries(
          attributes.map(({ key, value }: { key: string; value: object }) => [key, Object.values(value)[0]]),
        ),
      )
  return { api: box.api, claude, events }
}
