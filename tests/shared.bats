#!/usr/bin/env bats
# Shared libraries, by wrapcc and by wraprun.
load helper

hard_case() {
    cat >map <<<'V1 { global: *; }; V2 { global: versioned; } V1;'
    shared demo -Wl,--version-script=map "$@" <<'END'
__attribute__((noinline)) int helper(int x) { return x + 1; }
__attribute__((noinline)) int handler(void) { return -1; }
int target(int x) { return 2 * helper(x) + handler(); }
void *own_idea(void) { return target; }
int old(void) { return 1; }
int the_newer_one(void) { return 2; }
__asm__(".symver old, versioned@V1\n.symver the_newer_one, versioned@@V2");
static int chosen(int x) { return x * x * x; }
static void *resolve(void) { return chosen; }
int picked(int) __attribute__((ifunc("resolve")));
END
    cat >main.c <<'END'
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
int target(int), versioned(void), first(void), picked(int);
__asm__(".symver first, versioned@V1");
void *own_idea(void);
int handler(void) { return 100; }
int main(void)
{
    int (*volatile pointer)(int) = target;
    Dl_info info;
    dladdr(own_idea(), &info);
    printf("%d %d %s\n", own_idea() == target, dlsym(RTLD_DEFAULT, "target") == target, info.dli_sname);
    for (volatile int i = 0; i < 3; i++)
        printf("%d %d %d %d %d\n", target(i), pointer(i), versioned(), first(), picked(i));
}
END
}

@test "addresses, overrides, versions and IFUNCs are kept, however the two sides were linked" {
    find_linkers
    for library in "" -Wl,-Bsymbolic-functions "-fno-plt -Wl,-z,now $PROTECTED" -Wl,--hash-style=sysv; do
        # shellcheck disable=SC2086 # several flags
        hard_case $library
        for flags in "" -Wl,-z,now -fno-plt "-no-pie -fno-pic" "${LINKERS[@]/#/-fuse-ld=}"; do
            echo "$library: $flags"
            # shellcheck disable=SC2086 # several flags
            both gcc -O2 $flags main.c -L. -ldemo -ldl -Wl,-rpath,"$PWD"
            same
            holds 'f("target").calls == 6 and f("own_idea").calls == 2 and f("picked").calls == 3
                and .libraries[0].calls == 17 and .notes == []'
        done
        same_under_wraprun --wrap=demo
        holds '.libraries[0].calls == 17'
    done
}

@test "scope all sees the library's own calls, with or without -Bsymbolic-functions, in every mode" {
    for flags in -Wl,-O1 -Wl,-Bsymbolic-functions; do
        shared demo $flags <<<'__attribute__((noinline)) int one(void) { return 1; } int two(void) { return one() + one(); }'
        echo 'int one(void), two(void); int main(void) { return one() + two() - 3; }' >main.c
        both gcc main.c ./libdemo.so
        in_every_mode one=1 two=1
        both --wrap-scope=all gcc main.c ./libdemo.so
        in_every_mode one=3 two=1
        paths one=1 two=1 two/one=2
    done
}

@test "a library's calls to itself count by pointer and not by name, however often and from however many sites" {
    for flags in -Wl,-O1 -Wl,-Bsymbolic-functions "$PROTECTED"; do
        # shellcheck disable=SC2086 # several flags
        shared demo $flags <<END
__attribute__((noinline)) long step(long x, long a, long b, long c, long d, long e, long f) { return x + a + b + c + d + e + f; }
long (*volatile pointer)(long, long, long, long, long, long, long) = step;
long walk(long x)
{
    $(seq 700 | sed 's/.*/x = pointer(step(x, 1, 2, 3, 4, 5, &), 1, 2, 3, 4, 5, 6);/')
    return x + 1;
}
END
        echo 'long walk(long); int printf(const char *, ...); int main(void) { printf("%ld", walk(walk(walk(0)))); }' >main.c
        both gcc main.c ./libdemo.so
        in_every_mode step=2100 walk=3
    done
}

