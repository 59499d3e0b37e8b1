# Prints what is wrong with the folders that we share with other policy. Their modes are not ours to change.
folder_faults() {
  for shared in "$folder" {{sharedFoldersInShell}}; do
    [ -e "$shared" ] || continue
    [ -z "$(exposed "$shared" -prune)" ] || echo "$shared is a link, or someone other than root can write it"
    [ -z "$(find "$shared" -prune ! -perm -005)" ] || echo "users cannot read $shared"
  done
}
