#!/usr/bin/env bash
# The instructions that are added to a call. qemu counts them, so they are the same on every machine.
source "$BENCH/common.sh"

# executed PROGRAM CALLS
executed() {
    QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 "qemu-$target" -L "/usr/$target-linux-gnu" -d exec,nochain "$@" 2>&1 |
        grep -c '^Trace'
}

# for_each_call PROGRAM: the difference between two runs leaves out start-up and the first call.
for_each_call() {
    calculate %.0f "($(executed "$1" 3000) - $(executed "$1" 1000)) / 2000"
}

cat >repeat.c <<'END'
long tiny(long), atol(const char *);
int main(int count, char **words) { for (long i = 0, calls = atol(words[1]); i < calls;) i = tiny(i); }
END
for target in x86_64 aarch64; do
    compiler=$target-linux-gnu-gcc
    if ! has "$compiler" || ! has "qemu-$target"; then
        continue
    fi
    heading "Instructions added to each call on $target"
    "$compiler" -O2 -c "$here/tiny.c" -o counted.o
    rm -f libcounted.a && ar rcs libcounted.a counted.o
    "$compiler" -O2 repeat.c libcounted.a -o repeat_plain
    wrapcc --wrap=counted "$compiler" -O2 repeat.c libcounted.a -o repeat_wrapped
    plain=$(for_each_call ./repeat_plain)
    for mode in profile count standby; do # the other two go by the time, which qemu stretches
        row "  $mode" "$(($(WRAP_MODE=$mode for_each_call ./repeat_wrapped) - plain))" "" ""
    done
done