@test "C++ virtual calls and exceptions cross a shared library, and filters know its display names" {
    cat >shape.h <<<'struct Shape { virtual int sides(int); virtual int other(int); }; Shape *make_shape();'
    cat >shape.cc <<'END'
#include "shape.h"
int Shape::sides(int x) { if (x) throw x; return 4; }
int Shape::other(int x) { return x + 7; }
Shape *make_shape() { return new Shape; }
END
    cat >main.cc <<'END'
#include "shape.h"
int main() { Shape *shape = make_shape(); try { shape->sides(5); } catch (int x) { return shape->sides(0) + shape->other(x); } }
END
    for flags in -Wl,-O1 -Wl,-Bsymbolic-functions,-z,pack-relative-relocs; do
        g++ -O2 -shared -fPIC $flags shape.cc -o libdemo.so
        both --wrap-exclude=Shape::other g++ main.cc ./libdemo.so
        STATUS=16 same
        paths _Z10make_shapev=1 _ZN5Shape5sidesEi=2
    done
}

@test "WRAP_FILTER leaves out functions that are reached by slots and by address" {
    demo_library -fPIC
    gcc -shared one.o two.o apply.o -o libdemo.so
    cat >main.c <<'END'
#include "demo.h"
#include <stdio.h>
static int (*volatile pointer)(void) = one;
static long inner(long x) { return x + pointer() + two(); }
int main(void) { for (int i = 0; i < 3; i++) printf("%ld\n", apply(inner, i)); }
END
    both gcc -O2 main.c -L. -ldemo -Wl,-rpath,"$PWD"
    echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE one apply' >filter
    WRAP_FILTER=filter in_every_mode two=3
}

# bats test_tags=native
@test "a library that only another needs is reached, and the report says which calls which" {
    shared inner <<<'int inner(void) { return 1; }'
    shared outer -linner <<<'int inner(void); int outer(void) { return inner() + inner(); }'
    LIBRARY=demo member top.c <<<'int outer(void); int top(void) { return outer() - 2; }'
    echo 'int top(void); int main(void) { return top(); }' >main.c
    both --wrap=demo,inner,outer gcc main.c libdemo.a ./libouter.so
    same
    paths top=1 top/outer=1 top/outer/inner=2
    equal "$(report '[.between_libraries[] | "\(.caller)>\(.callee)=\(.calls)"] | join(" ")')" "demo>outer=1 outer>inner=2"
    [[ $(wrapprof run) =~ outer\ +inner\ +2\  ]]

    mkdir sysroot && cp libinner.so sysroot/libc.so.6 # as conda's compilers have another libc
    wrapcc --wrap=inner gcc main.c libdemo.a ./libouter.so -Lsysroot -o wrapped
    same
    counted inner=2
}

@test "libraries opened later are seen from their constructors on, by name or by dlsym, again and again" {
    shared inner <<<'int inner(void) { return 1; }'
    shared plugin -linner <<<'int inner(void); __attribute__((constructor)) void start(void) { inner(); } int entry(void) { return inner() + 1; }'
    cat >main.c <<'END'
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static void *idle(void *unused) { pause(); return NULL; }
int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    for (int i = 0; i < 20; i++) {
        void *plugin = dlopen("libplugin.so", i % 2 ? RTLD_LAZY : RTLD_NOW); /* by our own RUNPATH */
        printf("%d %p\n", ((int (*)(void))dlsym(plugin, "entry"))(), dlerror());
        dlclose(plugin);
    }
}
END
    gcc main.c -pthread -ldl -Wl,-rpath,"$PWD" -o plain
    same_under_wraprun --wrap=inner,plugin
    paths start=20 start/inner=20 entry=20 entry/inner=20
}

@test "plugins built with -fno-plt are seen to call a library that was opened before, while threads run" {
    shared demo <<<'int early(int x) { return x * x + 1; } int late(int x) { return x * x + 2; }'
    shared first -fno-plt -nostartfiles -ldemo <<<'int early(int); int entry(void) { return early(1) + 1; }'
    shared second -fno-plt -ldemo <<<'int late(int); int entry(void) { return late(2) + 1; }'
    cat >main.c <<'END'
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>
static void *idle(void *unused) { pause(); return NULL; }
static int use(const char *name) { return ((int (*)(void))dlsym(dlopen(name, RTLD_NOW), "entry"))(); }
int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    int sum = use("./libfirst.so");
    return sum + use("./libsecond.so");
}
END
    gcc main.c -pthread -ldl -o plain
    STATUS=10 same_under_wraprun --wrap=demo
    counted early=1 late=1
}

