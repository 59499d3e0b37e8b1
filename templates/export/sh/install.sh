command -v gzip >/dev/null || fail 'gzip is not installed. Install it and run this again.'

# Before macOS 13, base64 spells "decode" as -D.
decode=-d
[ "$(echo YQ== | base64 -d 2>/dev/null)" = a ] || decode=-D

unpack() {
  base64 "$decode" | gzip -dc
}

{{payloads}}
trust_way_to {{dropIn}}
trust_way_to {{pluginFolder}}
with_file_names reclaim_folder {{pluginFolder}}
{{steps}}
write_drop_in

found=$(faults)
if [ -n "$found" ]; then
  printf '%s\n' "{{title}} {{version}} is installed, but not compliant: $found"
  exit 3
fi
echo '{{title}} {{version}} is installed. Running sessions get it after a restart.'
