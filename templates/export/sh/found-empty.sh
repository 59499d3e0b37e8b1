# Prints each shared folder that is empty though Carryover is not installed, and so is someone else's.
found_empty() {
  [ ! -e "$folder/{{pluginFolder}}" ] || return 0
  for shared in "$folder" {{sharedFoldersInShell}}; do
    [ ! -d "$shared" ] || [ -n "$(ls -A "$shared")" ] || printf '%s\n' "$shared"
  done
}

# Removal takes the shared folders that are left empty, and only then these marks.
keep_found_folders() {
  trust_way_to {{dropIn}}
  trust_way_to {{pluginFolder}}
  found_empty | while IFS= read -r shared; do
    touch "$shared/{{keepMark}}" || fail "$shared could not be written. Is the disk full or read-only?"
  done
}
