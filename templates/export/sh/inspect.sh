trust_way_to {{dropIn}}
trust_way_to {{pluginFolder}}

sound=true needed=false missing=''
[ -z "$(check_folder {{pluginFolder}})" ] || sound=false
[ -z "$(other_users)" ] || needed=true
for shared in "$folder" {{sharedFoldersInShell}}; do
  [ -e "$shared" ] || missing="${missing:+$missing, }\"$shared\""
done
empty=$(found_empty | sed 's/.*/"&"/' | paste -s -d, -)
printf '{"system": "%s", "folder": "%s", "missing": [%s], "empty": [%s], "is_sound": %s, "is_needed": %s}\n' \
  "$(uname -s)" "$folder" "$missing" "$empty" "$sound" "$needed"
