#!/usr/bin/env bats
# Threads, constructors and exit handlers, fork and exec, plug-ins.
load helper

@test "threads that call at once are counted exactly, in PIE, non-PIE and static programs" {
    demo_library
    cat >main.c <<'END'
#include "demo.h"
#include <pthread.h>
static void *work(void *unused) { for (int i = 0; i < 200000; i++) two(); return NULL; }
int main(void)
{
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
}
END
    for kind in -pie -no-pie -static -static-pie; do
        both gcc -pthread $kind main.c libdemo.a
        in_every_mode two=1600000
        holds '.threads == 8 and .complete'
    done
}

@test "5,000 short-lived threads are all counted, in bounded memory and disk space" {
    demo_library
    program <<'END'
#include "demo.h"
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
static void *work(void *unused) { return (void *)(long)two(); }
int main(void)
{
    for (int i = 0; i < 5000; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, work, NULL);
        pthread_join(thread, NULL);
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%d\n", usage.ru_maxrss < 20000);
}
END
    in_every_mode two=5000
    holds '.threads == 5000 and (.notes[0] | contains("Past 1024 threads"))'
    [ "$(du -sk run | cut -f1)" -le 1024 ]
}

@test "calls from constructors, destructors, thread destructors and exit handlers all count" {
    demo_library
    cat >early.c <<'END'
int one(void);
__attribute__((constructor)) static void before(void) { one(); }
__attribute__((destructor)) static void after(void) { one(); }
END
    gcc -shared -fPIC early.c -o libearly.so
    program -Wl,--no-as-needed ./libearly.so <<'END'
#include "demo.h"
#include <pthread.h>
#include <stdlib.h>
static pthread_key_t key;
static void at_exit(void) { two(); }
static void forget(void *again) { two(); if (again == &key) pthread_setspecific(key, ""); }
static void *work(void *unused) { pthread_setspecific(key, &key); return NULL; }
__attribute__((constructor(101))) static void first(void) { one(); atexit(at_exit); }
__attribute__((destructor(101))) static void last(void) { one(); }
int main(void)
{
    pthread_t thread;
    pthread_key_create(&key, forget);
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
    return key;
}
END
    in_every_mode one=4 two=3
    holds .complete
}

@test "an IFUNC resolver may call a wrapped function before anything is set up" {
    demo_library
    cat >main.c <<'END'
#include "demo.h"
static int answer(void) { return 2; }
static void *resolve(void) { return one() ? answer : 0; }
int picked(void) __attribute__((ifunc("resolve")));
int main(void) { return picked() - two(); }
END
    for kind in -pie -static; do
        both gcc $kind main.c libdemo.a
        in_every_mode two=1
    done
}

# bats test_tags=kernel
@test "a program ends when its main thread has left and the last other one does" {
    demo_library
    program <<'END'
#include "demo.h"
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static void *work(void *unused) { usleep(20000); printf("%d\n", two()); return NULL; }
int main(void) { pthread_t thread; one(); pthread_create(&thread, NULL, work, NULL); pthread_exit(NULL); }
END
    in_every_mode one=1 two=1
}

# bats test_tags=kernel
@test "children of any kind of fork keep their own calls and never repeat their parent's" {
    demo_library
    program <<'END'
#include "demo.h"
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
static long split(long raw) { return raw ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) : fork(); }
static long nap(long x) { return usleep(30000); }
__attribute__((noinline)) static void work(int count) { for (int i = 0; i < count; i++) one(); }
int main(void)
{
    work(10);
    for (int raw = 0; raw < 2; raw++)
        if (apply(split, raw) == 1) {
            work(100000);
            apply(nap, 0);
            exit(7);
        }
    if (!fork())
        exit(0); /* makes no call, so it leaves no file */
    work(100000);
    int status, sum = 0;
    while (wait(&status) > 0)
        sum += WEXITSTATUS(status);
    printf("%d\n", sum);
}
END
    in_every_mode apply=4 one=300010
    holds '.processes == 3 and .launches == 1 and .complete and .open_calls == []'
    WRAP_MODE=light again
    holds 'f("apply").inclusive_seconds > 0.04'
    [ -z "${TEST_EMULATED:-}" ] || return 0
    ./wrapped
    equal "$(find . -name 'wrap-*' | wc -l)" 1
}

