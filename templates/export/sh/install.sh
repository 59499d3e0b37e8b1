keep_found_folders
apply

found=$(reasons)
if [ -n "$found" ]; then
  printf '%s\n' "Carryover {{version}} is installed, but not compliant: $found"
  exit 3
fi
echo 'Carryover {{version}} is installed. Running sessions get it after a restart.'
