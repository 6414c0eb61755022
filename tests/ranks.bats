#!/usr/bin/env bats
# Launchers, figures across ranks, merged runs and checkpoints.
# shellcheck disable=SC2016 # jq's and the launched shell's variables
load helper

# Rank r calls one() 100 r times, and only rank 2 calls two(). With an argument, it then waits.
ranked_program() {
    demo_library
    program <<'END'
#include "demo.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char **words)
{
    const char *name = getenv("RANK_IS_IN");
    const int rank = atoi(getenv(name ? name : "SLURM_PROCID"));
    for (int i = 0; i < 100 * rank; i++)
        one();
    if (rank == 2)
        two();
    if (count > 1 && fclose(fopen(words[1], "w")) == 0)
        pause();
}
END
}

as_rank() {
    SLURM_JOB_ID=42 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=${RANKS:-3} SLURM_PROCID=$1 exec "${@:2}"
}

three_ranks() {
    for rank in 0 1 2; do (as_rank $rank ./wrapped); done
}

has_three_ranks() {
    equal "$(find . -maxdepth 1 -name 'wrap-*' | wc -l)" 1
    rm -rf run && mv wrap-* run
    holds '.complete and .processes == 3 and .launches == 1 and .ranks == 3'
    holds 'f("one").across_processes.calls | .stddev |= round
        | . == {mean: 100, stddev: 82, min: 0, min_rank: 0, max: 200, max_rank: 2}'
    holds 'f("two").across_processes.calls | .min == 0 and .min_rank == 0 and .max_rank == 2'
}

# until_true COMMAND...
until_true() {
    for _ in {1..300}; do
        "$@" >/dev/null 2>&1 && return
        sleep 0.1
    done
    "$@"
}

# wait_in_ranks RANK...: starts them, and sets `pids` once each has made its calls.
wait_in_ranks() {
    for rank in "$@"; do
        (as_rank "$rank" ./wrapped "ready$rank") 3>&- &
        pids+=($!)
        until_true test -e "ready$rank"
    done
}

