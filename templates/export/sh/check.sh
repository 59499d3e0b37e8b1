found=$(reasons)
if [ -n "$found" ]; then
  printf '%s\n' "not compliant: $found"
  exit 1
fi
echo 'compliant: Carryover {{version}}'
