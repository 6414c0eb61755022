#!/usr/bin/env bats
# --wrap=openmp, with libgomp and libomp.
load helper

# for_each_runtime CHECK: builds main.c with gcc and with clang, and checks each.
for_each_runtime() {
    need clang
    for compiler in gcc clang; do
        echo "$compiler"
        both --wrap=openmp $compiler -g -O1 -fopenmp main.c
        same
        "$@"
        same_under_wraprun --wrap=openmp
        "$@"
    done
}

region='[.functions[] | select(.name | startswith("omp region"))]'

@test "waiting for a lock is told from holding it, and idle threads are charged nothing" {
    cat >main.c <<'END'
#include <omp.h>
#include <unistd.h>
int main(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
#pragma omp critical
        usleep(100000);
#pragma omp barrier
        omp_set_lock(&lock);
        usleep(200000);
        omp_unset_lock(&lock);
    }
    usleep(1000000);
}
END
    for_each_runtime holds 'def self($s; $low; $high): f($s).exclusive_seconds | . >= $low and . < $high;
        self("omp critical"; 0.2; 0.35) and self("omp critical wait"; 0.05; 0.2)
        and self("omp lock"; 0.4; 0.6) and self("omp lock wait"; 0.12; 0.35)
        and self("omp barrier wait"; 0.2; 0.7) and f("omp barrier wait").calls == 6
        and f("omp lock").calls == 2 and f("omp lock").across_threads.threads == 2
        and .program_seconds > 1.6 and .program_seconds < 2.3 and .complete and .open_calls == []
        and ('"$region"' | length == 1 and (.[0] | .calls == 2 and (.name | test("main.c:[78]$"))))'
}

@test "every construct computes what it did: loops, reductions, sections, tasks, nesting, cancelling" {
    cat >main.c <<END
#include <omp.h>
#include <stdio.h>
static int fibonacci(int n)
{
    int a = n, b = 0;
    if (n > 1) {
#pragma omp task shared(a)
        a = fibonacci(n - 1);
#pragma omp task shared(b) untied
        b = fibonacci(n - 2);
#pragma omp taskwait
    }
    return a + b;
}
int main(int count, char **words)
{
    long sum = 0, $(echo v{1..40}' = count,') order = 0;
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
    omp_set_max_active_levels(2);
    omp_set_num_threads(3);
#pragma omp parallel for schedule(dynamic, 3) reduction(+ : sum)
    for (int i = 0; i < 100; i++)
        sum += i $(for i in {1..40}; do printf '+ %d * v%d ' "$i" "$i"; done);
#pragma omp parallel for schedule(guided) ordered
    for (int i = 0; i < 20; i++)
#pragma omp ordered
        order = order * 3 + i;
#pragma omp parallel sections
    {
#pragma omp section
        v1 += 5;
#pragma omp section
#pragma omp parallel num_threads(2)
        {
            omp_set_nest_lock(&lock);
            const int depth = omp_test_nest_lock(&lock);
            v2 += depth;
            omp_unset_nest_lock(&lock);
            omp_unset_nest_lock(&lock);
        }
    }
#pragma omp parallel reduction(task, + : v3)
#pragma omp single nowait
    {
#pragma omp task in_reduction(+ : v3)
        v3 += fibonacci(10);
#pragma omp taskloop num_tasks(4)
        for (int i = 0; i < 8; i++)
#pragma omp atomic
            v4 += i;
    }
#pragma omp parallel
    {
#pragma omp cancel parallel
#pragma omp barrier
    }
    printf("%ld %ld %ld %ld %ld %ld\n", sum, order, v1, v2, v3, v4);
}
END
    export OMP_CANCELLATION=true
    for_each_runtime holds 'f("omp parallel").calls == 6 and ('"$region"' | length == 6 and (map(.calls) | add) == 17)
        and f("omp task wait").calls >= 88 and f("omp ordered wait").calls == 20 and f("omp lock").calls == 4
        and ([.functions[] | select(.name | startswith("omp task main.c"))] | length) == 4 and .open_calls == []'
    for mode in count light; do
        WRAP_MODE=$mode same
        holds 'f("omp parallel").calls == 6 and f("omp lock").calls == 4'
    done
}

