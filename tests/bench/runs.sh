#!/usr/bin/env bash
# What wrapprof takes.
# shellcheck disable=SC2016 # variables for the shell that is started
source "$BENCH/common.sh"

# each_command RUN TARGET
each_command() {
    for command in report "report --format=json" tree source filter coverage "coverage --format="{csv,json} top "diff $1" "html -o page.html" \
        "merge -o merged" "export --format="{cube,callgrind,folded}" -o exported"; do
        # shellcheck disable=SC2086 # several words
        takes "  ${command%% -o*}" "$2" 5 sh -c 'rm -f merged && exec "$@"' - wrapprof $command "$1"
    done
}

if pkg-config --exists petsc; then
    read -ra flags <<<"$(pkg-config --cflags --libs petsc) -lm"
    wrapcc --wrap=petsc,blas,mpi mpicc -O2 -g "$examples/petsc/bratu.c" "${flags[@]}" -o bratu
    WRAP_OUT=ordinary ./bratu -ksp_type cg -pc_type jacobi -snes_rtol 1e-6 >/dev/null
    heading "wrapprof on an ordinary run: PETSc, BLAS and MPI"
    each_command ordinary "50 ms"
fi

heading "wrapprof on 10,000 call paths"
many_paths 2500
each_command one ""
if has chromium; then
    echo '<script>document.body.offsetHeight; document.title = "ready " + performance.now()</script>' >>page.html
    opened=$(for _ in 1 2 3 4 5; do
        chromium --headless --no-sandbox --disable-background-networking --dump-dom page.html 2>/dev/null
    done | sed -n 's/.*<title>ready \([0-9]*\).*/\1/p' | sort -n | sed -n 3p)
    row "  opening the page" "$opened ms" "" "1000 ms"
fi

heading "wrapprof on large runs"
WRAP_MODE=trace WRAP_OUT=long ./wrapped 1 30000 >/dev/null
for format in otf2 chrome paraver; do
    read -r milliseconds kib < <(./stopwatch 3 sh -c 'rm -rf trace.* && exec "$@"' - wrapprof export long --format=$format -o trace.out)
    row "  $format, events a second" "$(calculate %.1f "6e3 / $milliseconds") M" "$((kib / 1024)) MiB" "$([ $format != otf2 ] || echo 5 M)"
done
many_paths 250
cc -O2 -I"$here/../.." "$here/clone_ranks.c" -o clone_ranks
for ranks in 1000 10000; do
    mkdir "ranks$ranks"
    ./clone_ranks one/*.wrap "ranks$ranks" $ranks
    for view in report tree; do
        takes "  $view of $ranks ranks" "3000 ms, 200 MiB" 3 wrapprof $view "ranks$ranks"
    done
done
