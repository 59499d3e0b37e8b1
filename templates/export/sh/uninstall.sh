needed_by=$(other_users | head -n 1)
if [ -n "$needed_by" ]; then
  drop {{dropIn}} any
  printf '%s\n' "Carryover's drop-in is gone. The plugin's files stay, because $needed_by names them."
  echo 'Take its Carryover entries out, or run "carryover uninstall" as root.'
  exit 3
fi

keep_found_folders
apply
echo 'Carryover is removed. Running sessions keep it until they restart.'
