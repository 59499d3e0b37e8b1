if stat -c %s / >/dev/null 2>&1; then
  size_of() { stat -c %s "$1"; }
  change_times() { stat -L -c %.3Z "$@"; }
  utc() { date -u -d "@$1" "$2"; }
else
  size_of() { stat -f %z "$1"; }
  change_times() { stat -L -f %.3Fc "$@"; }
  utc() { date -u -r "$1" "$2"; }
fi

time_of() {
  if [ "${1:-0}" = 0 ]; then echo never; else utc $(($1 / 1000)) +%Y-%m-%dT%H:%MZ; fi
}

# When the policy last changed, in milliseconds. A folder's time tells of a file that was removed.
policy_time() {
  preferences='/Library/Managed Preferences'
  change_times "$folder" "$folder/{{managedFile}}" "$folder/{{dropInFolder}}" "$folder/{{dropInFolder}}"/*.json \
    "$preferences/{{domain}}.plist" "$preferences"/*/{{domain}}.plist {{profileFolders}} 2>/dev/null |
    sed -e '/[.,]/!s/$/000/' -e 's/[.,]//' | sort -n | tail -n 1
}

# status_in HOME: prints the known fields of a user's status file. The user controls it, so no link is followed.
status_in() (
  cd -P "$1" && real=$(pwd -P) && cd -P ./{{statusFolder}} && [ "$(pwd -P)" = "${real%/}/{{statusFolder}}" ] || exit 0
  [ ! -L {{statusName}} ] && [ -f {{statusName}} ] && [ "$(size_of {{statusName}})" -le {{maxStatusBytes}} ] || exit 0
  # Where dd can, it also refuses a link or a pipe that has taken the file's place since.
  set -- iflag=nofollow,nonblock
  dd if=/dev/null "$1" || set --
  dd if={{statusName}} bs={{maxStatusBytes}} count=1 "$@" | LC_ALL=C tr -d '\000\r' |
    LC_ALL=C grep -axE '{{statusLine}}'
)

field() {
  value=${status#*" $1="}
  [ "$value" = "$status" ] || printf %s "${value%% *}"
}

# Prints a line for each user who has a status: a rank, the last start, the last handoff, the client and a verdict.
statuses() {
  changed=$(policy_time)
  soon=$(($(date +%s) + 60))000
  { cut -d: -f6 /etc/passwd; printf '%s\n' /home/* /Users/*; } | sort -u | while IFS= read -r home; do
    [ -f "$home/{{statusFolder}}/{{statusName}}" ] || continue
    status=" $(status_in "$home" 2>/dev/null | tr '\n' ' ')"
    start=$(field lastStart) handoff=$(field lastHandoff) client=$(field client)
    { [ "$(field format)" = 1 ] && [ -n "$start" ] && [ "$start" -le "$soon" ]; } || continue
    server=$(size_of "$home/{{serverCache}}" 2>/dev/null) && [ "$server" -gt {{emptyCacheBytes}} ] || server=0
    found=stale
    if [ "$start" -ge "${changed:-$soon}" ] && [ "$(field serverBytes)" = "$server" ]; then
      found=$(field version):$(field state):$(field install):$(field hook)
    fi
    case $found in
      {{version}}:on:managed:yes) set -- 3 compliant ;;
      {{version}}:paused:*) set -- 2 paused ;;
      *:off:*) set -- 1 unconfirmed '{{whenOff}}' ;;
      *:no-compaction:*) set -- 1 unconfirmed '{{whenNoCompaction}}' ;;
      *:user:*) set -- 1 unconfirmed '{{whenUsers}}' ;;
      *) set -- 0 unconfirmed '{{whenStale}}' ;;
    esac
    echo "$1 $start ${handoff:-0} ${client:-unknown} $2 ${3:-}"
  done
}

# Sets verdict, reason and facts from the user whose evidence is best, so that stale files fail nobody.
weigh_evidence() {
  all=$(set +e; echo '0 0 0 unknown unconfirmed {{whenStale}}'; statuses)
  read -r _ start _ client verdict reason <<END
$(printf '%s\n' "$all" | sort -k1,1n -k2,2n | tail -n 1)
END
  handoff=$(printf '%s\n' "$all" | cut -d' ' -f3 | sort -n | tail -n 1)
  facts=", Claude Code $client, last start $(time_of "$start"), last handoff $(time_of "$handoff")"
  is_paused_by_drop_in={{isPaused}}
  if $is_paused_by_drop_in && [ "$verdict" != compliant ]; then verdict=paused reason=''; fi
}
