#!/usr/bin/env bash
# run.sh FOLDER SECONDS: seeds a corpus with one real input for each reader, and fuzzes.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
cd "$1"
mkdir -p corpus
seed() { cat <(printf '%b' "\\x0$1") - >"corpus/seed$1"; }

seed 0 <<<'SCOREP_FILE_NAMES_BEGIN EXCLUDE * SCOREP_FILE_NAMES_END # comment
SCOREP_REGION_NAMES_BEGIN EXCLUDE a\ b* INCLUDE MANGLED _Z* DEMANGLED f?? SCOREP_REGION_NAMES_END'
cc -O2 -c "$root/examples/fftw/heat.c"
WRAP_CACHE=cache wrapcc --wrap=fftw3 heat.o -l:libfftw3.a -lm -o heat
rm -rf run
WRAP_ARGS=auto WRAP_OUT=run ./heat
head -c 8192 run/*.wrap | seed 1
seed 2 <heat.o
seed 3 <<<'-L a -lb --push-state -Bstatic --library=:c.a --pop-state -T d -z muldefs -m elf_x86_64
/* e */ SEARCH_DIR("=/f") GROUP(g.a AS_NEEDED(-lh))'
seed 4 <"$root/mk/recipes/fftw3.recipe"
seed 6 <<<$'f:n,x=*2d,*p auto\nf n=1i *p=*2d'
cc -shared -fPIC -s -Wl,--build-id,-z,noseparate-code -x c - -o opener.so \
    <<<'void *dlopen(const char *, int); int has(const char *name) { return !!dlopen(name, 2); }'
seed 7 <opener.so
G_SLICE=always-malloc ./parsers -max_total_time="$2" -close_fd_mask=1 -timeout=10 -print_final_stats=1 corpus
