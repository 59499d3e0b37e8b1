# Prints the version in the installed plugin's manifest, "unknown" or "none".
installed_version() {
  manifest=$folder/{{pluginFolder}}/{{manifest}}
  [ -f "$manifest" ] || { echo none && return; }
  # The loop takes out every inner object, since one may have a version of its own.
  LC_ALL=C tr -cd '!-~' <"$manifest" |
    sed -n -e ':inner' -e 's/\(.\){[^{}]*}/\1/' -e 't inner' -e 's/.*"version":"\([0-9A-Za-z._+-]\{1,64\}\)".*/\1/p' |
    grep . || echo unknown
}

# is_newer VERSION: whether it comes after ours. Only dotted numbers are compared.
is_newer() {
  ours={{version}}
  set -- "${1%%[!0-9.]*}" "${ours%%[!0-9.]*}"
  case $1:$2 in *.*:*.*) ;; *) return 1 ;; esac
  ! printf '%s\n' "$1" "$2" | LC_ALL=C sort -c -t. -k1,1n -k2,2n -k3,3n -k4,4n 2>/dev/null
}
