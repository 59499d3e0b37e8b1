trust_way_to {{dropIn}}
trust_way_to {{pluginFolder}}

holds() {
  if "$@"; then echo true; else echo false; fi
}

installed=$(installed_version)
printf '{"system": "%s", "folder": "%s", "version": "%s", ' "$(uname -s)" "$folder" "$installed"
printf '"is_newer": %s, "is_current": %s, ' "$(holds is_newer "$installed")" "$(holds [ -z "$(faults)" ])"
printf '"has_plugin": %s, ' "$(holds [ -e "$folder/{{pluginFolder}}" ])"
printf '"has_drop_ins": %s}\n' "$(holds [ -e "$folder/{{dropInFolder}}" ])"
