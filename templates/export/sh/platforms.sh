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
