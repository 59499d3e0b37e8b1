# shellcheck shell=sh disable=SC2154
# Every path below is relative to $folder, Claude Code's managed folder.
set -eu
umask 022
PATH=/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin
export PATH

fail() {
  printf 'carryover: %s\n' "$*" >&2
  exit 1
}

command -v find >/dev/null || fail 'The find program is missing. Install findutils and run this again.'

# Prints a file's SHA-256, or "none".
digest() {
  if [ ! -f "$1" ]; then
    echo none
  elif command -v sha256sum >/dev/null; then
    sha256sum <"$1" | cut -c1-64
  else
    shasum -a 256 <"$1" | cut -c1-64
  fi
}

# Prints what is a link, or can be written by anyone but root. Further arguments go to find.
exposed() {
  find "$@" \( -type l -o ! -user 0 -o -perm -020 ! -group 0 -o -perm -002 \) -print
}

# Another run's staged file may vanish under find, which then takes it for someone else's.
is_sound() {
  set -- "$1" ! -name '.carryover.*.tmp'
  [ -z "$(exposed "$@")$(find "$@" \( ! -perm -004 -o -type d ! -perm -001 \) -print)" ]
}

# Stops unless root alone controls each folder on the way to a path. Otherwise a user could redirect our writes.
trust_way_to() {
  way=$folder
  rest=$1
  while [ -e "$way" ] || [ -L "$way" ]; do
    [ -z "$(exposed "$way" -prune)" ] ||
      fail "$way is a link, or someone other than root can write it. Make it a folder of root's with mode 755."
    case $rest in */*) ;; *) break ;; esac
    way=$way/${rest%%/*}
    rest=${rest#*/}
  done
}

# unchanged PATH BEFORE AFTER
unchanged() {
  [ "$2" != any ] || return 0
  trust_way_to "$1"
  [ ! -L "$folder/$1" ] || fail "$folder/$1 is a link, and root does not write through links."
  case $(digest "$folder/$1") in
    "$2" | "$3") ;;
    *) fail "$folder/$1 has changed since this command was made, and was left as it is. Ask Carryover for a new command." ;;
  esac
}

# Removes what a killed run left in a folder.
sweep() {
  for left in "$1"/.carryover.*.tmp; do
    pid=${left%.tmp}
    kill -0 "${pid##*.}" 2>/dev/null || rm -f "$left"
  done
}

# has_mode PATH [run]: whether a file is sound, and everyone may run it or no one.
has_mode() {
  is_sound "$1" && [ "$(find "$1" -perm -001 -exec echo run \;)" = "${2-}" ]
}

# put PATH AFTER BEFORE LIKE [run]: replaces a file with standard input in one step. LIKE lends its owner and mode.
put() {
  trust_way_to "$1"
  target=$folder/$1
  staged=${target%/*}/.carryover.$$.tmp
  mkdir -p "${target%/*}" || fail "${target%/*} could not be made. Is the disk full or read-only?"
  sweep "${target%/*}"
  if [ "$(digest "$target")" = "$2" ] && { [ -n "$4" ] || has_mode "$target" "${5-}"; }; then
    cat >/dev/null
    return
  fi
  trap 'rm -f "$staged"' EXIT
  rm -f "$staged"
  [ ! -d "$target" ] || fail "$target is a folder. Move it away and run this again."
  { { [ -z "$4" ] || cp -p "$folder/$4" "$staged"; } && cat >"$staged" && [ "$(digest "$staged")" = "$2" ]; } ||
    fail "$target could not be written, and was left as it is. Is the disk full or read-only?"
  [ -z "${5-}" ] || chmod 755 "$staged"
  sync "$staged" 2>/dev/null || :
  unchanged "$1" "$3" "$2"
  mv -f "$staged" "$target"
}

# drop PATH BEFORE
drop() {
  trust_way_to "$1"
  unchanged "$1" "$2" none
  rm -f "$folder/$1"
}

clear_folder() {
  trust_way_to "$1"
  rm -rf "${folder:?}/$1"
}

# Prints the files in a folder that are not among the further arguments. It passes over what Claude Code, Python and
# Finder add by themselves, and over staged files, which may be another run's.
strays() (
  cd "$1" && shift
  {
    printf './%s\n' "$@" "$@"
    find . \( -path ./.claude-plugin/types -o -path ./tsconfig.json -o -path ./node_modules -o -name __pycache__ \
      -o -name .DS_Store -o -name '.carryover.*.tmp' \) -prune -o -type f -print
  } | LC_ALL=C sort | LC_ALL=C uniq -u
)

# reclaim_folder PATH [KEPT...]: removes a folder that is unsound, or that holds what an older version left.
reclaim_folder() {
  for way in "$folder" "$folder/${1%/*}"; do
    [ ! -d "$way" ] || [ -n "$(find "$way" -prune \( -perm -010 -o -perm -001 \) -print)" ] ||
      fail "Users cannot enter $way, so they could not load the plugin. Give it mode 755."
  done
  [ -e "$folder/$1" ] || [ -L "$folder/$1" ] || return 0
  reclaimed=$1
  shift
  { is_sound "$folder/$reclaimed" && { [ $# = 0 ] || [ -z "$(strays "$folder/$reclaimed" "$@")" ]; }; } ||
    clear_folder "$reclaimed"
}

prune_folder() {
  trust_way_to "$1/"
  target=$folder/$1
  sweep "${target%/.}"
  rmdir "${target%/.}" 2>/dev/null || :
}

# check_file PATH AFTER [run]
check_file() {
  case $(digest "$folder/$1") in
    "$2") [ "$2" = none ] || has_mode "$folder/$1" "${3-}" || echo "$folder/$1 has the wrong owner or mode" ;;
    none) echo "$folder/$1 is missing" ;;
    *) echo "$folder/$1 differs" ;;
  esac
}

check_folder() {
  [ ! -e "$folder/$1" ] || is_sound "$folder/$1" || echo "$folder/$1 has the wrong owner or mode"
}
