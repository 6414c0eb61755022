#!/usr/bin/env bats
# Where the profile goes, and that neither it nor the program is lost when things go wrong.
load helper

ending_program() {
    demo_library
    program <<'END'
#include "demo.h"
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
static long end(long how)
{
    if (how == 0) raise(SIGKILL);
    if (how == 1) *(volatile int *)0 = 1;
    if (how == 2) _exit(4);
    if (how == 3) execlp("true", "true", NULL);
    write(1, "ready\n", 6);
    return pause();
}
static long outer(long how) { return apply(end, how) + 1; }
int main(int count, char **words) { for (int i = 0; i < 1000; i++) two(); apply(outer, atol(words[1])); }
END
}

@test "after SIGKILL, a crash, _exit or exec every call is there, and the open ones are shown" {
    ending_program
    ulimit -c 0
    local statuses=(137 139 4 0)
    for how in 0 1 2 3; do
        for mode in light profile; do
            WRAP_MODE=$mode STATUS=${statuses[how]} same $how
            counted two=1000 apply=2
            holds '.complete == false and .open_calls[0].path == ["apply", "apply"]'
        done
    done
    contains "$(wrapprof run)" "Incomplete  the process is still running, or ended without its exit handlers"
    contains "$(wrapprof run)" $'Calls still open\n  apply → apply'
}

@test "a running program can be read, and holds no descriptor, handler or thread of ours" {
    ending_program
    state() {
        mkfifo ready
        WRAP_OUT=run "$1" 4 >ready 3>&- &
        read -r <ready
        ls "/proc/$!/fd"
        grep -E '^(Sig(Blk|Ign|Cgt)|Threads)' "/proc/$!/status"
        [ "$1" = ./plain ] || counted two=1000 apply=2
        kill $!
        rm ready
    }
    state ./plain >plain.state
    state ./wrapped >wrapped.state
    diff plain.state wrapped.state
}

@test "the run lands in the starting folder, named for the program and the job, and overwrites nothing" {
    demo_library
    program <<<'int one(void), chdir(const char *); int main(void) { chdir("/"); return one() - 1; }'
    ./wrapped
    ./wrapped
    SLURM_JOB_ID=4711 ./wrapped
    equal "$(find . -name '*.wrap' -path './wrap-wrapped-*' | wc -l)" 3
    contains "$(wrapprof)" wrap-wrapped-4711-
    equal "$(wrapprof --format=json | jq -r .job)" 4711

    WRAP_OUT="deep/ü run/" ./wrapped
    WRAP_OUT="deep/ü run" ./wrapped
    mv "deep/ü run" run
    counted one=2
    contains "$(wrapprof run)" "This folder holds 2 launches"
}

@test "nothing is written in off mode, or by a process that makes no call" {
    demo_library
    program <<<'int one(void); int main(int count, char **words) { return count > 1 ? one() - 1 : 0; }'
    same
    [ ! -e run ]
    WRAP_MODE=off same call
    [ ! -e run ]
    WRAP_MODE='' same call
    counted one=1
}

@test "the closing line goes only to a terminal" {
    demo_program
    both gcc main.c libdemo.a
    contains "$(WRAP_OUT=run script -qec ./wrapped /dev/null)" "wrap: profile written to run; read it with wrapprof"
    equal "$(./wrapped 2>&1)" 5
}

# runs_on MESSAGE [VARIABLE=VALUE...]: the program prints that one line, and its own output.
runs_on() {
    local message=$1
    shift
    run env WRAP_OUT=run "$@" ./wrapped
    equal "$status $output" "0 wrap: $message"$'\n5'
}

@test "a wrong value of a variable gets one line that names it" {
    demo_program
    both gcc main.c libdemo.a
    runs_on "WRAP_MODE=fast: no such mode; use profile, light, count, trace, standby or off" WRAP_MODE=fast
    counted one=1 two=2
    runs_on "WRAP_CLOCK=sun: no such clock; use auto or monotonic" WRAP_CLOCK=sun
    runs_on "WRAP_FILTER=none: no such file or folder; every function is measured" WRAP_FILTER=none
}

advice="the program runs on, and WRAP_OUT can name another folder"

@test "an unwritable folder, a size limit or a planted link costs one line" {
    demo_program
    both gcc main.c libdemo.a
    runs_on "cannot record in /proc/run: no such file or folder; $advice" WRAP_OUT=/proc/run
    runs_on "cannot record in main.c: not a folder; $advice" WRAP_OUT=main.c
    runs_on "cannot record in run: file size limit reached; $advice" prlimit --fsize=4096
    mkdir victim
    ln -s victim link
    runs_on "cannot record in link: it is a symbolic link; $advice" WRAP_OUT=link/
    rmdir victim
}

