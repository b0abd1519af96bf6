# shellcheck shell=bash
# Completion of cltwin for bash. The commands and options come from the program's own help.

# _cltwin_offer WORDS CURRENT
_cltwin_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_cltwin() {
    local program=${COMP_WORDS[0]} current=${COMP_WORDS[COMP_CWORD]} command=${COMP_WORDS[1]}
    local previous=${COMP_WORDS[COMP_CWORD - 1]}
    COMPREPLY=()
    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _cltwin_offer "$("$program" --help | awk '/^  [a-z]/ { print $1 }') --help --version" \
            "$current"
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *' -- '* ]]; then
        [[ $previous != -- ]] || mapfile -t COMPREPLY < <(compgen -c -- "$current")
    elif [[ $current == -* ]]; then
        _cltwin_offer "$("$program" "$command" --help 2>/dev/null | awk '/^  -/ { print $1 }') --help" \
            "$current"
    elif [[ $command == trust ]] && ((COMP_CWORD == 2)); then
        _cltwin_offer 'list clear' "$current"
    fi
}

# Whatever is not offered above completes as a file.
complete -o default -o bashdefault -F _cltwin cltwin
