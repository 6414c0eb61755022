#!/usr/bin/env bash
# The benchmark behind `make bench`. It prints figures beside their targets and judges nothing.
# docs/speed.md describes the method.
# shellcheck disable=SC2016 # a variable for the shell that is started
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export WRAP_CACHE=$work/cache WRAP_OUT=$work/run

calculate() { awk "BEGIN { printf \"$1\", $2 }"; }
row() { printf '%-44s %12s %12s   %s\n' "$@"; }

# best_of RUNS COMMAND...: the least of each of the two numbers that it prints.
best_of() {
    for _ in $(seq "$1"); do "${@:2}" </dev/null; done |
        awk 'NR == 1 || $1 < a { a = $1 } NR == 1 || $2 < b { b = $2 } END { print a, b }'
}

# per_call LABEL TARGET THREADS CALLS COMMAND...
per_call() {
    local label=$1 target=$2 threads=$3 calls=$4 plain wrapped floor
    shift 4
    read -r plain floor < <("${baseline:-./plain}" "$threads" 1000000)
    read -r wrapped _ < <("$@" "$threads" "$calls")
    added=$(calculate %.2f "$wrapped - $plain")
    row "$label" "$added ns" "$(calculate %.2f "$added / $floor") F" "$target"
}

# more_time LABEL TARGET RUNS PLAIN... -- WRAPPED...
more_time() {
    local label=$1 target=$2 runs=$3 plain=()
    shift 3
    while [ "$1" != -- ]; do plain+=("$1") && shift; done
    shift
    read -r plain_ms plain_kib < <(./stopwatch "$runs" "${plain[@]}")
    read -r wrapped_ms wrapped_kib < <(./stopwatch "$runs" "$@")
    row "$label" "$(calculate %+.2f "$wrapped_ms - $plain_ms") ms" \
        "$(calculate %.2f "$wrapped_ms / $plain_ms") x" "$target"
}

cc -O2 "$here/stopwatch.c" -o stopwatch
cc -O2 -c "$here/tiny.c" "$here/calls.c" "$here/ld_wrap.c" "$here/once.c"
ar rcs libtiny.a tiny.o
cc calls.o libtiny.a -pthread -o plain
wrapcc --wrap=tiny calls.o libtiny.a -pthread -o wrapped
cc calls.o ld_wrap.o libtiny.a -pthread -Wl,--wrap=tiny -o by_hand
mkdir shared
cc -O2 -shared -fPIC "$here/tiny.c" -o shared/libtiny.so
cc calls.o -Lshared -ltiny -Wl,-rpath,"$work/shared" -pthread -o plain_shared
wrapcc --wrap=tiny calls.o -Lshared -ltiny -Wl,-rpath,"$work/shared" -pthread -o wrapped_shared

