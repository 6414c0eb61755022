#!/usr/bin/env bats
# WRAP_COUNTERS, with software events, which every machine has.
load helper

# touch_pages(n) takes n page faults. outer takes 300 of its own, and 200 more in a callback.
faulting_library() {
    member touch.c <<'END'
#include <sys/mman.h>
void touch_pages(int count)
{
    char *pages = mmap(0, count * 4096, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * 4096, MADV_NOHUGEPAGE);
    for (int i = 0; i < count; i++)
        pages[i * 4096] = 1;
    munmap(pages, count * 4096);
}
void outer(void (*hook)(int)) { touch_pages(300); hook(200); touch_pages(0); }
END
    echo 'void touch_pages(int), outer(void (*)(int));' >demo.h
}

about='def about($n): . >= $n and . < $n + 20;'

@test "each thread's counts go to its calls, inclusive and exclusive, and into formulas" {
    faulting_library
    program <<'END'
#include "demo.h"
#include <pthread.h>
static void *work(void *unused) { outer(touch_pages); return unused; }
int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    work(NULL);
    return pthread_join(thread, NULL);
}
END
    WRAP_COUNTERS="page-faults, task-clock,minor-faults:u,page-faults" same
    holds "$about"'(f("outer") | (.counters["page-faults"] | about(1000)) and (.exclusive_counters["minor-faults:u"] | about(600)))
        and (f("touch_pages").counters | (.["page-faults"] | about(400)) and .["task-clock"] > 0 and length == 3)'
    formula='half = (page-faults-calls*-2 - 4)/2e0'
    equal "$(wrapprof --format=json --derive="$formula" --derive=none=1/0 run | jq -c '.functions[] | select(.name == "outer") | [.derived.half * 2 - .counters["page-faults"], .derived.none]')" "[0,null]"
    [[ $(wrapprof --derive 'rate=page-faults/seconds' run) =~ Counters.*page-faults.*rate.*outer\ +self\ +6[01][0-9]\ .*total\ +1,0[01] ]]
    contains "$(wrapprof tree --format=csv run | head -1)" exclusive_counters.page-faults
    refuses 2 "wrapprof: --derive=x=cycles/2: cannot read 'cycles/2'; use + - * / ( ), numbers, and calls, seconds, time, bytes_sent, bytes_received, page-faults, task-clock, minor-faults:u" wrapprof --derive=x=cycles/2 run
}

@test "instructions per cycle appears by itself" {
    demo_program
    both gcc main.c libdemo.a
    WRAP_COUNTERS=minor-faults,faults same
    LC_ALL=C sed -i 's/counter=minor-faults/counter=instructions/; s/counter=faults/counter=cycles/' run/*.wrap
    holds 'f("one").derived | has("IPC")'
}

@test "a counter that cannot be had costs one line, and the rest is unharmed" {
    demo_program
    both gcc main.c libdemo.a
    WRAP_OUT=run WRAP_COUNTERS=cycels,page-faults,node-prefetch-misses run ./wrapped
    equal "${#lines[@]} ${lines[0]}" "3 wrap: WRAP_COUNTERS: cycels is left out: no such counter; use perf's names, such as cycles or page-faults"
    contains "${lines[1]}" "node-prefetch-misses is left out: "
    counted one=1 two=2
    holds '(f("one").counters | keys) == ["page-faults"] and (.notes | length) == 2'
    for name in PAPI_TOT_INS PAPI_L1_DCM L1-dcache-load-misses LLC-loads r00c0 cycles:u; do
        lacks "$(WRAP_COUNTERS=$name ./wrapped 2>&1)" "no such counter"
    done
    contains "$(WRAP_MODE=light WRAP_COUNTERS=cs ./wrapped 2>&1)" "counters need WRAP_MODE=profile"
}

@test "descriptors stay out of the way: of closing, of reuse, of many threads and of a child" {
    faulting_library
    program <<'END'
#include "demo.h"
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
static void *work(void *unused) { touch_pages(1); return unused; }
int main(int count, char **words)
{
    pthread_t thread;
    for (int i = 0; i < 500; i++)
        pthread_create(&thread, NULL, work, NULL), pthread_join(thread, NULL);
    touch_pages(100);
    if (!fork())
        touch_pages(1000), _exit(0);
    wait(NULL);
    const int file = open("main.c", O_RDONLY);
    for (int i = 190; count > 1 && i < 256; i++)
        dup2(file, i);
    touch_pages(1);
    printf("%d %ld\n", file, lseek(file, 0, SEEK_CUR));
}
END
    ulimit -n 256
    export WRAP_COUNTERS=page-faults
    same
    holds '(f("touch_pages").counters["page-faults"] | . >= 1601 and . < 2200) and .notes == []'
    same replace
    holds '.notes[0] | contains("closed their descriptors")'
}