# bats test_tags=kernel
@test "fork is safe while other threads are making call paths" {
    demo_library
    program <<'END'
#include "demo.h"
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#define TEN(x) x x x x x x x x x x
static _Atomic int done;
static void *sites(void *unused) { TEN(TEN(one();)) return NULL; }
static void *churn(void *unused)
{
    for (pthread_t thread; !done; pthread_join(thread, NULL))
        pthread_create(&thread, NULL, sites, NULL);
    return NULL;
}
int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, churn, NULL);
    int sum = 0, status;
    for (int i = 0; i < 200; i++) {
        if (!fork())
            _exit(two());
        wait(&status);
        sum += WEXITSTATUS(status);
    }
    done = 1;
    pthread_join(thread, NULL);
    printf("%d\n", sum);
}
END
    same
    holds 'f("two").calls == 200'
}

# bats test_tags=kernel
@test "vfork and exec work inside a call, even as the first one" {
    demo_library
    program <<'END'
#include "demo.h"
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
static long run_again(long x) { return execl("./plain", "plain", "child", NULL); }
static long nap(long x) { return usleep(30000); }
int main(int count, char **words)
{
    if (count > 1)
        return puts(words[1]) < 0;
    for (volatile int i = 0; i < 2; i++) {
        if (!vfork())
            _exit(apply(run_again, 0));
        wait(NULL);
    }
    printf("%d\n", two());
    return apply(nap, 0) - 1;
}
END
    in_every_mode apply=3 two=1
    paths apply=3 two=1
    holds '.complete and .processes == 1'
    WRAP_MODE=light again
    holds 'f("apply").inclusive_seconds > 0.02'
}

# plugin NAME: a shared object with its own copy of the wrapped library, plain/ and wrapped/.
plugin() {
    local name=$1
    shift
    mkdir -p plain.d wrapped.d
    echo "int two(void); static int calls; int $name(void) { return two() + calls++; }" >"$name.c"
    gcc -shared -fPIC "$name.c" libdemo.a "$@" -o "plain.d/lib$name.so"
    wrapcc --wrap=demo -shared -fPIC "$name.c" libdemo.a "$@" -o "wrapped.d/lib$name.so"
}

@test "copies in two shared objects and the program make one run with the right totals" {
    demo_library -fPIC
    plugin left
    plugin right -Wl,--exclude-libs,libdemo.a
    cat >main.c <<'END'
#include "demo.h"
#include <stdio.h>
int left(void), right(void);
static long both_sides(long x) { return left() + right() + right(); }
int main(void) { printf("%ld\n", apply(both_sides, 0)); printf("%d\n", two()); }
END
    gcc main.c -Lplain.d -lleft -lright -Wl,-rpath,plain.d libdemo.a -o plain
    wrapcc --wrap=demo main.c -Lwrapped.d -lleft -lright -Wl,-rpath,wrapped.d libdemo.a -o wrapped
    in_every_mode apply=1 two=4
    paths apply=1 apply/two=3 two=1
    holds '.processes == 1 and .threads == 1 and .complete and (.libraries | length) == 1'
}

@test "plug-ins still unload, and loading them 300 times leaks nothing and makes one run" {
    demo_library -fPIC
    plugin left
    plugin right
    cat >main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
static int mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (int letter; (letter = getc(maps)) != EOF;) count += letter == '\n';
    fclose(maps);
    return count;
}
int main(void)
{
    int sum = 0, early = 0;
    for (int i = 0; i < 150; i++) {
        void *left = dlopen("libleft.so", RTLD_NOW), *right = dlopen("libright.so", RTLD_LAZY);
        sum += ((int (*)(void))dlsym(left, "left"))() + ((int (*)(void))dlsym(right, "right"))();
        dlclose(left);
        dlclose(right);
        early = i == 5 ? mappings() : early;
    }
    printf("%d %d\n", sum, mappings() - early < 10);
}
END
    gcc main.c -ldl -Wl,-rpath,plain.d -o plain
    gcc main.c -ldl -Wl,-rpath,wrapped.d -o wrapped
    in_every_mode two=300
    equal "$output" "600 1"
    holds '.processes == 1 and .complete'
}