read -r _ floor < <(./plain 1 1000000)
echo "$(sed -n 's/^model name\s*: //p' /proc/cpuinfo | head -1), $(nproc) cores; F = $floor ns"
echo
row "Added to each call" "" "" target
per_call "  profile, 2 threads" "1.15 F" 2 1000000 ./wrapped
per_call "  profile, 1 thread" "1.15 F" 1 1000000 ./wrapped
ours=$added
per_call "  profile, monotonic clock" "" 1 1000000 env WRAP_CLOCK=monotonic ./wrapped
per_call "  trace" "1.5 F" 1 1000000 env WRAP_MODE=trace WRAP_OUT=traced ./wrapped
row "    on disk" "$(calculate %.1f "$(cat traced/* | wc -c) / 15e6") bytes" "" "8 bytes"
echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE tiny' >filter
per_call "  left out by WRAP_FILTER" "" 1 1000000 env WRAP_FILTER=filter ./wrapped
per_call "  profile, split by an argument" "" 1 1000000 env WRAP_ARGS=tiny:1c ./wrapped
per_call "  profile, another function's arguments" "1.15 F" 1 1000000 env WRAP_ARGS=other:1 ./wrapped
per_call "  profile, through a bad pointer" "" 1 20000 env "WRAP_ARGS=tiny:*1" ./wrapped
per_call "  light" "0.25 F" 1 1000000 env WRAP_MODE=light ./wrapped
per_call "  count" "0.10 F" 1 1000000 env WRAP_MODE=count ./wrapped
per_call "  standby" "0.05 F" 1 1000000 env WRAP_MODE=standby ./wrapped
baseline=./plain_shared per_call "  standby, shared library" "0.05 F" 1 1000000 env WRAP_MODE=standby ./wrapped_shared
per_call "  off" "0.05 F" 1 1000000 env WRAP_MODE=off ./wrapped
baseline=./plain_shared per_call "  profile, shared library" "1.2 F" 1 1000000 ./wrapped_shared
baseline=./plain_shared per_call "  profile, wraprun" "1.2 F" 1 1000000 wraprun --wrap=tiny ./plain_shared
per_call "  profile, a software counter" "" 1 20000 env WRAP_COUNTERS=page-faults ./wrapped
per_call "  ld --wrap and clock_gettime" "" 1 1000000 ./by_hand
row "    beside profile" "" "$(calculate %.1f "$added / $ours") x" ""
if command -v uftrace >/dev/null; then
    baseline=./plain_shared per_call "  uftrace record" "" 1 200000 uftrace record --force ./plain_shared
    row "    beside profile" "" "$(calculate %.1f "$added / $ours") x" "3 x or more"
fi

echo
row "Added to a command" "" "" ""
cc once.o libtiny.a -o once_plain
wrapcc --wrap=tiny once.o libtiny.a -o once_wrapped
more_time "  start-up and exit" "1 ms" 301 env -u WRAP_OUT ./once_plain -- env -u WRAP_OUT ./once_wrapped
read -r _ plain_kib < <(./stopwatch 51 ./once_plain)
read -r _ wrapped_kib < <(./stopwatch 51 ./once_wrapped)
row "    memory" "+$((wrapped_kib - plain_kib)) KiB" "" "1024 KiB"

if pkg-config --exists petsc; then
    read -ra petsc <<<"$(pkg-config --cflags --libs petsc) -lm"
    mpicc -c "$here/../../examples/petsc/bratu.c" "${petsc[@]}"
    more_time "  linking PETSc, cold cache" "1000 ms" 5 mpicc bratu.o "${petsc[@]}" -- \
        sh -c 'rm -rf "$WRAP_CACHE" && exec "$@"' - wrapcc --wrap=petsc mpicc bratu.o "${petsc[@]}"
    mpicc -c "$here/start.c" "${petsc[@]}"
    mpicc start.o "${petsc[@]}" -o start_plain
    wrapcc --wrap=petsc mpicc start.o "${petsc[@]}" -o start_wrapped
    more_time "  start-up and exit with PETSc" "10 ms" 51 ./start_plain -- ./start_wrapped
fi

example=$here/../../examples/fftw/heat.c
cc -O2 -c "$example"
more_time "  compiling only" "2 ms" 101 cc -c "$here/tiny.c" -- wrapcc --wrap=fftw3 -c "$here/tiny.c"
link=(heat.o -l:libfftw3.a -lm)
for compiler in gcc clang; do
    command -v $compiler >/dev/null || continue
    more_time "  linking FFTW, warm cache, $compiler" "20 ms" 31 $compiler "${link[@]}" -- \
        wrapcc --wrap=fftw3 $compiler "${link[@]}"
done
for name in fftw3 gmp lapack crypto; do
    archive=$(cc -print-file-name=lib$name.a)
    [ -f "$archive" ] || continue
    wrapgen scan --scope=all --format=csv "$archive" |
        awk -F, 'NR > 1 && !seen[$1]++ { print $1, $1 ".real" }' >names
    more_time "  rewriting lib$name.a, beside objcopy" "2 x" 5 \
        objcopy --redefine-syms=names "$archive" renamed.a -- \
        wrapgen rewrite --scope=all "$archive" -o rewritten.a
done

echo
row "Parallel programs" "" "" ""
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
if command -v mpicc >/dev/null; then
    mpicc -O2 "$here/pingpong.c" -o pingpong_plain
    wrapcc --wrap=mpi mpicc -O2 "$here/pingpong.c" -o pingpong_wrapped
    read -r plain_blocking plain_waiting < <(best_of 5 mpirun -n 2 ./pingpong_plain)
    read -r blocking waiting < <(best_of 5 mpirun -n 2 ./pingpong_wrapped)
    row "  added to an MPI call, Send and Recv" "$(calculate %.1f "$blocking - $plain_blocking") ns" "" "60 ns"
    row "    Irecv, Isend and Wait" "$(calculate %.1f "$waiting - $plain_waiting") ns" "" "60 ns"
fi

echo
row "Large runs" "" "" ""
read -r milliseconds kib < <(./stopwatch 3 sh -c 'rm -rf otf2 && exec wrapprof export traced --format=otf2 -o otf2')
row "  OTF2, events a second" "$(calculate %.1f "30e3 / $milliseconds") M" "$((kib / 1024)) MiB" "5 M"
rm -rf otf2 traced

# many_paths FUNCTIONS: leaves in ./one a run that calls each function from 4 lines.
many_paths() {
    seq "$1" | sed 's/.*/void f&(void) {}/' >many.c
    {
        seq "$1" | sed 's/.*/void f&(void);/'
        echo 'int main(void) {'
        for _ in 1 2 3 4; do seq "$1" | sed 's/.*/f&();/'; done
        echo '}'
    } >sites.c
    cc -c many.c && ar rcs libmany.a many.o
    wrapcc --wrap=many -g sites.c libmany.a -o sites
    rm -rf one && WRAP_OUT=one ./sites
}

if command -v chromium >/dev/null; then
    many_paths 2500
    wrapprof html one -o page.html
    echo '<script>document.body.offsetHeight; document.title = "ready " + performance.now()</script>' >>page.html
    opened=$(chromium --headless --no-sandbox --disable-background-networking --dump-dom page.html 2>/dev/null |
        sed -n 's/.*<title>ready \([0-9]*\).*/\1/p')
    row "  opening a page of 10,000 paths" "$opened ms" "" "1000 ms"
fi

many_paths 250
cc -O2 -I"$here/../.." "$here/clone_ranks.c" -o clone_ranks
for ranks in 1000 10000; do
    mkdir "ranks$ranks"
    ./clone_ranks one/*.wrap "ranks$ranks" $ranks
    for view in report tree; do
        read -r milliseconds kib < <(./stopwatch 3 wrapprof $view "ranks$ranks")
        row "  $view of $ranks ranks" "$(calculate %.2f "$milliseconds / 1000") s" "$((kib / 1024)) MiB" "3 s, 200 MiB"
    done
done
