weigh_evidence
found=$(faults)
installed={{version}}
if [ -n "$found" ]; then
  installed=$(installed_version) verdict='not compliant' reason=$found
  ! is_newer "$installed" || reason='a newer version is installed'
fi
line="$verdict: {{title}} $installed (expected {{version}})$facts${reason:+; $reason}"
{{report}}
