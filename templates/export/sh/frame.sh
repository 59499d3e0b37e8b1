#!/bin/sh
# {{title}} {{version}}, for macOS and Linux. It needs neither Node nor a network.
# Names and options are quoted below as they were typed, dollar signs and curly quotes too.
# shellcheck disable=SC1112,SC2016
{{functions}}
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

{{sections}}
