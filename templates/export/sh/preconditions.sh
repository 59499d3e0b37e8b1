[ "$(id -u)" = 0 ] || fail 'Run this as root.'

case $(cat "$folder/{{installedBy}}" 2>/dev/null) in
  deb) fail 'A package installed {{title}} here. Upgrade that package, or remove it with: dpkg --purge {{slug}}' ;;
  rpm) fail 'A package installed {{title}} here. Upgrade that package, or remove it with: rpm -e {{slug}}' ;;
esac
