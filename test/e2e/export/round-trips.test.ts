// Pinned text goes through each format that runs code, by its real tool, and must come back unchanged.
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { asRoot, DROP_IN, FOLDER, pinnedIn } from '../../harness/fleet.ts'
import { inSandbox, newMachine } from '../../harness/index.ts'
import { newMachineWithPowerShell, pwsh, QUICKLY } from '../../harness/powershell.ts'
import { putExport, trickyText } from '../../harness/rollouts.ts'

const PINS = fc.sample(fc.record({ briefTemplate: trickyText, instructionsTemplate: trickyText }), 8)

/** Writes an export of each sample to the folders 0, 1, 2 and so on. */
async function exportAll(box, format) {
  for (const [index, options] of PINS.entries()) await putExport(box, `${index}`, format, { options })
}

const INSTALLERS = [
  ['script', 'sh', 'sh install.sh'],
  ['deb', 'dpkg-deb', 'dpkg-deb --extract *.deb /var/tree && cp -R /var/tree/etc/claude-code /etc'],
  ['rpm', 'rpmbuild', 'rpm -U --force *.rpm'],
  ['ansible', 'sh', `install -D roles/carryover/files/drop-in-Linux.json ${FOLDER}/${DROP_IN}`],
]

for (const [format, tool, install] of INSTALLERS) {
  inSandbox(`pinned text through ${format}`, () => {
    test('comes back unchanged', async () => {
      const box = await newMachine()
      await exportAll(box, format)
      await asRoot(box, `for sample in *; do (cd $sample && ${install} && cp ${FOLDER}/${DROP_IN} result); done`)
      expect(PINS.map((_, index) => pinnedIn(box.read(`${index}/result`)))).toEqual(PINS)
    })
  }, ['root', tool])
}

inSandbox('pinned text through intune', () => {
  test('comes back unchanged', async () => {
    const box = await newMachineWithPowerShell()
    await exportAll(box, 'intune')
    await pwsh(box, [
      '-Command',
      `${QUICKLY}; foreach ($sample in Get-ChildItem) { & "$sample/Remediate-Carryover.ps1" -Root $sample }`,
    ])
    expect(PINS.map((_, index) => pinnedIn(box.read(`${index}/Program Files/ClaudeCode/${DROP_IN}`)))).toEqual(PINS)
  })
}, ['pwsh'])