@test "a library is seen by address however far it lies from those that came before" {
    shared plugin <<<'int entry(int x) { return x * x + 1; }'
    cp libplugin.so libsecond.so
    cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
static void use(const char *name)
{
    for (size_t size = 5UL << 30; size >= 4096; size /= 2) /* gaps too */
        for (int i = 0; i < (size < 1 << 22 ? 40 : 1); i++)
            mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    printf("%d\n", ((int (*)(int))dlsym(dlopen(name, RTLD_NOW), "entry"))(3));
}
int main(void) { use("./libplugin.so"), use("./libsecond.so"); }
END
    gcc main.c -ldl -o plain
    same_under_wraprun --wrap=plugin,second
    holds '[.libraries[].calls] == [1, 1] and .notes == []'
}

# bats test_tags=native
@test "wraprun follows a script's children into one run, and ends as the command does" {
    shared demo <<<'int one(void) { return 1; }'
    echo 'int one(void); int main(void) { return one(); }' >main.c
    gcc main.c -L. -ldemo -Wl,-rpath,"$PWD" -o plain
    gcc -fsanitize=address main.c -L. -ldemo -Wl,-rpath,"$PWD" -o sanitized
    run wraprun --wrap=demo -- sh -c './plain; ./sanitized; cd home 2>/dev/null || cd /; "$0"; exit 3' "$PWD/plain"
    equal "$status $output" "3 "
    mv wrap-sh-* run
    counted one=3
    holds '.processes == 3 and .launches == 1 and .complete'
}

# bats test_tags=native
@test "wraprun works from a path with a space, and off mode changes no code" {
    shared demo <<<'int one(void) { return 1; }'
    echo 'int one(void); int main(void) { return one() - 1; }' >main.c
    gcc main.c ./libdemo.so -o plain
    make -s -C "$ROOT" install BUILD="$BUILD" PREFIX="$PWD/my tools"
    WRAP_OUT=run "my tools/bin/wraprun" --wrap=./libdemo.so ./plain
    counted one=1
    new_code='r-xp 00000000 00:00 0 *$'
    wraprun --wrap=m awk 1 /proc/self/maps | grep "$new_code"
    equal "$(WRAP_MODE=off wraprun --wrap=m awk 1 /proc/self/maps | grep -c "$new_code")" 0
}

# bats test_tags=native
@test "wraprun says why it cannot measure a static or set-gid program" {
    gcc -static -x c - -o fixed <<<'int main(void) {}'
    refuses 1 "wraprun: ./fixed: it is linked statically, so it loads no library; link it again with wrapcc" wraprun --wrap=m ./fixed
    refuses 2 "wraprun: needs --wrap=LIBRARY and a command; see --help" wraprun true
    [ "$(id -u)" = 0 ] || return 0
    cp /bin/true special
    chgrp 65534 special
    chmod g+s special
    refuses 1 "wraprun: ./special: it is set-uid or set-gid, so the loader lets nothing into it; run a copy without that bit" wraprun --wrap=m ./special
}

# bats test_tags=native
@test "numpy's BLAS, which Python opens with dlopen" {
    /usr/bin/python3 -c 'import numpy' || missing numpy
    script='import numpy; a = numpy.arange(400.).reshape(20, 20); print(sum((a @ a)[3, 4] for _ in range(7)))'
    equal "$(WRAP_OUT=run wraprun --wrap=blas /usr/bin/python3 -c "$script")" "$(/usr/bin/python3 -c "$script")"
    holds 'f("cblas_dgemm").calls == 7'
}

# bats test_tags=native
@test "the ranks of mpirun land in one run, with wraprun inside or outside" {
    need mpicc mpirun
    cat >main.c <<<'#include <mpi.h>
int main(void) { int x = 1; MPI_Init(0, 0); MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); MPI_Finalize(); return x - 2; }'
    mpicc main.c -o plain
    wrapcc --wrap=mpi mpicc main.c -o wrapped
    launch="mpirun --allow-run-as-root --oversubscribe --mca btl self,vader -n 2"
    for command in "$launch wraprun --wrap=mpi ./plain" "wraprun --wrap=mpi $launch ./plain" "$launch ./wrapped"; do
        $command
        rm -rf run
        mv wrap-* run
        holds '.processes == 2 and .launches == 1 and f("MPI_Allreduce").calls == 2'
    done
}