@test "that line raises no signal, and goes into no file of the program's" {
    demo_library
    program <<'END'
#include "demo.h"
#include <fcntl.h>
#include <unistd.h>
int main(int count, char **words)
{
    int ends[2];
    if (count > 1) {
        close(2);
        open("data", O_WRONLY | O_CREAT, 0600);
    }
    return one() - 1;
}
END
    WRAP_OUT=/proc/run ./wrapped reuse
    [ -e data ] && [ ! -s data ]
    WRAP_OUT=run prlimit --fsize=0 ./wrapped 2>log
    mkfifo pipe
    exec 7<>pipe
    exec 8>pipe 7<&-
    WRAP_OUT=/proc/run env --default-signal ./wrapped 2>&8
}

# A program that makes 3,000 call paths, after running the given statement.
growing_program() {
    demo_library
    cat >main.c <<END
#include "demo.h"
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>
#define TEN(x) x x x x x x x x x x
int main(void) { two(); $1; TEN(TEN(TEN(one(); one(); one();))) two(); return write(1, "5", 1) < 0; }
END
    both gcc main.c libdemo.a
}

@test "a program that closes every descriptor loses nothing" {
    growing_program 'for (int i = 0; i < 1000; i++) if (i != 1) close(i)'
    same
    counted one=3000 two=2
}

@test "when the file cannot grow, what is in it stays, and the report says what is missing" {
    growing_program 'setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, 3})'
    runs_on "cannot record new call paths in run: too many open files; $advice"
    holds '.complete == false and f("one").calls > 500'
    contains "$(wrapprof run)" "calls by later paths are missing"
}

@test "a link planted in the place of the file is not followed" {
    growing_program 'system("cd run; for f in *.wrap; do ln -sf ../victim $f; done")'
    echo precious >victim
    runs_on "cannot record new call paths in run: it is a symbolic link; $advice"
    equal "$(cat victim)" precious
}

@test "a full disk costs one line, at the start or later" {
    unshare --mount --map-root-user true || missing "a mount namespace"
    growing_program ''
    mkdir disk
    on_disk_of() {
        run unshare --mount --map-root-user sh -c "mount -t tmpfs -o size=$1 none disk && WRAP_OUT=disk/run ./wrapped"
    }
    on_disk_of 16k
    equal "$status $output" "0 wrap: cannot record in disk/run: no space left on device; $advice"$'\n5'
    on_disk_of 100k
    equal "$status $output" "0 wrap: cannot record new call paths in disk/run: no space left on device; $advice"$'\n5'
}

@test "with no address space to spare the program runs on" {
    growing_program ''
    sed -i 's/two(); ;/setrlimit(RLIMIT_AS, \&(struct rlimit){1, 1});/' main.c
    both gcc main.c libdemo.a
    runs_on "cannot record every call: out of memory; the program runs on"
}

@test "a set-gid or set-uid program ignores the variables and records nothing" {
    demo_library
    program <<'END'
#include <stdio.h>
#include <sys/auxv.h>
int one(void);
int main(void) { printf("%lu\n", getauxval(AT_SECURE) * one()); }
END
    [ "$(id -u)" = 0 ] || skip "only root can give a program away"
    chgrp 65534 wrapped
    chmod g+s wrapped
    equal "$(WRAP_MODE=wrong WRAP_OUT=run ./wrapped 2>&1)" 1
    equal "$(find . -name '*.wrap')" ""
}

@test "a profile can be decoded from the description that it carries" {
    demo_program
    both gcc main.c libdemo.a
    same
    file=$(echo run/*.wrap)
    # offset_of LINE FIELD: where the field is, in bytes.
    offset_of() {
        tr '\0' '\n' <"$file" | grep -a "layout=$1 " | tr ' ' '\n' |
            awk -F':u?' -v field="$2" '$1 == field { print sum } NF == 2 { sum += $1 == "magic" ? 8 : $2 / 8 }'
    }
    number_at() { od -An -tu"$2" -j"$1" -N"$2" "$file" | tr -d ' '; }
    local place calls=0
    place=$(number_at "$(offset_of header first_record)" 4)
    while [ "$place" -lt "$(number_at "$(offset_of header used)" 4)" ]; do
        if [ "$(number_at $((place + $(offset_of record type))) 2)" = 7 ]; then
            calls=$((calls + $(number_at $((place + 8 + $(offset_of "7 node" calls))) 8)))
        fi
        place=$((place + $(number_at "$place" 4)))
    done
    equal $calls 3
}
