import { expect, test } from 'vitest'
import { VERSION } from '../../../src/product/identity.ts'
import { parseStatus, STATUS_FILE } from '../../../src/store/status.ts'
import { TELEMETRY, withCollector } from '../../harness/collector.ts'
import { inSandbox, newMachine, VERSIONS } from '../../harness/index.ts'
import { installManaged } from '../../harness/policies.ts'

const statusOf = (box) => parseStatus(box.read(`~/.claude/${STATUS_FILE}`))
const spelled = (version) => version.replaceAll('.', '_')

inSandbox("the plugin's evidence", () => {
  test.each(VERSIONS)(
    "tells the status file and the collector of a start on %s, but not of doctor's",
    async (client) => {
      const box = await newMachine({ client })
      installManaged(box, { env: TELEMETRY })
      const { claude, events } = withCollector(box)
      await claude(['-p', '/cost'], { env: { CARRYOVER_PROBE: '1' } })
      expect([box.exists(`~/.claude/${STATUS_FILE}`), events()]).toEqual([false, []])

      await claude(['-p', '/cost'])
      const found = { install: 'managed', hook: 'yes', state: 'on' }
      expect(statusOf(box)).toMatchObject({ version: VERSION, client, ...found, starts: '1' })
      expect(events()).toMatchObject([
        {
          plugin_event_name: 'carryover_start',
          'plugin_attr.version': spelled(VERSION),
          'plugin_attr.client_version': spelled(client),
          ...Object.fromEntries(Object.entries(found).map(([name, value]) => [`plugin_attr.${name}`, value])),
        },
      ])
    },
  )
})
