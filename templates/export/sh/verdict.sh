# Every reason on one line, or nothing when the machine is compliant. One check that fails must not silence the rest.
reasons() {
  { set +e; {{checks}}; } | LC_ALL=C tr -d '\000-\011\013-\037' | sed '$!s/$/; /' | tr -d '\n'
}
