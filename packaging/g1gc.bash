# Completion for g1gc. Commands and flags come from its own --help.

_g1gc() {
  local current=${COMP_WORDS[COMP_CWORD]} index words
  for ((index = 2; index < COMP_CWORD; index++)); do
    if [[ ${COMP_WORDS[index]} == -- ]]; then
      _command_offset $((index + 1))
      return
    fi
  done
  if [[ $current == -* ]]; then
    words=$("$1" "${COMP_WORDS[@]:1:COMP_CWORD > 1}" --help 2>/dev/null |
      sed -nE 's/^  (-[a-z],)?(--[a-z-]+).*/\2/p')
  elif ((COMP_CWORD == 1)); then
    words=$("$1" --help | sed -nE '/^Subcommands:/I,/^Example/s/^  ([a-z]+) .*/\1/p')
  elif [[ ${COMP_WORDS[1]} == stat || ${COMP_WORDS[1]} == collect ]]; then
    words=$(grep -ls libg1gc /proc/[0-9]*/maps | cut -d / -f 3)
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _g1gc g1gc