teardown() {
    [ ${#pids[@]} = 0 ] || kill -9 "${pids[@]}" 2>/dev/null || true
}

@test "the ranks of one mpirun land in one run, and the next launch in another" {
    ranked_program
    gcc -shared -fPIC one.c two.c -o libdemo.so
    gcc main.c ./libdemo.so -o shared
    for mpi in openmpi:OMPI_COMM_WORLD_RANK mpich:PMI_RANK; do
        use_mpi "${mpi%:*}" 3
        export RANK_IS_IN=${mpi#*:}
        "${LAUNCH[@]}" ./wrapped
        has_three_ranks
        first=$(ls run)
        "${LAUNCH[@]}" sh -c './wrapped; true'
        has_three_ranks
        "${LAUNCH[@]}" wraprun --wrap=demo ./shared
        has_three_ranks
        wraprun --wrap=demo "${LAUNCH[@]}" ./shared
        has_three_ranks
        lacks "$(ls run)" "$first"
        "${LAUNCH[@]}" ./wrapped && "${LAUNCH[@]}" ./wrapped
        equal "$(find . -maxdepth 1 -name 'wrap-*' | wc -l)" 2
        rm -r wrap-*
    done
}

@test "so do Hydra's on several nodes, and ranks that run different programs" {
    ranked_program
    use_mpi mpich 3
    export RANK_IS_IN=PMI_RANK
    "${LAUNCH[@]}" -launcher fork -hosts localhost,127.0.0.1 ./wrapped
    has_three_ranks
    cp wrapped other
    mpirun.mpich -n 2 ./wrapped : -n 1 ./other
    equal "$(wrapprof --format=json | jq -c '[.processes, .complete]')" "[3,true]"
}

@test "other launchers are known by their variables, and win over Slurm's" {
    ranked_program
    for variables in "PALS_RANKID PALS_APID" "ALPS_APP_PE ALPS_APP_ID" "FLUX_TASK_RANK FLUX_JOB_ID" "PMIX_RANK PMIX_NAMESPACE"; do
        for rank in 0 1 2; do
            (RANKS=2 as_rank 1 env RANK_IS_IN="${variables% *}" "${variables% *}=$rank" "${variables#* }=ƒ7/x" ./wrapped)
        done
        has_three_ranks
    done
    three_ranks
    contains "$(echo wrap-*)" wrap-wrapped-42-
    has_three_ranks
    for _ in 1 2; do SLURM_JOB_ID=42 SLURM_PROCID=1 ./wrapped; done # a batch script, outside srun
    equal "$(find . -maxdepth 1 -name 'wrap-*' | wc -l)" 2
}

@test "call sites, the tree and CSV have the spread too, and one rank can be shown" {
    ranked_program
    WRAP_OUT=run three_ranks
    holds '.call_sites[] | select(.symbol == "one") | .line == 10 and .across_processes.calls.max == 200'
    equal "$(wrapprof tree --format=json run | jq -c '.nodes[] | select(.symbol == "two").across_processes.inclusive_seconds | [.min + 0, .max_rank]')" "[0,2]"
    contains "$(wrapprof --format=csv --by=site run | head -1)" ",across_processes.calls.max_rank,"
    [[ $(wrapprof run) =~ one\ +100\ +81.6\ +0\ \(0\)\ +200\ \(2\) ]]
    equal "$(wrapprof --rank=1 --format=json run | jq -c '[.complete, .processes, (.functions[] | .calls)]')" "[true,1,100]"
    refuses 1 "wrapprof: --rank=3: run has no such rank; leave the option out to see which it has" wrapprof --rank=3 run
    refuses 1 "wrapprof: --thread=1: run has no such thread; they are numbered from 0 in each process" wrapprof --thread=1 run
}

@test "a missing rank is named, and never counted as zero" {
    ranked_program
    for rank in 1 2 5; do (WRAP_OUT=run RANKS=9 as_rank $rank ./wrapped); done
    holds '(.complete | not) and .ranks == 3 and .ranks_expected == 9
        and (f("one").across_processes.calls | .min == 100 and .min_rank == 1 and .max_rank == 5)
        and f("two").across_processes.calls.min_rank == 1'
    contains "$(wrapprof run)" "3 of 9 ranks"
    contains "$(wrapprof run)" "no data: 0, 3-4, 6-8"
}

@test "a merged run reads like its folder, and a failed merge leaves the old file" {
    ranked_program
    WRAP_OUT=run three_ranks
    equal "$(wrapprof merge run)" "run.wrap: 3 processes"
    wrapprof merge run.wrap -o run/again.wrap
    for view in report tree; do
        expected=$(wrapprof $view --format=json run.wrap | jq 'del(.run)')
        equal "$(wrapprof $view --format=json run | jq 'del(.run)')" "$expected"
        equal "$(wrapprof $view --format=json run/again.wrap | jq 'del(.run)')" "$expected"
    done
    cp run.wrap kept
    head -c -8 kept >run/again.wrap
    refuses 1 "wrapprof: run/again.wrap: the file is cut off; copy it again" wrapprof merge run
    cmp kept run.wrap
    equal "$(echo run.wrap*)" run.wrap
}

@test "with WRAP_TMPDIR each node writes one file at exit, and leaves nothing behind" {
    ranked_program
    export WRAP_OUT=run WRAP_TMPDIR="$PWD/node one"
    pids=()
    wait_in_ranks 0
    (as_rank 1 ./wrapped)
    (WRAP_TMPDIR=$PWD/two as_rank 2 ./wrapped)
    equal "$(find run -type f | wc -l) $(find two -mindepth 1 | wc -l)" "2 0"
    holds '.processes == 3 and f("one").calls == 300'
    use_mpi openmpi 3
    rm -r run
    RANK_IS_IN=OMPI_COMM_WORLD_RANK WRAP_TMPDIR=three "${LAUNCH[@]}" ./wrapped
    holds '.complete and .processes == 3 and f("one").calls == 300'
    equal "$(find three -mindepth 1)" ""
}

racing_program() {
    need strace
    ranked_program
    export WRAP_OUT=run WRAP_TMPDIR=$PWD/local
    pids=()
}

# held_at RANK CALL N SECONDS: starts the rank, and returns once it is held up before its Nth such system call.
held_at() {
    (as_rank "$1" strace -o "held$1" -e "trace=/^$2" -e "inject=/^$2:delay_enter=$4s:when=$3" ./wrapped) &
    pids+=($!)
    until_true sh -c '[ "$(grep -c "^$1" "$2")" -ge "$3" ]' - "$2" "held$1" "$3"
}

@test "a rank that comes and goes while another writes the node's last checkpoint is kept" {
    racing_program
    held_at 1 rename 4 1
    (as_rank 2 ./wrapped)
    wait "${pids[@]}"
    holds '.processes == 2 and f("one").calls == 300'
    equal "$(find local -mindepth 1)" ""
}

@test "a rank whose local folder was removed under it leaves the next one's checkpoint alone" {
    racing_program
    held_at 0 flock 3 1
    (as_rank 1 ./wrapped)
    held_at 2 rename 3 2
    wait "${pids[@]}"
    rm -r local
    holds '.complete and .processes == 3 and f("one").calls == 300'
}

@test "a rank whose local folder is removed as it starts makes it again" {
    racing_program
    (as_rank 1 strace -o calls -e trace=openat ./wrapped)
    rm -r run
    held_at 1 openat "$(grep -n -m1 /local/ calls | cut -d: -f1)" 1 2>errors
    (as_rank 2 ./wrapped)
    wait "${pids[@]}"
    equal "$(cat errors)" ""
    holds '.processes == 2 and f("one").calls == 300'
}

@test "killed ranks leave their last checkpoint, when the local folder is gone too" {
    ranked_program
    export WRAP_OUT=run WRAP_TMPDIR=$PWD/local WRAP_FLUSH_SECONDS=1 RANKS=4
    pids=()
    wait_in_ranks 0 1 2
    # A copy under another name is read without the local folder.
    until_true sh -c 'cp run/*.wrap copy && wrapprof copy | grep "^two"'
    kill -9 "${pids[@]}"
    rm -r local
    equal "$(find run -name '*.wrap' | wc -l)" 1
    holds '(.complete | not) and .ranks == 3 and .ranks_expected == 4 and .data_age_seconds < 60 and f("one").calls == 300'
    contains "$(wrapprof run)" "their data is from checkpoints up to"
}

@test "what no checkpoint has yet is read on its node, and wrapprof collect saves it" {
    ranked_program
    export WRAP_OUT=run WRAP_TMPDIR=$PWD/local WRAP_FLUSH_SECONDS=999999
    pids=()
    wait_in_ranks 0 1 2
    kill -9 "${pids[@]}"
    holds '.ranks == 3 and f("one").calls == 300'
    contains "$(wrapprof collect run)" ": 3 processes"
    rm -r local
    holds '.ranks == 3 and f("one").calls == 300'
    equal "$(wrapprof collect run)" "run: this machine has nothing to add"
}

@test "checkpoints keep late calls and children, and the program's descriptors as they were" {
    demo_library
    gcc -shared -fPIC -x c - -o liblate.so <<<'void (*hook)(void); __attribute__((destructor)) static void last(void) { hook(); }'
    program ./liblate.so <<'END'
#include "demo.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
extern int (*hook)(void);
int main(void)
{
    int ends[2];
    char byte;
    if (pipe(ends))
        return 1;
    hook = two;
    one();
    close(ends[1]);
    printf("%zd %d\n", read(ends[0], &byte, 1), open("/dev/null", O_RDONLY));
    fflush(stdout);
    return fork() ? wait(NULL) < 0 : one() - 1;
}
END
    WRAP_TMPDIR=local in_every_mode one=2 two=2
    equal "$(find local -mindepth 1)" ""
    touch file
    WRAP_OUT=run2 WRAP_TMPDIR=file/x run ./wrapped
    equal "${lines[0]}" "wrap: WRAP_TMPDIR=$PWD/file/x: not a folder; it is not used"
    wrapprof run2
}

@test "a run's folder on a network file system is known without being told" {
    need strace
    demo_program
    both gcc main.c libdemo.a
    # The first statfs is of the run's folder; it is made to answer with Lustre's number.
    mkdir run
    WRAP_OUT=run strace -f -o log -e trace=statfs,openat -e inject=statfs:poke_exit=@arg2=d00bd00b00000000:when=1 ./wrapped
    grep "$TMPDIR/wrapcc-" log
    counted one=1 two=2
    equal "$(ls "$TMPDIR")" ""
}

@test "imbalance is pointed out, with the rank and the function" {
    member nap.c <<<'int usleep(int); int nap(int tenths) { return usleep(100000 * tenths) + 1; }'
    program <<<'#include <stdlib.h>
        int nap(int); int main(void) { return !nap(atoi(getenv("SLURM_PROCID")) == 1 ? 10 : 1); }'
    WRAP_OUT=run three_ranks
    holds '.imbalance | test("^rank 1 spends .* in nap, against a mean of")'
    equal "$(wrapprof --format=json --rank=1 run | jq .imbalance)" null
}
