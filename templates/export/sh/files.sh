# Runs a command with the names of the plugin's files after its own arguments.
with_file_names() {
  "$@" \
{{fileNames}}
}

plugin_faults() {
  [ -d "$folder/{{pluginFolder}}" ] || { echo "$folder/{{pluginFolder}} is missing" && return; }
  check_folder {{pluginFolder}}
{{checks}}
  with_file_names strays "$folder/{{pluginFolder}}" | sed "s|^[.]\(.*\)|$folder/{{pluginFolder}}\1 does not belong|"
}

# The folders that we share with other policy. Their modes are not ours to change.
folder_faults() {
  for shared in "$folder" {{sharedFolders}}; do
    [ -e "$shared" ] || continue
    [ -z "$(exposed "$shared" -prune)" ] || echo "$shared is a link, or someone other than root can write it"
    [ -z "$(find "$shared" -prune ! -perm -005)" ] || echo "users cannot read $shared"
  done
}

# The first faults on one line, or nothing when the files are right. One check that fails must not silence the rest.
faults() {
  { set +e; folder_faults; drop_in_faults; plugin_faults; } |
    LC_ALL=C tr -d '\000-\011\013-\037' | LC_ALL=C sed -n '1,10p' | LC_ALL=C sed '$!s/$/; /' | LC_ALL=C tr -d '\n'
}
