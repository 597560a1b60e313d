// Each script asks the command itself, so it never goes out of date. With no candidate, the shell offers files.

const BASH = `_ouroboros() {
  local word rest
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    [ -n "$word" ] && COMPREPLY+=("$word")
  done <<< "$(ouroboros __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)"
}
complete -o default -F _ouroboros ouroboros`;

const ZSH = `#compdef ouroboros
_ouroboros() {
  local -a found
  found=(\${(f)"$(ouroboros __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  found=("\${(@)found/$'\\t'/:}")
  if [[ -n $found[1] ]]; then _describe ouroboros found; else _files; fi
}
if [[ $funcstack[1] == _ouroboros ]]; then
  _ouroboros "$@"
else
  (( $+functions[compdef] )) || { autoload -U compinit && compinit }
  compdef _ouroboros ouroboros
fi`;

const FISH = `function __ouroboros_complete
    set -l typed (commandline -ct)
    set -l found (ouroboros __complete -- (commandline -opc)[2..] "$typed" 2>/dev/null)
    if set -q found[1]
        printf '%s\\n' $found
    else
        __fish_complete_path "$typed"
    end
end
complete -c ouroboros -f -a '(__ouroboros_complete)'`;

export const SCRIPTS: Record<'bash' | 'zsh' | 'fish', string> = { bash: BASH, zsh: ZSH, fish: FISH };
