# Prints each managed file, other than our drop-in, that needs the plugin's folder.
other_users() {
  for file in "$folder/{{managedFile}}" "$folder/{{dropInFolder}}"/*.json; do
    if [ "$file" != "$folder/{{dropIn}}" ] && [ -f "$file" ] && LC_ALL=C tr -d '\000' <"$file" | grep -q '{{pluginFolder}}"'; then
      printf '%s\n' "$file"
    fi
  done
}
