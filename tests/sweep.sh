#!/usr/bin/env bash
# sweep.sh [ARCHIVE...]: rewrites every static archive under /usr/lib, or those named. Links each
# whole, before and after, and compares the global symbols that are defined and undefined.
set -uo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Leaves out what the runtime brings: its own symbols, and the few that it needs.
symbols() {
    ld -r -z muldefs --whole-archive "$1" -o "$work/whole.o" 2>/dev/null || return
    readelf -sW "$work/whole.o" |
        awk '$5 ~ /GLOBAL|WEAK|UNIQUE/ { print $8, $5, $6, ($7 == "UND" ? "undefined" : "defined") }' |
        grep -vE '^(wrapcc[.0-9]|(_GLOBAL_OFFSET_TABLE_|__cxa_atexit|wrapcc_open_file|__errno_location|dl_iterate_phdr|fnmatch|getauxval|_Unwind_(GetIP|SetIP|SetGR|Resume)) .* undefined)' |
        sort
}

links_statically() {
    ld --whole-archive "$1" -z muldefs --unresolved-symbols=ignore-all -e 0 -o "$work/program" 2>/dev/null
}

[ $# -gt 0 ] || { mapfile -t found < <(find /usr/lib -name '*.a' -type f | sort) && set -- "${found[@]}"; }
alike=0 refused=0 different=0
for archive in "$@"; do
    if ! wrapgen rewrite --scope=all "$archive" -o "$work/wrapped.a" 2>"$work/log"; then
        cat "$work/log"
        refused=$((refused + 1))
        continue
    fi
    symbols "$archive" >"$work/before"
    symbols "$work/wrapped.a" >"$work/after"
    if diff "$work/before" "$work/after" >"$work/log" &&
        { links_statically "$work/wrapped.a" || ! links_statically "$archive"; }; then
        alike=$((alike + 1))
    else
        echo "DIFFERENT: $archive"
        head "$work/log"
        different=$((different + 1))
    fi
done
echo "$alike alike, $refused refused, $different different"
[ $different = 0 ]
