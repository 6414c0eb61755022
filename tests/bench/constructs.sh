#!/usr/bin/env bash
# What is added to regions and to OpenMP's constructs.
source "$BENCH/common.sh"

# construct LABEL FUNCTION CALLS COMPILER OPTION
construct() {
    local link=("$4" -fopenmp calls.o constructs.o -pthread "-Wl,--defsym=tiny=$2")
    "$4" -O2 -fPIC -fopenmp -I"$here/../../runtime/public" -c "$here/constructs.c"
    "${link[@]}" -o construct_plain
    wrapcc "$5" "${link[@]}" -o construct_wrapped
    baseline=./construct_plain per_call "$1" "" 1 "$3" ./construct_wrapped
}

heading "Added by wrap.h"
construct "wrap_begin and wrap_end" region 25000 gcc --wrap-source
construct "wrap_name" naming 2500 gcc --wrap-source
construct "wrap_context, wrap_adopt and wrap_release" adoption 25000 gcc --wrap-source

for compiler in gcc clang; do
    $compiler -fopenmp -shared -x c /dev/null -o empty.so 2>/dev/null || continue
    heading "Added to OpenMP by $compiler, on 2 threads"
    construct "a parallel region" parallel 1000 $compiler --wrap=openmp
    construct "a barrier" barrier 2500 $compiler --wrap=openmp
    construct "a critical section, alone" critical 10000 $compiler --wrap=openmp
    construct "a task that runs at once" task 10000 $compiler --wrap=openmp
done
