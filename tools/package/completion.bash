# shellcheck shell=bash
# Bash completion for a coalpipe tool, installed under the name of each. Options, their fixed
# choices and subcommands are read from the tool's --help; for all else, bash completes file names.

# _coalpipe_words OPTION WORD, with the help on standard input: what may be typed after OPTION.
_coalpipe_words() {
    local line all=
    local option='^ {2,6}((-[[:alnum:]])( [^ ]+)?, )?(--[[:alnum:]-]+)( ([^ ]+))?'
    local subcommand='^ {4}([a-z]+)( {2}|$)'
    while IFS= read -r line; do
        if [[ $line =~ $subcommand ]]; then
            [[ $2 == -* ]] || all+=" ${BASH_REMATCH[1]}"
        elif [[ $line =~ $option ]]; then
            local short=${BASH_REMATCH[2]} long=${BASH_REMATCH[4]} value=${BASH_REMATCH[6]}
            if [[ $value && ($1 == "$long" || $1 == "${short:-$long}") ]]; then
                [[ $value != *[\|\{]* ]] || echo "${value//[\|{\},]/ }"
                return
            fi
            [[ $2 != -* ]] || all+=" $long"
        fi
    done
    echo "$all"
}

_coalpipe() {
    local tool=${1/#\~\//$HOME/} word=$2 before=$3 help
    # Bash splits --option=value into three words.
    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
    help=$("$tool" --help 2>/dev/null </dev/null)
    if ((COMP_CWORD > 1)) && [[ $help == *$'\n'"    ${COMP_WORDS[1]}  "* ]]; then
        help=$("$tool" "${COMP_WORDS[1]}" --help 2>/dev/null </dev/null)
    fi
    # shellcheck disable=SC2207 # the bash of macOS has no mapfile, and these words are plain
    COMPREPLY=($(compgen -W "$(_coalpipe_words "$before" "$word" <<<"$help")" -- "$word"))
}

complete -o bashdefault -o default -F _coalpipe "${BASH_SOURCE[0]##*/}"
