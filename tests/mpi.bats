#!/usr/bin/env bats
# --wrap=mpi, under Open MPI and MPICH.
load helper

# mpi_program [FLAGS...] <BODY: both, with the body in main between MPI_Init and MPI_Finalize.
mpi_program() {
    cat >main.c <<END
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>
#define WORLD MPI_COMM_WORLD
static int rank, size, in[4096], out[4096];
int main(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, ${LEVEL:-MPI_THREAD_SINGLE}, &level);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    const int next = (rank + 1) % size, before = (rank + size - 1) % size;
$(cat)
    return MPI_Finalize();
}
END
    both --wrap=mpi "$MPICC" -g -O1 -w main.c "$@"
}

# moved NAME=MESSAGES:BYTES/MESSAGES:BYTES...: exactly these functions sent / received so much.
moved() {
    equal "$(report '[.functions[] | select(.bytes_sent) | "\(.symbol[4:])=\(.messages_sent):\(.bytes_sent)/\(.messages_received):\(.bytes_received)"] | sort | join(" ")')" \
        "$(printf '%s\n' "$@" | LC_ALL=C sort | paste -sd ' ')"
}

flows() {
    equal "$(report '[.between_ranks[] | "\(.from)>\(.to)=\(.messages):\(.bytes)"] | join(" ")')" "$*"
}

