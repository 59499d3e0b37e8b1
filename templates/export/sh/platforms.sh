# Pinned options are quoted below as they were typed, dollar signs and curly quotes too.
# shellcheck disable=SC1112,SC2016
case $(uname -s) in
  Darwin)
    folder={{macosFolder}}
{{macosFunctions}}
    ;;
  Linux)
    folder={{linuxFolder}}
{{linuxFunctions}}
    ;;
  *) fail "This script is for macOS and Linux, and this is $(uname -s)." ;;
esac
