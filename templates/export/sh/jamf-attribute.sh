found=$(reasons | tr '<>&' '???')
if [ -n "$found" ]; then
  printf '%s\n' "<result>not compliant: $found</result>"
else
  echo '<result>compliant: Carryover {{version}}</result>'
fi
