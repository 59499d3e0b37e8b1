drop {{dropIn}} any

for file in "$folder/{{managedFile}}" "$folder/{{dropInFolder}}"/*.json; do
  if [ -f "$file" ] && LC_ALL=C tr -d '\000' <"$file" | grep -q '{{pluginFolder}}"'; then
    printf '%s\n' "The drop-in of {{title}} is gone. The plugin's files stay, because $file names them."
    echo 'Take those entries out, or run "carryover uninstall" as root.'
    exit 3
  fi
done

clear_folder {{pluginFolder}}
echo '{{title}} is removed. Running sessions keep it until they restart.'