@test "a program that replaces malloc, or wraps it, never sees the runtime call it" {
    member heap.c -fno-builtin <<'END'
#include <stddef.h>
static _Alignas(16) char heap[1 << 20];
size_t used;
void *malloc(size_t size) { used += (size + 15) & ~15; return heap + used - ((size + 15) & ~15); }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void free(void *block) {}
END
    program -fno-builtin <<'END'
#include <stdlib.h>
#include <string.h>
extern size_t used;
int main(void) { free(strdup("text")); free(malloc(1)); return used != 32; }
END
    in_every_mode malloc=2 free=2
}

@test "sanitizers find nothing in a wrapped program" {
    demo_program
    for sanitizer in address,undefined thread; do
        both gcc -fsanitize=$sanitizer main.c libdemo.a
        equal "$(WRAP_OUT=$sanitizer setarch -R ./wrapped 2>&1)" 5
        equal "$(wrapprof --format=json $sanitizer | jq '.libraries[0].calls')" 3
    done
}

@test "the runtime needs only these few things of libc, and uses no vector register" {
    for runtime in "$BUILD"/lib/wrapcc/*/runtime.o; do
        equal "$(nm --undefined-only "$runtime" | awk '$1 == "U" && $2 != "_GLOBAL_OFFSET_TABLE_" { print $2 }' | xargs)" \
            "__cxa_atexit __errno_location dl_iterate_phdr fnmatch getauxval"
    done
    lacks "$(objdump -d "$BUILD/lib/wrapcc/$(uname -m)/runtime.o" | sed -E '/<(arch_detours|keep.*_with_arguments)>:/,/^$/d')" mm0
}

@test "the fast path makes no system call" {
    need strace
    demo_library
    program <<'END'
#include "demo.h"
#include <stdlib.h>
static long inner(long x) { return two() + 1; }
int main(int count, char **words) { for (long i = atol(words[1]); i--;) apply(inner, 0); }
END
    strace -o few ./wrapped 2
    strace -o many ./wrapped 200000
    # The survey of the stack takes a few more or less, as the stack happens to lie.
    [ "$(wc -l <many)" -lt $(($(wc -l <few) + 10)) ]
    lacks "$(cat many)" sleep
    lacks "$(grep -v 'SIGRTMIN\|SIGRT_1' many)" sigaction # an old libpthread takes those two
}

# bats test_tags=kernel
@test "a shared library with large ones behind it is seen by address, and the stack keeps its room" {
    gcc -shared -fPIC -x c - -o libhuge.so <<<'char huge[300 << 20];'
    gcc -shared -fPIC -O2 -x c - -x none ./libhuge.so -o libsmall.so <<<'extern char huge[]; int small(int x) { return x * x + huge[x]; }'
    cat >main.c <<'END'
#include <stdio.h>
#include <sys/resource.h>
int small(int);
static int (*volatile pointer)(int) = small;
static int descend(int mebibytes)
{
    volatile char room[1 << 20];
    room[0] = 1;
    return (mebibytes ? descend(mebibytes - 1) : pointer(3)) + room[0];
}
int main(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    limit.rlim_cur = 120 << 20;
    printf("%d\n", descend(setrlimit(RLIMIT_STACK, &limit) ? 1 : 110));
}
END
    both --wrap=small gcc main.c ./libsmall.so ./libhuge.so
    same
    # On AArch64 the kernel now and then leaves no room between the libraries and the stack.
    for _ in 1 2 3; do [ -d run ] || same; done
    counted small=1
}
