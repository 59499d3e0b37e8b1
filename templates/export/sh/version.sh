# Prints the version in the installed plugin's manifest, "unknown" or "none".
installed_version() {
  manifest=$folder/{{pluginFolder}}/{{manifest}}
  [ -f "$manifest" ] || { echo none && return; }
  # The loop takes out every inner object, since one may have a version of its own.
  LC_ALL=C tr -cd '!-~' <"$manifest" |
    sed -n -e ':inner' -e 's/\(.\){[^{}]*}/\1/' -e 't inner' -e 's/.*"version":"\([0-9A-Za-z._+-]\{1,64\}\)".*/\1/p' |
    grep . || echo unknown
}

# is_newer VERSION: whether it comes after ours. "!" opens a pre-release and "#" ends a release, so both sort before
# a further number.
is_newer() {
  ! printf '%s\n' "$1" {{version}} |
    LC_ALL=C sed -e 's/+.*//' -e 's/^[0-9.]*/&!/' -e 's/!$/#/' -e 's/\(\.0*\)*\([!#]\)/\2/' \
      -e "s/[0-9][0-9]*/$(printf %040d 0)&/g" -e 's/0*\([0-9]\{40\}\)/\1/g' | LC_ALL=C sort -c 2>/dev/null
}
