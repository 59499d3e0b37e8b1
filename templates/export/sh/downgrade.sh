installed=$(installed_version)
if is_newer "$installed"; then
  if [ "${CARRYOVER_ALLOW_DOWNGRADE:-{{allowsDowngrade}}}" != 1 ]; then
    echo "carryover: {{title}} $installed is installed, so {{version}} would be a downgrade. Nothing was changed." >&2
    echo 'To go back, set CARRYOVER_ALLOW_DOWNGRADE=1, or export with --allow-downgrade.' >&2
    exit 1
  fi
  echo "Downgrading {{title}} from $installed to {{version}}."
fi
