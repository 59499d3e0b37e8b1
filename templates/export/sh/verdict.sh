# Every reason on one line, or nothing when the machine is compliant.
reasons() {
  { {{checks}}; } | LC_ALL=C tr -d '\000-\011\013-\037' | sed '$!s/$/; /' | tr -d '\n'
}
