#compdef carryover
# Completion for carryover. In ~/.zshrc, after compinit: eval "$(carryover completion zsh)"
# Or save it as _carryover in a folder of $fpath.
_carryover() {
  local word place=carryover previous=$words[CURRENT-1]
  local -a steps flags
  compset -P 1 '--*=' && previous=${IPREFIX%=}
  for word in $words[2,CURRENT-1]; do
    case $place:$word in
      {{steps}}
    esac
  done
  case $place:$previous in
    {{offers}}
  esac
  [[ $PREFIX == -* || $#steps == 0 ]] && steps=($flags)
  _describe carryover steps
}
if [[ $funcstack[1] == _carryover ]]; then
  _carryover "$@"
else
  compdef _carryover carryover
fi
