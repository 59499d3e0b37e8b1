command -v gzip >/dev/null || fail 'gzip is not installed. Install it and run this again.'

# Before macOS 13, base64 spells "decode" as -D.
decode=-d
[ "$(echo YQ== | base64 -d 2>/dev/null)" = a ] || decode=-D

unpack() {
  base64 "$decode" | gzip -dc
}
