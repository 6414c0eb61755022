#!/usr/bin/env bash
# What is added to each call, by wrapcc and by its peers.
source "$BENCH/common.sh"

# peer LABEL OURS COMMAND...
peer() {
    per_call "$1" "" 1 10000 "${@:3}"
    row "    beside ours" "" "$(calculate %.1f "$added / $2") x" "3 x or more"
}

mkdir shared
cc -O2 -shared -fPIC "$here/tiny.c" -o shared/libtiny.so
cc calls.o -Lshared -ltiny -Wl,-rpath,"$PWD/shared" -pthread -o plain_shared
wrapcc --wrap=tiny calls.o -Lshared -ltiny -Wl,-rpath,"$PWD/shared" -pthread -o wrapped_shared
wrapgen rewrite libtiny.a -o libsite.a
cc calls.o libsite.a -pthread -o rewritten
wrapcc --wrap-source -O2 calls.o "$here/tiny.c" -pthread -o own
echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE tiny' >filter

heading "Added to each call"
per_call "profile, $(nproc) threads" "1.15 F" "$(nproc)" 50000 ./wrapped
per_call "profile, 1 thread" "1.15 F" 1 50000 ./wrapped
profile=$added
per_call "profile, a rewritten archive" "1.15 F" 1 50000 ./rewritten
per_call "profile, --wrap-source" "" 1 50000 ./own
per_call "profile, monotonic clock" "" 1 50000 env WRAP_CLOCK=monotonic ./wrapped
per_call "profile, a software counter" "" 1 1000 env WRAP_COUNTERS=page-faults ./wrapped
per_call "profile, split by an argument" "" 1 50000 env WRAP_ARGS=tiny:1c ./wrapped
per_call "profile, another function's arguments" "1.15 F" 1 50000 env WRAP_ARGS=other:1 ./wrapped
per_call "profile, through a bad pointer" "" 1 1000 env "WRAP_ARGS=tiny:*1" ./wrapped
per_call "left out by WRAP_FILTER" "" 1 50000 env WRAP_FILTER=filter ./wrapped
per_call "trace" "1.5 F" 1 50000 env WRAP_MODE=trace WRAP_OUT=traced ./wrapped
row "    on disk" "$(calculate %.1f "$(cat traced/* | wc -c) / (5e6 * $LAUNCHES)") bytes" "" "8 bytes"
rm -r traced
per_call "light" "0.25 F" 1 50000 env WRAP_MODE=light ./wrapped
per_call "count" "0.10 F" 1 50000 env WRAP_MODE=count ./wrapped
per_call "standby" "0.05 F" 1 50000 env WRAP_MODE=standby ./wrapped
per_call "off" "0.05 F" 1 50000 env WRAP_MODE=off ./wrapped

heading "The same for a shared library"
baseline=./plain_shared
per_call "profile" "1.2 F" 1 50000 ./wrapped_shared
per_call "profile, wraprun" "1.2 F" 1 50000 wraprun --wrap=tiny ./plain_shared
per_call "trace" "1.5 F" 1 50000 env WRAP_MODE=trace WRAP_OUT=traced ./wrapped_shared
trace=$added
per_call "light" "" 1 50000 env WRAP_MODE=light ./wrapped_shared
per_call "standby" "0.05 F" 1 50000 env WRAP_MODE=standby ./wrapped_shared
rm -r traced

heading "Peers"
! has uftrace || peer "uftrace record, beside trace" "$trace" uftrace record --force ./plain_shared
baseline=./plain

# timed_by COMPILER... <SOURCE: links ./peer with a wrapper such as the tools generate.
timed_by() {
    cat >peer.c
    "$@" -O2 -c peer.c
    "$@" calls.o peer.o libtiny.a -pthread -Wl,--wrap=tiny -o peer
}

if has scorep; then
    timed_by scorep --user --nocompiler --thread=pthread gcc <<'END'
#include <scorep/SCOREP_User.h>
long __real_tiny(long);
long __wrap_tiny(long x)
{
    SCOREP_USER_REGION_DEFINE(region)
    SCOREP_USER_REGION_BEGIN(region, "tiny", SCOREP_USER_REGION_TYPE_FUNCTION)
    x = __real_tiny(x);
    SCOREP_USER_REGION_END(region)
    return x;
}
END
    peer "Score-P, profile" "$profile" ./peer
fi
if has tau_cc.sh && [ -n "${TAU_MAKEFILE:-}" ]; then
    timed_by tau_cc.sh -optQuiet -optLinkOnly -DPROFILING_ON >/dev/null <<'END'
#include <TAU.h>
long __real_tiny(long);
__attribute__((constructor)) static void start(void) { TAU_PROFILE_SET_NODE(0); Tau_create_top_level_timer_if_necessary(); }
long __wrap_tiny(long x)
{
    TAU_PROFILE_TIMER(timer, "tiny", "", TAU_USER);
    TAU_PROFILE_START(timer);
    x = __real_tiny(x);
    TAU_PROFILE_STOP(timer);
    return x;
}
END
    peer "TAU, profile" "$profile" env TAU_THROTTLE=0 ./peer
fi
cc -O2 calls.o "$here/ld_wrap.c" libtiny.a -pthread -Wl,--wrap=tiny -o by_hand
per_call "by hand: ld --wrap and clock_gettime" "" 1 50000 ./by_hand
cc -O2 -I"$here/../.." -I"$here/../../runtime/arch/$(uname -m)" calls.o "$here/additions.c" -pthread -o additions
per_call "two clock reads, and additions only" "" 1 50000 ./additions

# shape LABEL TARGET SITES FUNCTIONS NESTED: there tiny() is not wrapped, and makes SITES calls.
shape() {
    awk -v sites="$3" -v functions="$4" -v nested="$5" 'BEGIN {
        for (i = 0; i <= functions; i++) print "long f" i "(long);" >"shape.h"
        for (i = 0; i < functions; i++) {
            file = "half" i % 2 ".c" # calls within one member are never measured
            print "long f" i "(long x) { return " (nested && i + 1 < functions ? "f" i + 1 "(x)" : "x") " + 1; }" >file
        }
        print "long tiny(long x) {" >"sites.c"
        for (i = 0; i < sites; i++) print "x = f" (i * 7919) % functions "(x);" >"sites.c"
        print "return x; }" >"sites.c"
    }'
    touch half1.c
    cc -O1 -fno-inline -include shape.h -c half0.c half1.c sites.c
    rm -f libshape.a half[01].c && ar rcs libshape.a half0.o half1.o
    cc calls.o sites.o libshape.a -pthread -o shape_plain
    wrapcc --wrap=shape --wrap-scope=all calls.o sites.o libshape.a -pthread -o shape_wrapped
    baseline=./shape_plain per_call "$1" "$2" 1 50000 ./shape_wrapped
}

heading "Added to each call, in other shapes"
shape "500 functions from 500 sites" "1.5 F" 500 500 0
shape "5,000 from 5,000" "" 5000 5000 0
shape "1 function from 500 sites" "1.5 F" 500 1 0
shape "1 from 5,000" "" 5000 1 0
shape "nested 20 deep" "1.5 F" 1 20 1
shape "nested 200 deep" "1.5 F" 1 200 1

if has mpicc; then
    heading "Added to an MPI call"
    mpicc -O2 "$here/pingpong.c" -o pingpong_plain
    wrapcc --wrap=mpi mpicc -O2 "$here/pingpong.c" -o pingpong_wrapped
    # shellcheck disable=SC2034 # used by name
    without=(mpirun -n 2 ./pingpong_plain) with=(mpirun -n 2 ./pingpong_wrapped)
    LAUNCHES=25 # the plain time varies threefold with where the host puts the two cores
    read -r plain_blocking plain_waiting blocking waiting < <(best_in_turn without with)
    row "  Send and Recv" "$(calculate %.1f "$blocking - $plain_blocking") ns" "" "60 ns"
    row "  Irecv, Isend and Wait" "$(calculate %.1f "$waiting - $plain_waiting") ns" "" "60 ns"
fi
