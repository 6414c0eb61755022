# Completion for wrapcc's commands, from their --help. zsh can use it after `bashcompinit`.
# shellcheck shell=bash

_wrapcc_complete() {
    local line=${COMP_LINE:0:COMP_POINT} command=${COMP_WORDS[0]} words candidate
    local word=${line##* } help
    help=$("$command" --help 2>/dev/null)
    case $word in
    --wrap=*)
        word=${word#*=}
        words=$(wrapgen list | awk -v before="${word%"${word##*,}"}" 'NR > 1 { print before $1 }')
        ;;
    --*=*)
        words=$(grep -oE -- "${word%%=*}=[a-z0-9]+(\|[a-z0-9]+)+" <<<"$help" | cut -d= -f2 | tr '|' '\n')
        word=${word#*=}
        ;;
    --*) words=$(grep -oE -- '--[a-z-]+=?' <<<"$help") ;;
    *)
        [ "$COMP_CWORD" != 1 ] || case ${command##*/} in
        wrapprof) words=$(sed -nE 's/^  ([a-z]+)  .*/\1/p' <<<"$help") ;;
        wrapgen) words=$(sed -nE 's/^.{7}wrapgen ([a-z]+).*/\1/p' <<<"$help") ;;
        esac
        ;;
    esac
    COMPREPLY=()
    while read -r candidate; do
        [[ -z $candidate || $candidate != "$word"* ]] || COMPREPLY+=("$candidate")
    done < <(sort -u <<<"${words:-}")
    [[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace 2>/dev/null || true
}

complete -o default -F _wrapcc_complete wrapcc wrapcxx wrapfc wrapgen wrapprof wraprun