@test "a closed library's work on other threads stands under the call, and is the library's time" {
    need clang
    cat >closed.c <<'END'
#include <unistd.h>
int solve(int (*hook)(void))
{
#pragma omp parallel num_threads(3)
    usleep(50000 * hook());
    return 0;
}
END
    echo 'int solve(int (*)(void)), one(void); int main(void) { return solve(one) + solve(one); }' >main.c
    demo_library
    for compiler in gcc clang; do
        $compiler -O2 -fopenmp -shared -fPIC -s closed.c -o libclosed.so
        both --wrap=closed,demo,openmp gcc main.c ./libclosed.so libdemo.a
        same
        name=$(report "${region}[0].name")
        contains "$name" libclosed.so+0x
        paths solve=2 "solve/omp parallel"{=2,"/omp barrier wait=6","/$name"{=6,/one=6}}
        holds '.libraries[] | select(.name == "closed") | .exclusive_seconds >= 0.3 and .calls == 2'
        equal "$(wrapprof --thread=2 --format=json run | jq '.functions[] | select(.name == "one").calls')" 2
    done
}

@test "the time per call is the caller's, and the total has its helpers' too" {
    member solve.c -fopenmp <<'END'
#include <unistd.h>
int solve(int threads)
{
#pragma omp parallel num_threads(threads)
    usleep(100000);
    return 0;
}
END
    echo 'int solve(int); int main(void) { return solve(4); }' >main.c
    both --wrap=demo,openmp gcc -fopenmp main.c libdemo.a
    WRAP_ARGS=solve:threads=1 same
    holds 'f("solve") | all(., .by_arguments[0]; .helper_seconds >= 0.3
        and (.inclusive_seconds - .helper_seconds - .longest_seconds | fabs) < 1e-6)'
    holds '[.functions[] | select(has("helper_seconds")).symbol] | sort == ["omp parallel", "solve"]'
    read -r _ _ _ each _ _ _ longest _ < <(wrapprof run | grep '^solve  ')
    equal "$each" "$longest"
    [[ $(wrapprof run) =~ threads=4\ +1\ +$longest\  ]]
    contains "$(wrapprof --format=csv run | head -1)" ,helper_seconds
    [[ $(wrapprof --thread=1 run) =~ solve\ +demo\ +0\ +[0-9.]+\ m?s\ +0\ + ]]
}

@test "Fortran, a static libgomp, old entry points and thousands of nested threads work" {
    need gfortran
    cat >main.f90 <<'END'
use omp_lib
integer(omp_lock_kind) :: lock
integer :: total = 0
call omp_init_lock(lock)
!$omp parallel num_threads(2)
call omp_set_lock(lock)
total = total + 1
call omp_unset_lock(lock)
!$omp end parallel
print *, total
end
END
    for flags in -g "-g -l:libgomp.a"; do
        # shellcheck disable=SC2086 # several flags
        both --wrap=openmp gfortran -fopenmp main.f90 $flags
        same
        holds 'f("omp lock").calls == 2 and f("omp parallel").calls == 1'
    done
    cat >main.c <<'END'
#include <omp.h>
#include <stdio.h>
void GOMP_parallel_start(void (*)(void *), void *, unsigned), GOMP_parallel_end(void);
static void work(void *total)
{
    for (int i = 0; i < 1000; i++)
#pragma omp parallel num_threads(2)
        __atomic_fetch_add((int *)total, 1, __ATOMIC_RELAXED);
}
int main(void)
{
    int total = 0;
    omp_set_max_active_levels(2);
    GOMP_parallel_start(work, &total, 2);
    work(&total);
    GOMP_parallel_end();
    printf("%d\n", total);
}
END
    both --wrap=openmp gcc -g -fopenmp main.c
    OMP_WAIT_POLICY=passive same
    holds 'f("omp parallel").calls == 2001 and ('"$region"' | map(.calls) | sort) == [2, 4000] and .open_calls == []'
}
