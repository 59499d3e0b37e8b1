# Whether a managed file names the plugin's folder. It sets file to that one.
is_named() {
  for file in "$folder/{{managedFile}}" "$folder/{{dropInFolder}}"/*.json; do
    if [ -f "$file" ] && LC_ALL=C tr -d '\000' <"$file" | grep -q '{{pluginFolder}}"'; then return 0; fi
  done
  return 1
}
