#!/bin/sh
# The two jobs of wrap.mk that make cannot do itself.
set -u

# stale STAMP SETTINGS FILTER: renews the stamp if the settings have changed, and lists the programs
# and shared objects that are older: here, below, and next door, as in ../bin.
stale() {
    settings=$2
    [ ! -f "$3" ] || settings="$settings $(cksum <"$3")"
    if [ ! -f "$1" ] || [ "$(cat "${1%.a}" 2>/dev/null)" != "$settings" ]; then
        printf '%s\n' "$settings" >"${1%.a}"
        printf '!<arch>\n' >"$1"
    fi
    {
        find . -name '.?*' -prune -o -type f -perm -100 ! -newer "$1" -print
        find .. -maxdepth 2 -type f -perm -100 ! -newer "$1" -print
    } 2>/dev/null | grep -v '[^[:alnum:]/._+-]' | while read -r file; do
        [ "$(od -An -tx1 -N4 "$file" 2>/dev/null)" != " 7f 45 4c 46" ] || echo "$file $PWD/${file#./}"
    done | tr ' ' '\n' | grep -v '[^[:alnum:]/._+-]'
}

# watch NAMES: prints a folder in which links note the names that they use. When make has ended, it
# says which names no link used.
watch() {
    folder=$(mktemp -d) || exit
    echo "$folder"
    (
        trap '' INT
        tail --sleep-interval=0.02 --pid="$PPID" -f /dev/null
        for name in $(echo "$1" | tr , ' '); do
            [ ! -e "$folder/linked" ] || [ -e "$folder/used-$(echo "$name" | tr / _)" ] ||
                echo "make: WRAP=$name: no link used this library, so it is not measured"
        done
        rm -rf "$folder"
    ) >&2 &
}

"$@"