@test "what was really received counts: any source, no status, no rank, derived types" {
    for mpi in openmpi mpich; do
        use_mpi $mpi 2
        mpi_program <<'END'
    MPI_Datatype strided;
    MPI_Status status;
    MPI_Message message;
    MPI_Type_vector(5, 2, 100, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    MPI_Send(out, 99, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 99, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank) {
        MPI_Send(out, 2, strided, 0, 7, WORLD);
        MPI_Ssend(out, 3, MPI_INT, 0, 8, WORLD);
        MPI_Send(out, 0, MPI_INT, 0, 9, WORLD);
    } else {
        MPI_Recv(in, 4096, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(in, 1, strided, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
        printf("%d %d\n", status.MPI_SOURCE, status.MPI_TAG);
        MPI_Mprobe(1, 9, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, 50, MPI_INT, &message, MPI_STATUS_IGNORE);
    }
    MPI_Sendrecv(out, 1 + rank, MPI_INT, next, 0, in, 9, MPI_INT, before, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(in, 4, MPI_INT, next, 0, before, 0, WORLD, MPI_STATUS_IGNORE);
END
        for way in same "same_under_wraprun --wrap=mpi" "same_under_wraprun --wrap=mpi --wrap-scope=all"; do
            $way
            [[ $way == *all ]] || moved Send=2:80/0:0 Ssend=1:12/0:0 Recv=0:0/2:92 Mrecv=0:0/1:0 \
                Sendrecv=2:12/2:12 Sendrecv_replace=2:32/2:32
            flows "0>1=2:20" "1>0=5:116"
            holds 'f("MPI_Send") | .calls == 4 and .smallest_bytes == 0 and .largest_bytes == 80'
        done
    done
}

@test "non-blocking and persistent messages count once, however they are completed" {
    for mpi in openmpi mpich; do
        use_mpi $mpi 2
        mpi_program <<'END'
    MPI_Request r[200], sends[200];
    int flag, index, count, indices[200];
    for (int way = 0; way < 8; way++) {
        for (int i = 0; i < 100; i++) {
            MPI_Irecv(in + 40 * i, 40, MPI_INT, MPI_ANY_SOURCE, i, WORLD, &r[2 * i]);
            MPI_Irecv(out, 40, MPI_INT, MPI_PROC_NULL, i, WORLD, &r[2 * i + 1]);
            MPI_Isend(out, i % 2 + 1, MPI_INT, next, i, WORLD, &sends[i]);
        }
        for (int i = 0; i < 200; i++)
            while (r[i] != MPI_REQUEST_NULL)
                way == 0   ? MPI_Wait(&r[i], MPI_STATUS_IGNORE)
                : way == 1 ? MPI_Test(&r[i], &flag, MPI_STATUS_IGNORE)
                : way == 2 ? MPI_Waitany(200, r, &index, MPI_STATUS_IGNORE)
                : way == 3 ? MPI_Testany(200, r, &index, &flag, MPI_STATUS_IGNORE)
                : way == 4 ? MPI_Waitall(200, r, MPI_STATUSES_IGNORE)
                : way == 5 ? MPI_Testall(200, r, &flag, MPI_STATUSES_IGNORE)
                : way == 6 ? MPI_Waitsome(200, r, &count, indices, MPI_STATUSES_IGNORE)
                           : MPI_Testsome(200, r, &count, indices, MPI_STATUSES_IGNORE);
        MPI_Waitall(100, sends, MPI_STATUSES_IGNORE);
    }
    MPI_Irecv(in, 40, MPI_INT, before, 999, WORLD, r);
    MPI_Cancel(r);
    MPI_Wait(r, MPI_STATUS_IGNORE);
    MPI_Recv_init(in, 40, MPI_INT, before, 500, WORLD, &r[0]);
    MPI_Send_init(out, 5, MPI_INT, next, 500, WORLD, &r[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, r);
        MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
        MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&r[0]);
    MPI_Request_free(&r[1]);
END
        same
        moved Isend=1600:9600/0:0 Irecv=0:0/1600:9600 Startall=6:120/6:120
        WRAP_MODE=light same
        flows "0>1=803:4860" "1>0=803:4860"
        echo 'SCOREP_REGION_NAMES_BEGIN EXCLUDE MPI_Wait* MPI_Test*' >filter
        same_under_wraprun --wrap=mpi --wrap-filter=filter
        moved Isend=1600:9600/0:0 Irecv=0:0/1600:9600 Startall=6:120/6:120
        holds 'all(.functions[]; .symbol | test("Wait|Test") | not)'
    done
}

@test "collectives count the same in place, and ignore what MPI ignores" {
    for mpi in openmpi mpich; do
        use_mpi $mpi 3
        mpi_program <<'END'
    int counts[] = {1, 2, 3}, places[] = {0, 10, 20}, mine[] = {rank + 1, rank + 1, rank + 1};
    int periodic = 0;
    MPI_Request request;
    MPI_Comm line;
    MPI_Bcast(in, 10, MPI_INT, 1, WORLD);
    MPI_Reduce(rank ? out : MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, 0, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 5, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    if (rank)
        MPI_Gatherv(out, rank + 1, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 0, WORLD);
    else
        MPI_Gatherv(MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, counts, places, MPI_INT, 0, WORLD);
    MPI_Scatter(out, 2, rank ? MPI_DATATYPE_NULL : MPI_INT, rank ? in : MPI_IN_PLACE, 2, rank ? MPI_INT : MPI_DATATYPE_NULL, 0, WORLD);
    MPI_Iallgather(MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, in, 1, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Alltoallv(out, counts, places, MPI_INT, in, mine, places, MPI_INT, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Cart_create(WORLD, 1, &size, &periodic, 0, &line);
    MPI_Neighbor_alltoall(out, 1, MPI_INT, in, 1, MPI_INT, line);
END
        same
        moved Bcast=1:40/2:80 Reduce=3:24/1:8 Allreduce=3:60/3:60 Exscan=3:12/2:8 Gatherv=3:24/1:24 \
            Scatter=1:24/3:24 Iallgather=3:12/3:36 Alltoallv=3:72/3:72 Reduce_scatter=3:72/3:24 \
            Neighbor_alltoall=3:16/3:16
        flows
    done
}

@test "peers are ranks of the launch, in split, reused and inter-communicators, from several threads" {
    for mpi in openmpi mpich; do
        use_mpi $mpi 3
        LEVEL=MPI_THREAD_MULTIPLE mpi_program -fopenmp <<'END'
    MPI_Comm part, between;
    for (int sign = -1; sign <= 1; sign += 2) {
        MPI_Comm_split(WORLD, rank > 0, sign * rank, &part);
        if (rank == (sign < 0 ? 1 : 2))
            MPI_Send(out, 2 + sign, MPI_INT, 0, 0, part);
        else if (rank)
            MPI_Recv(in, 9, MPI_INT, 1, 0, part, MPI_STATUS_IGNORE);
        if (sign < 0)
            MPI_Comm_free(&part);
    }
    MPI_Intercomm_create(part, 0, WORLD, !rank, 0, &between);
    MPI_Bcast(in, 1, MPI_INT, rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL, between);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 40; i++) {
        MPI_Request request;
        if (rank == 0)
            MPI_Isend(out, 1, MPI_INT, 1, i, between, &request);
        else
            MPI_Irecv(in + i, 1, MPI_INT, rank == 2 ? 0 : MPI_PROC_NULL, i, between, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
END
        same
        flows "0>2=40:160" "1>2=1:4" "2>1=1:12"
        moved Send=2:16/0:0 Recv=0:0/2:16 Bcast=1:4/1:4 Isend=40:160/0:0 Irecv=0:0/40:160
    done
}

@test "MPI 4's large counts and persistent collectives count" {
    use_mpi mpich 2
    mpi_program <<'END'
    MPI_Request request;
    MPI_Count counts[] = {1, 2};
    MPI_Aint places[] = {0, 10};
    MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, counts, places, MPI_INT, WORLD);
    MPI_Allreduce_init(out, in, 3, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
END
    same
    moved Allgatherv_c=2:12/2:24 Start=2:24/2:24
}

@test "a partitioned message counts whole, at each start" {
    use_mpi mpich 2
    mpi_program <<'END'
    MPI_Request request;
    if (rank)
        MPI_Precv_init(in, 2, 16, MPI_INT, 0, 5, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Psend_init(out, 4, 8, MPI_INT, 1, 5, WORLD, MPI_INFO_NULL, &request);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&request);
        if (!rank)
            MPI_Pready_range(0, 3, request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
    MPI_Isendrecv(out, 3, MPI_INT, next, 7, in, 64, MPI_INT, before, 7, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
END
    same
    moved Start=3:384/3:384 Isendrecv=2:24/0:0 # MPICH does not say what the last received
    flows '0>1=4:396' '1>0=1:12'
}

@test "Fortran's calls count once, by their C names, at their own lines" {
    for mpi in openmpi mpich; do
        use_mpi $mpi 2
        for module in mpi mpi_f08; do
            request=integer
            [ $module = mpi ] || request='type(MPI_Request)'
            cat >main.f90 <<END
use $module
$request :: request
integer :: rank, error, box(100) = 1
double precision :: now
call MPI_Init(error)
call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
call MPI_Irecv(box(51:), 50, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request, error)
call MPI_Send(box, 3, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, error)
call MPI_Wait(request, MPI_STATUS_IGNORE, error)
call MPI_Allreduce(MPI_IN_PLACE, box, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
now = MPI_Wtime()
if (rank == 0) print *, box(1), now >= 0
call MPI_Finalize(error)
end
END
            both --wrap=mpi "$MPIFC" -g -w main.f90
            for mode in count profile; do
                WRAP_MODE=$mode same
                counted MPI_{Init,Comm_rank,Irecv,Send,Wait,Allreduce,Wtime,Finalize}=2
            done
            moved Send=2:24/0:0 Irecv=0:0/2:24 Allreduce=2:16/2:16
            holds '.call_sites[] | select(.symbol == "MPI_Send") | .line == 8'
            same_under_wraprun --wrap=mpi
            moved Send=2:24/0:0 Irecv=0:0/2:24 Allreduce=2:16/2:16
        done
    done
}

@test "a binding goes by its C name whichever of its aliases is the shortest, as in MPICH 4.2" {
    cat >binding.c <<'END'
void pmpi_send_(void) {}
void mpi_send_(void) __attribute__((weak, alias("pmpi_send_"))), PMPI_SEND(void) __attribute__((weak, alias("pmpi_send_")));
END
    gcc -c -fPIC binding.c && ar qcs libmpifort.a binding.o && gcc -shared binding.o -o libmpifort.so
    echo 'void mpi_send_(void); int main(void) { mpi_send_(); }' >main.c
    for library in ./libmpifort.{a,so}; do
        WRAP_MPICC=false wrapcc --wrap=mpi main.c "$library" -o wrapped
        rm -rf run && WRAP_OUT=run ./wrapped
        counted MPI_Send=1
    done
}

@test "a binding's call counts once in every mode, from an archive or without a PLT" {
    cat >c.c <<<'int MPI_Barrier(void) { return 1; } int MPI_Wtime(void) { return 2; }'
    cat >binding.c <<<'int MPI_Barrier(void), MPI_Wtime(void); int mpi_barrier_(void) { return MPI_Barrier() + 1; } int mpi_wtime_(void) { return MPI_Wtime(); }'
    gcc -O2 -fPIC -fno-plt -c c.c binding.c
    ar qcs libmpi.a c.o && ar qcs libmpifort.a binding.o
    gcc -shared c.o -o libmpi.so && gcc -shared binding.o ./libmpi.so -o libmpifort.so
    cat >main.c <<'END'
int mpi_barrier_(void), mpi_wtime_(void), MPI_Barrier(void), MPI_Wtime(void);
int main(void)
{
    for (int i = 0; i < 3; i++)
        mpi_barrier_(), MPI_Barrier(), mpi_wtime_(), MPI_Wtime(), mpi_barrier_(), mpi_wtime_();
}
END
    for kind in a so; do
        WRAP_MPICC=false wrapcc --wrap=mpi main.c "./libmpifort.$kind" "./libmpi.$kind" -o wrapped
        for mode in profile count; do
            rm -rf run && WRAP_MODE=$mode WRAP_OUT=run ./wrapped
            counted MPI_Barrier=9 MPI_Wtime=9
        done
    done
}

@test "a binding counts once from whichever place it passes its call on, and C calls keep their counts" {
    echo 'int MPI_Wait(int *status) { return !status; }' >c.c
    cat >binding.c <<'END'
int MPI_Wait(int *status);
int mpi_wait_(int way)
{
    int status;
    if (way == 1)
        return MPI_Wait(&status) + 1;
    return way ? MPI_Wait(0) + 2 : 0;
}
END
    gcc -fPIC -fno-plt -c c.c binding.c
    ar qcs libmpi.a c.o && ar qcs libmpifort.a binding.o
    gcc -shared c.o -o libmpi.so && gcc -shared binding.o ./libmpi.so -o libmpifort.so
    cat >main.c <<'END'
int mpi_wait_(int way), MPI_Wait(int *status);
static void in_fortran(int way) { volatile int deep[64]; deep[0] = mpi_wait_(way); }
/* The binding's return address is left over in this frame. */
static void in_c(void) { int status[256]; MPI_Wait(status); }
int main(void)
{
    for (int i = 0; i < 9; i++)
        in_fortran(i % 3), in_c();
}
END
    for kind in a so; do
        WRAP_MPICC=false wrapcc --wrap=mpi main.c "./libmpifort.$kind" "./libmpi.$kind" -o wrapped
        for mode in profile count; do
            rm -rf run && WRAP_MODE=$mode WRAP_OUT=run ./wrapped
            counted MPI_Wait=18
        done
    done
}

@test "MPI_Pcontrol pauses every library, and the pause is nobody's time" {
    demo_library
    for mpi in openmpi mpich; do
        use_mpi $mpi 2
        WRAP=demo mpi_program libdemo.a <<'END'
    int one(void), two(void);
    MPI_Request request;
    MPI_Irecv(in, 9, MPI_INT, before, 0, WORLD, &request);
    one();
    MPI_Pcontrol(0);
    two();
    MPI_Send(out, 2, MPI_INT, next, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    usleep(500000);
    MPI_Pcontrol(1);
    one();
    MPI_Barrier(WORLD);
END
        wrapcc --wrap=mpi,demo "$MPICC" main.c libdemo.a -o wrapped
        in_every_mode MPI_{Init_thread,Comm_rank,Comm_size,Irecv,Pcontrol,Barrier,Finalize}=2 one=4
        moved Irecv=0:0/2:16
        holds '.program_seconds < 0.5 and (.notes[0] | contains("paused"))'
    done
}

@test "another PMPI tool keeps working, in the program or preloaded" {
    cat >tool.c <<'END'
#include <mpi.h>
#include <stdio.h>
int MPI_Bcast(void *data, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    fputs("the tool saw it\n", stdout);
    return PMPI_Bcast(data, count, type, root, comm);
}
END
    for mpi in openmpi mpich; do
        use_mpi $mpi 2
        mpi_program tool.c <<<'MPI_Bcast(in, 1, MPI_INT, 0, WORLD);'
        same
        contains "$output" "the tool saw it"
        moved Bcast=1:4/1:4
        "$MPICC" -shared -fPIC tool.c -o tool.so
        mpi_program <<<'MPI_Bcast(in, 1, MPI_INT, 0, WORLD);'
        LAUNCH+=(env LD_PRELOAD=./tool.so)
        same
        contains "$output" "the tool saw it"
        holds 'f("MPI_Bcast") | .calls == 2 and .bytes_sent == 4'
    done
}

@test "a static MPI works, and so does one that only another library needs" {
    use_mpi mpich 2
    echo 'int start(void); int main(void) { return start(); }' >main.c
    cat >user.c <<'END'
#include <mpi.h>
int start(void)
{
    int x = 0;
    MPI_Init(0, 0);
    MPI_Bcast(&x, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
END
    "$MPICC" -shared -fPIC user.c -o libuser.so
    both --wrap=mpi gcc main.c ./libuser.so
    same
    moved Bcast=1:4/1:4

    # As Spack has it, only a run path leads to the MPI. Here that is a copy of the system's.
    mkdir private
    cp "$(ldd libuser.so | awk '/libmpi/ { print $3 }')" private
    "$MPICC" -shared -fPIC user.c -Wl,-rpath,"$PWD/private" -o libprivate.so
    run both --wrap=mpi gcc main.c ./libprivate.so
    contains "$output" "only another library's run path leads to it; link with its mpicc"
    rm -r run
    WRAP_OUT=run "${LAUNCH[@]}" ./wrapped
    counted MPI_{Init,Bcast,Finalize}=2
    equal "$(ldd wrapped | grep -c "$PWD/private")" 1
    both --wrap=mpi gcc main.c ./libprivate.so -Wl,-rpath,"$PWD/private"
    same
    moved Bcast=1:4/1:4

    need libmpich.a
    mapfile -t needed < <(ldd "$(cc -print-file-name=libmpich.so)" | awk '$3 ~ /^\// { print $3 }')
    "$MPICC" -c user.c
    both --wrap=mpi gcc main.c user.o -l:libmpich.a "${needed[@]}"
    same
    counted MPI_{Init,Bcast,Finalize}=2
    moved Bcast=1:4/1:4
}

@test "with the header of another MPI, calls are timed, and the report says what is missing" {
    need mpicc.mpich
    use_mpi openmpi 2
    export WRAP_MPICC=mpicc.mpich
    run mpi_program <<<'MPI_Bcast(in, 1, MPI_INT, 0, WORLD);'
    contains "$output" "messages are not recorded; set WRAP_MPICC"
    WRAP_OUT=run run "${LAUNCH[@]}" wraprun --wrap=mpi ./plain
    equal "$status ${#lines[@]}" "0 1"
    holds 'f("MPI_Bcast").calls == 2 and (.notes[0] | contains("no messages"))'
}
