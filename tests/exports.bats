#!/usr/bin/env bats
# wrapprof export. Each format is read back, and compared with the report.
# shellcheck disable=SC2016 # jq's variables
load helper

# Three ranks of two threads, with a tree deep enough to tell Cube's two orders apart.
hybrid_run() {
    use_mpi openmpi 3
    demo_library
    cat >main.c <<'END'
#include "demo.h"
#include <mpi.h>
#include <unistd.h>
static long inner(long x) { usleep(300); return one() + two(); }
static long outer(long x) { return apply(inner, x) + one(); }
int main(void)
{
    int rank, level, box[50] = {0};
    MPI_Comm reversed;
    MPI_Request request;
    MPI_Message message;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int step = 0; step < 10; step++) {
#pragma omp parallel num_threads(2)
        {
            apply(outer, rank);
#pragma omp critical
            two();
        }
        MPI_Irecv(box, 25, MPI_INT, MPI_ANY_SOURCE, 1, reversed, &request);
        MPI_Send(box + 25, 3, MPI_INT, (3 - rank) % 3, 1, reversed);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Isend(box + 25, 2, MPI_INT, (rank + 1) % 3, 2, MPI_COMM_WORLD, &request);
        MPI_Mprobe(MPI_ANY_SOURCE, 2, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(box, 25, MPI_INT, &message, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, box, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
END
    both --wrap=demo,mpi,openmp "$MPICC" -g -fopenmp main.c libdemo.a
    WRAP_MODE=trace WRAP_COUNTERS=page-faults OMP_WAIT_POLICY=passive same
}

@test "every format has the report's calls and times, for several ranks and threads" {
    hybrid_run
    for format in otf2 chrome paraver; do
        read_back $format 'agrees and .messages == 60 and .bytes == 600 and .counters'
    done
    read_back cube 'agrees and .threads == 6 and .bytes_sent == 720 and (.time_program | near($report.program_seconds))
        and (. as $read | all($report.libraries[]; .exclusive_seconds as $x | $read["time_" + .name] | near($x)))'
    read_back tau 'agrees and .threads == 6 and .counters'
    read_back folded agrees
    grep -q '^wrapped;main;omp parallel;omp region main.c:1.;apply;outer;one [0-9]*$' export.folded
    need callgrind_annotate
    read_back callgrind agrees
    callgrind_annotate export.callgrind main.c | grep -A1 'MPI_Send(box' | grep '=> mpi:MPI_Send (30x)'
    wrapprof merge run && rm -r run
    read_back otf2 'agrees and .messages == 60' run.wrap
}

@test "names stay text in every format" {
    member odd.c <<<'int odd(void) { return 0; }'
    echo 'int odd(void); int main(void) { return odd(); }' >main.c
    both gcc -g main.c libdemo.a
    WRAP_MODE=trace same
    LC_ALL=C sed -i 's/odd\x00\x00\x00\x00/<\&"=>;\n/' run/*.wrap
    name=$(report '.functions[0].name')
    equal "$name" '<&"=>;\x0a'
    export name
    for format in otf2 chrome paraver cube callgrind; do
        read_back $format '.functions[env.name].calls == 1'
    done
    read_back tau '.functions | keys | length == 2'
    read_back folded '.functions | keys | length == 2'
}

@test "an export says what it lacks, and harms nothing that is there" {
    demo_program
    both gcc main.c libdemo.a
    same
    refuses 1 "wrapprof: run: this format needs a trace, and the run has none; run the program with WRAP_MODE=trace" wrapprof export run --format=chrome
    refuses 2 "wrapprof: export: needs --format=otf2, chrome, paraver, cube, tau, callgrind or folded" wrapprof export run
    refuses 1 "wrapprof: run: it exists, and this format is a folder of its own; remove it, or name another" wrapprof export run --format=tau -o run
    equal "$(wrapprof export run --format=cube)" run.cubex
    cp run.cubex kept
    refuses 1 "wrapprof: run.cubex: cannot write: File too large" bash -c 'ulimit -f 1; wrapprof export run --format=cube'
    cmp kept run.cubex
    equal "$(echo run.*)" run.cubex
}
