# Carryover's changes to Claude Code's managed folder. The sudo command that came with this file checks it and runs it.
{{functions}}
folder={{folder}}
[ "$(id -u)" = 0 ] || fail 'This must run as root.'
{{steps}}
echo 'carryover: done. Sessions that are running now need a restart, or /reload-plugins.'
