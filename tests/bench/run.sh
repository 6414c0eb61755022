#!/usr/bin/env bash
# run.sh [PART...]: the benchmark behind `make bench`. It prints figures beside their targets and
# judges nothing. docs/speed.md describes the method.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export WRAP_CACHE=$work/cache WRAP_OUT=$work/run BENCH=$here
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

cc -O2 "$here/stopwatch.c" -lm -o stopwatch
cc -O2 -I"$here/../.." -I"$here/../../runtime/arch/$(uname -m)" -c "$here"/{tiny,calls}.c
ar rcs libtiny.a tiny.o
cc calls.o libtiny.a -pthread -o plain
wrapcc --wrap=tiny calls.o libtiny.a -pthread -o wrapped
read -r _ floor < <(./plain 1 50000)
echo "$(sed -n 's/^model name\s*: //p' /proc/cpuinfo | head -1), $(nproc) cores; F = $floor ns"

[ $# -gt 0 ] || set -- calls instructions constructs commands programs runs live
for part in "$@"; do
    bash "$here/$part.sh"
done
