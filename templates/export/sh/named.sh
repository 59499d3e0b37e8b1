# Whether a managed file declares the plugin's folder as a marketplace. It sets file to that one.
# Only a declaration has an object as its "source": in an item of an allowlist, that is a string.
is_named() {
  for file in "$folder/{{managedFile}}" "$folder/{{dropInFolder}}"/*.json; do
    [ -f "$file" ] || continue
    if LC_ALL=C tr -d '\000-\040\134' <"$file" | LC_ALL=C grep -q '"source":{[^}]*{{pluginFolder}}["/]'; then return 0; fi
  done
  return 1
}
