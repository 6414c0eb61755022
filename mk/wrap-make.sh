#!/bin/sh
# The two jobs of wrap.mk that make cannot do itself.
set -u

# programs TEST...: lists the programs and shared objects that pass find's test: here, below, and
# next door, as in ../bin.
programs() {
    {
        find . -name '.?*' -prune -o -type f -perm -100 "$@" -print
        find .. -maxdepth 2 -type f -perm -100 "$@" -print
    } 2>/dev/null | grep -v '[^[:alnum:]/._+-]' | while read -r file; do
        [ "$(od -An -tx1 -N4 "$file" 2>/dev/null)" != " 7f 45 4c 46" ] || echo "$file"
    done
}

# stale STAMP SETTINGS FILTER: renews the stamp if the settings have changed, and lists the programs
# that are older.
stale() {
    settings=$2
    [ ! -f "$3" ] || settings="$settings $(cksum <"$3")"
    if [ ! -f "$1" ] || [ "$(cat "${1%.a}" 2>/dev/null)" != "$settings" ]; then
        printf '%s\n' "$settings" >"${1%.a}"
        printf '!<arch>\n' >"$1"
    fi
    programs ! -newer "$1" | while read -r file; do
        printf '%s\n' "$file" "$PWD/${file#./}"
    done | grep -v '[^[:alnum:]/._+-]'
}

# went_around FOLDER: no link has reached wrapcc, so a new program here is a plain one, or a copy.
went_around() {
    for file in $(programs -newer "$1" | grep '^\./'); do
        "${0%/*}/../../bin/wrapgen" check "$file" >/dev/null 2>&1 && continue
        echo "make: ${file#./} is not wrapped: its compiler takes no linker from COMPILER_PATH; put wrapcc before the compiler"
        break
    done
}

# watch NAMES: prints a folder in which links note the names that they use. When make has ended, it
# says what is not measured.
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
        [ -e "$folder/linked" ] || went_around "$folder"
        rm -rf "$folder"
    ) >&2 &
}

"$@"
