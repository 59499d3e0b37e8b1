import { chmodSync, readFileSync } from 'node:fs'
import { createServer } from 'node:net'
import { execa } from 'execa'
import type { Outcome, Sandbox } from './sandbox.ts'

/** Runs what the controller asks as root on a host. There is no API to reach, so the bench's entry is left out. */
async function answer(host: Sandbox, request: string): Promise<string> {
  const { command, input } = JSON.parse(request)
  const args = host.bwrapArguments([], { as: 'root' }).slice(0, -3)
  const { exitCode, stdout, stderr } = await execa('bwrap', [...args, 'sh', '-c', command], {
    input: Buffer.from(input, 'base64'),
    reject: false,
    stripFinalNewline: false,
  })
  return JSON.stringify({ code: exitCode, stdout, stderr })
}

/** Gives a controller an inventory of these hosts, and returns a way to run `ansible-playbook` there. */
export function connectHosts(
  controller: Sandbox,
  hosts: Record<string, Sandbox>,
): (...args: string[]) => Promise<Outcome> {
  for (const [name, host] of Object.entries(hosts)) {
    const path = controller.path(`/tmp/${name}.sock`)
    const server = createServer({ allowHalfOpen: true }, (link) => {
      let request = ''
      link.on('data', (chunk) => {
        request += chunk
      })
      link.on('end', async () => link.end(await answer(host, request)))
    }).listen(path)
    chmodSync(path, 0o666)
    controller.onClose(() => server.close())
  }
  controller.write('connections/sandbox.py', readFileSync('test/harness/ansible-connection.py'))
  const env = {
    ANSIBLE_CONNECTION_PLUGINS: '/project/connections',
    ANSIBLE_TRANSPORT: 'sandbox',
    ANSIBLE_PIPELINING: '1',
    ANSIBLE_PYTHON_INTERPRETER: '/usr/bin/python3',
    ANSIBLE_REMOTE_USER: 'root',
    ANSIBLE_NOCOLOR: '1',
  }
  return (...args) => controller.run(['ansible-playbook', '-i', `${Object.keys(hosts)},`, ...args], { env })
}
