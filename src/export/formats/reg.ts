import { windows } from '../../../platforms/windows.ts'
import steps from '../../../templates/export/pages/reg.md?raw'
import type { Settings } from '../../policy/settings.ts'
import { ProblemError } from '../../shared/problem.ts'
import { POLICY_KEY } from '../existing/reg-file.ts'
import { folderSource } from '../plans.ts'
import { asciiJson } from '../render/ascii-json.ts'
import { assertFits } from '../render/fits.ts'
import { powershellScripts } from '../render/powershell-scripts.ts'
import { EMPTY_REG_FILE, regBytes } from '../render/reg-bytes.ts'
import { filled } from '../render/slots.ts'
import { type Artifact, artifact, type Rendering } from '../rendering.ts'
import { replacement } from '../replacement.ts'
import type { Request } from '../request.ts'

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
    'Deploy it as managed-settings.json, and Carryover beside it with "carryover export intune".',
  )
}

export async function render(request: Request): Promise<Rendering> {
  const { registry = EMPTY_REG_FILE, mode } = request.existing ?? {}
  const delivery = replacement(request, windows.title, POLICY_KEY, folderSource(windows))
  const suitsGroupPolicy = lineOf(delivery.after).length <= MAX_GROUP_POLICY_VALUE
  const bothForms = (name: string, policy: Settings): Artifact[] => [
    artifact(`${name}.reg`, regBytes(registry, lineOf(policy)), mode),
    ...(suitsGroupPolicy ? [artifact(`${name}.group-policy.txt`, lineOf(policy), mode)] : []),
  ]
  return {
    files: [
      ...bothForms('ClaudeCode', delivery.after),
      ...(delivery.before ? bothForms('rollback', delivery.before) : []),
      ...(await powershellScripts(request, 'plugin')),
    ],
    deliveries: [delivery],
    steps: filled(steps),
    notes: suitsGroupPolicy
      ? []
      : [
          `There is no line for Group Policy: this policy is longer than the ${MAX_GROUP_POLICY_VALUE} characters it holds.`,
        ],
  }
}
