import { REGISTRY_KEY, REGISTRY_VALUE, windows } from '../../../platforms/windows.ts'
import steps from '../../../templates/export/pages/reg.md?raw'
import type { Settings } from '../../policy/settings.ts'
import { ProblemError } from '../../shared/problem.ts'
import { folderSource, rollbackOf, wholeDelivery } from '../delivery.ts'
import { POLICY_KEY, REG_HEADER, type RegFile } from '../existing/reg-file.ts'
import { filled } from '../render/install.ts'
import { powershellScripts, scriptNoun } from '../render/powershell-scripts.ts'
import { asciiJson, assertFits } from '../render/values.ts'
import { type Artifact, artifact, filesOfEach, type Rendering } from '../rendering.ts'
import type { ExportRequest } from '../request.ts'

/** A string is stored as UTF-16 with a closing zero. */
const charactersIn = (bytes: number): number => Math.floor(bytes / 2) - 1

const MAX_VALUE = charactersIn(2 ** 20)
/** The most that one entry of a Registry.pol holds. */
const MAX_GROUP_POLICY_VALUE = charactersIn(65_535)

function lineOf(policy: Settings): string {
  assertFits(policy, 'JSON')
  const line = asciiJson(policy)
  if (line.length <= MAX_VALUE) return line
  throw new ProblemError(
    `The policy is ${line.length} characters, and a registry value holds ${MAX_VALUE}.`,
    'Deploy it as managed-settings.json, and the plugin beside it with "carryover export intune".',
  )
}

const EMPTY_REG_FILE: RegFile = {
  head: `${REG_HEADER}\n\n[${POLICY_KEY}]\n"${REGISTRY_VALUE}"=`,
  tail: '\n',
  isExpandable: false,
  value: '',
}

function hexData(text: string): string {
  const bytes = Buffer.from(`${text}\0`, 'utf16le').toString('hex')
  return bytes.replace(/..(?=.)/g, '$&,').replace(/.{72}(?=.)/g, '$&\\\n  ')
}

/** The file with another value, which must be one line, as Registry Editor saves it: UTF-16 with a mark, and CRLF. */
function regBytes({ head, tail, isExpandable }: RegFile, value: string): Uint8Array {
  const data = isExpandable ? `hex(2):${hexData(value)}` : `"${value.replace(/[\\"]/g, '\\$&')}"`
  return Buffer.from(`\ufeff${head}${data}${tail}\n`.replaceAll('\n', '\r\n'), 'utf16le')
}

function rollbackStep(hasFiles: boolean, suitsGroupPolicy: boolean): string {
  if (hasFiles)
    return `Import \`rollback.reg\`${suitsGroupPolicy ? ', or paste `rollback.group-policy.txt` into the Group Policy' : ''}.`
  return `Set the Group Policy to Not Configured, or run \`reg delete HKLM\\${REGISTRY_KEY} /v ${REGISTRY_VALUE} /f\`.`
}

export async function render(request: ExportRequest): Promise<Rendering> {
  const { registry = EMPTY_REG_FILE, mode } = request.existing ?? {}
  const where = { audience: windows.title, place: POLICY_KEY }
  const delivery = wholeDelivery(request, where, (one) => folderSource(windows, one))
  const rollback = rollbackOf(delivery)
  const [only, ...others] = request.plugins
  const suitsGroupPolicy = lineOf(delivery.after).length <= MAX_GROUP_POLICY_VALUE
  const bothForms = (name: string, policy: Settings): Artifact[] => [
    artifact(`${name}.reg`, regBytes(registry, lineOf(policy)), mode),
    ...(suitsGroupPolicy ? [artifact(`${name}.group-policy.txt`, lineOf(policy), mode)] : []),
  ]
  return {
    files: [
      ...bothForms('ClaudeCode', delivery.after),
      ...(rollback ? bothForms('rollback', rollback) : []),
      ...(await filesOfEach(request, (part) => powershellScripts(part, 'plugin'))),
    ],
    deliveries: [delivery],
    steps: filled(steps, {
      noun: only && others.length === 0 ? scriptNoun(only.plugin) : '*',
      rollback: rollbackStep(rollback !== null, suitsGroupPolicy),
    }),
    notes: suitsGroupPolicy
      ? []
      : [
          `There is no line for Group Policy: this policy is longer than the ${MAX_GROUP_POLICY_VALUE} characters it holds.`,
        ],
  }
}
