# A policy on one line, without white space, a byte order mark or the zero bytes of UTF-16.
flatten() {
  head -c 4194304 | LC_ALL=C tr -cd '!-~'
}

# hidden_by NAME FLAT_POLICY: Claude Code takes the highest source that has any key, and ignores the rest.
hidden_by() {
  case $2 in *'"managedSourcesBehavior":"merge"'* | *'<key>managedSourcesBehavior</key><string>merge<'*) return ;; esac
  # These keys are no policy by themselves.
  inert='managedSourcesBehavior|wslInheritsWindowsSettings|Payload[A-Za-z]*|Settings'
  case $(printf '%s\n' "$2" | sed -E -e "s/\"($inert)\":|<key>($inert)<//g" -e 's/"env":[{][}]|<key>env<.key><dict.>//') in
    *'":'* | *'<key>'*) printf '%s\n' "$1 hides the drop-in" ;;
  esac
}

higher_sources() {
  { cut -d: -f6 /etc/passwd && printf '%s\n' /home/* /Users/*; } | sort -u | while IFS= read -r home; do
    cache=$home/.claude/remote-settings.json
    if [ -f "$cache" ] && [ -r "$cache" ]; then
      hidden_by "server-managed policy (cached in $cache)" "$(flatten <"$cache")"
    fi
  done
  preferences='/Library/Managed Preferences'
  for profile in "$preferences/{{domain}}.plist" "$preferences"/*/{{domain}}.plist; do
    [ -f "$profile" ] || continue
    if keys=$(plutil -convert xml1 -o - "$profile" 2>/dev/null); then
      hidden_by "the profile $profile" "$(printf %s "$keys" | flatten)"
    else
      printf '%s\n' "the profile $profile cannot be read, and may hide the drop-in"
    fi
  done
}

# Prints a line for each managed file that has a key which turns the plugin off. Later files win, as in Claude Code.
blocking_keys() (
  export LC_ALL=C
  hooks='' plugin='' allowlist='' allowed='' helper=''
  for file in "$folder/{{managedFile}}" "$folder/{{dropInFolder}}"/*.json; do
    { [ -f "$file" ] && [ -r "$file" ]; } || continue
    flat=$(flatten <"$file")
    case $flat in *'"disableAllHooks":true'*) hooks=$file ;; *'"disableAllHooks":false'*) hooks='' ;; esac
    case $flat in *'"{{pluginId}}":false'*) plugin=$file ;; *'"{{pluginId}}":true'*) plugin='' ;; esac
    case $flat in *'"policyHelper":{'*) helper=$file ;; esac
    case $flat in
      *'"strictKnownMarketplaces":'[[t]* | *'"allowedMarketplaces":'[[t]*)
        allowlist=$file
        case $flat in *'{{pluginFolder}}"'* | *'"pathPattern"'*) allowed=yes ;; esac
        ;;
    esac
  done
  [ -z "$hooks" ] || echo "disableAllHooks in $hooks turns the plugin off"
  [ -z "$plugin" ] || echo "enabledPlugins in $plugin turns the plugin off"
  [ -z "$helper" ] || echo "policyHelper in $helper may replace the drop-in"
  [ -z "$allowlist" ] || [ -n "$allowed" ] || echo "the marketplace allowlist in $allowlist lacks $folder/{{pluginFolder}}"
)
