[ "$(id -u)" = 0 ] || fail 'Run this as root.'

case $(cat "$folder/{{installedBy}}" 2>/dev/null) in
  deb) fail 'A package installed Carryover here. Upgrade that package, or remove it with: dpkg --purge carryover' ;;
  rpm) fail 'A package installed Carryover here. Upgrade that package, or remove it with: rpm -e carryover' ;;
esac
