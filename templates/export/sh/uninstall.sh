drop {{dropIn}} any

if is_named; then
  printf '%s\n' "The drop-in of {{title}} is gone. The plugin's files stay, because $file names them."
  echo 'Take those entries out, or run "carryover uninstall" as root.'
  exit 3
fi

clear_folder {{pluginFolder}}
echo '{{title}} is removed. Running sessions keep it until they restart.'
