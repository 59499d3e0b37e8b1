# Completion for carryover. In ~/.bashrc: eval "$(carryover completion bash)"
_carryover() {
  local word place=carryover is_path='' steps=() flags=()
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  # Bash splits --flag=value into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=''
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $place:$word in
      {{steps}}
    esac
  done
  case $place:$previous in
    {{offers}}
  esac
  [[ $current == -* || ${#steps[@]} == 0 ]] && steps=("${flags[@]}")
  COMPREPLY=()
  for word in "${steps[@]}"; do
    [[ $word == "$current"* ]] && COMPREPLY+=("$word")
  done
  # With no reply, the shell offers file names. Bash 3 has no compopt, and offers them for any value.
  [[ $is_path ]] || compopt +o default 2>/dev/null
  return 0
}
complete -o default -F _carryover carryover
