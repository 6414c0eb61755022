/* Part of observer.c: the functions that move data. Each becomes
 * ROW(name, parameters, arguments, before, after). */
// clang-format off
#ifndef TABLE

#define NOTHING (void)0
#define WITH_STATUS MPI_Status own; status = status == MPI_STATUS_IGNORE ? &own : status

/* An operation whose amount is known at once: blocking, non-blocking and persistent. */
#define KNOWN(name, lower, size, parameters, arguments, amount) \
    ROW(name##size, parameters, arguments, NOTHING, record(amount)) \
    ROW(I##lower##size, (LIST parameters, MPI_Request *request), (LIST arguments, request), NOTHING, record(not_waiting(amount)))
#define PERSISTENT(name, size, parameters, arguments, amount) \
    ROW(name##_init##size, (LIST parameters, MPI_Request *request), (LIST arguments, request), NOTHING, keep_amount(*request, not_waiting(amount)))

#define SEND(name, lower, size, Count) \
    SEND_AS(name, lower, size, (const void *buffer, Count count, MPI_Datatype type, int rank, int tag, MPI_Comm comm), (buffer, count, type, rank, tag, comm), message_to(count, type, rank, tag, comm))
#define SEND_AS(name, lower, size, ...) KNOWN(name, lower, size, __VA_ARGS__) PERSISTENT(name, size, __VA_ARGS__)

#if MPI_VERSION >= 4
#define COLLECTIVE(name, lower, size, parameters, arguments, amount) \
    KNOWN(name, lower, size, parameters, arguments, amount) \
    PERSISTENT(name, size, (LIST parameters, MPI_Info info), (LIST arguments, info), amount)
#else
#define COLLECTIVE KNOWN
#endif

/* Common groups of parameters. `n` counts, `t` is a type and `p` places; 1 is out, and 2 in. */
#define OUT(Count) const void *out, Count n1, MPI_Datatype t1
#define IN(Count) void *in, Count n2, MPI_Datatype t2
#define OUT_V(Count, Place) const void *out, const Count *n1, const Place *p1, MPI_Datatype t1
#define IN_V(Count, Place) void *in, const Count *n2, const Place *p2, MPI_Datatype t2
#define OUT_W(Count, Place) const void *out, const Count *n1, const Place *p1, const MPI_Datatype *t1
#define IN_W(Count, Place) void *in, const Count *n2, const Place *p2, const MPI_Datatype *t2
#define REDUCING(Counts) const void *out, void *in, Counts n1, MPI_Datatype t1, MPI_Op op
#define FROM int source, int tag2, MPI_Comm comm

#define TABLE(size, Count, Place) \
    SEND(Send, send, size, Count) \
    SEND(Bsend, bsend, size, Count) \
    SEND(Ssend, ssend, size, Count) \
    SEND(Rsend, rsend, size, Count) \
    ROW(Recv##size, (IN(Count), FROM, MPI_Status *status), (in, n2, t2, source, tag2, comm, status), \
        WITH_STATUS, record(message_of(status, sender_of(status, comm)))) \
    ROW(Irecv##size, (IN(Count), FROM, MPI_Request *request), (in, n2, t2, source, tag2, comm, request), \
        NOTHING, expect_message(*request, source, comm, false)) \
    ROW(Recv_init##size, (IN(Count), FROM, MPI_Request *request), (in, n2, t2, source, tag2, comm, request), \
        NOTHING, expect_message(*request, source, comm, true)) \
    ROW(Mrecv##size, (IN(Count), MPI_Message *message, MPI_Status *status), (in, n2, t2, message, status), \
        WITH_STATUS; const int sender = take_probed(message), record(message_of(status, sender))) \
    ROW(Imrecv##size, (IN(Count), MPI_Message *message, MPI_Request *request), (in, n2, t2, message, request), \
        const bool real_one = message && *message != MPI_MESSAGE_NO_PROC; const int sender = take_probed(message), \
        if (real_one) expect_probed(*request, sender)) \
    ROW(Sendrecv##size, (OUT(Count), int rank, int tag1, IN(Count), FROM, MPI_Status *status), \
        (out, n1, t1, rank, tag1, in, n2, t2, source, tag2, comm, status), \
        WITH_STATUS, exchanges++; record(message_to(n1, t1, rank, tag1, comm)); record(message_of(status, sender_of(status, comm)))) \
    ROW(Sendrecv_replace##size, (IN(Count), int rank, int tag1, FROM, MPI_Status *status), \
        (in, n2, t2, rank, tag1, source, tag2, comm, status), WITH_STATUS; const unsigned before = exchanges, \
        if (exchanges == before) { record(message_to(n2, t2, rank, tag1, comm)); record(message_of(status, sender_of(status, comm))); }) \
    \
    COLLECTIVE(Bcast, bcast, size, (IN(Count), int root, MPI_Comm comm), (in, n2, t2, root, comm), \
        broadcast(EQUAL(n2, t2), role_in(comm, root))) \
    COLLECTIVE(Reduce, reduce, size, (REDUCING(Count), int root, MPI_Comm comm), (out, in, n1, t1, op, root, comm), \
        reduce(EQUAL(n1, t1), role_in(comm, root))) \
    COLLECTIVE(Allreduce, allreduce, size, (REDUCING(Count), MPI_Comm comm), (out, in, n1, t1, op, comm), \
        meeting(both_ways(bytes_of(n1, t1)), n1 > 0, comm)) \
    COLLECTIVE(Scan, scan, size, (REDUCING(Count), MPI_Comm comm), (out, in, n1, t1, op, comm), \
        both_ways(bytes_of(n1, t1))) \
    COLLECTIVE(Exscan, exscan, size, (REDUCING(Count), MPI_Comm comm), (out, in, n1, t1, op, comm), \
        scan_exclusively(EQUAL(n1, t1), everyone(comm))) \
    COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, size, (REDUCING(Count), MPI_Comm comm), (out, in, n1, t1, op, comm), \
        reduce_and_scatter(EQUAL(n1, t1), everyone(comm))) \
    COLLECTIVE(Reduce_scatter, reduce_scatter, size, (REDUCING(const Count *), MPI_Comm comm), (out, in, n1, t1, op, comm), \
        reduce_and_scatter(VARIED(n1, t1), everyone(comm))) \
    COLLECTIVE(Gather, gather, size, (OUT(Count), IN(Count), int root, MPI_Comm comm), (out, n1, t1, in, n2, t2, root, comm), \
        gather(out, EQUAL(n1, t1), EQUAL(n2, t2), role_in(comm, root))) \
    COLLECTIVE(Gatherv, gatherv, size, (OUT(Count), IN_V(Count, Place), int root, MPI_Comm comm), (out, n1, t1, in, n2, p2, t2, root, comm), \
        gather(out, EQUAL(n1, t1), VARIED(n2, t2), role_in(comm, root))) \
    COLLECTIVE(Allgather, allgather, size, (OUT(Count), IN(Count), MPI_Comm comm), (out, n1, t1, in, n2, t2, comm), \
        gather(out, EQUAL(n1, t1), EQUAL(n2, t2), everyone(comm))) \
    COLLECTIVE(Allgatherv, allgatherv, size, (OUT(Count), IN_V(Count, Place), MPI_Comm comm), (out, n1, t1, in, n2, p2, t2, comm), \
        gather(out, EQUAL(n1, t1), VARIED(n2, t2), everyone(comm))) \
    COLLECTIVE(Scatter, scatter, size, (OUT(Count), IN(Count), int root, MPI_Comm comm), (out, n1, t1, in, n2, t2, root, comm), \
        scatter(EQUAL(n1, t1), in, EQUAL(n2, t2), role_in(comm, root))) \
    COLLECTIVE(Scatterv, scatterv, size, (OUT_V(Count, Place), IN(Count), int root, MPI_Comm comm), (out, n1, p1, t1, in, n2, t2, root, comm), \
        scatter(VARIED(n1, t1), in, EQUAL(n2, t2), role_in(comm, root))) \
    COLLECTIVE(Alltoall, alltoall, size, (OUT(Count), IN(Count), MPI_Comm comm), (out, n1, t1, in, n2, t2, comm), \
        exchange(out, EQUAL(n1, t1), EQUAL(n2, t2), everyone(comm))) \
    COLLECTIVE(Alltoallv, alltoallv, size, (OUT_V(Count, Place), IN_V(Count, Place), MPI_Comm comm), (out, n1, p1, t1, in, n2, p2, t2, comm), \
        exchange(out, VARIED(n1, t1), VARIED(n2, t2), everyone(comm))) \
    COLLECTIVE(Alltoallw, alltoallw, size, (OUT_W(Count, Place), IN_W(Count, Place), MPI_Comm comm), (out, n1, p1, t1, in, n2, p2, t2, comm), \
        exchange(out, MIXED(n1, t1), MIXED(n2, t2), everyone(comm))) \
    COLLECTIVE(Neighbor_allgather, neighbor_allgather, size, (OUT(Count), IN(Count), MPI_Comm comm), (out, n1, t1, in, n2, t2, comm), \
        with_neighbours(EQUAL(n1, t1), true, EQUAL(n2, t2), comm)) \
    COLLECTIVE(Neighbor_allgatherv, neighbor_allgatherv, size, (OUT(Count), IN_V(Count, Place), MPI_Comm comm), (out, n1, t1, in, n2, p2, t2, comm), \
        with_neighbours(EQUAL(n1, t1), true, VARIED(n2, t2), comm)) \
    COLLECTIVE(Neighbor_alltoall, neighbor_alltoall, size, (OUT(Count), IN(Count), MPI_Comm comm), (out, n1, t1, in, n2, t2, comm), \
        with_neighbours(EQUAL(n1, t1), false, EQUAL(n2, t2), comm)) \
    COLLECTIVE(Neighbor_alltoallv, neighbor_alltoallv, size, (OUT_V(Count, Place), IN_V(Count, Place), MPI_Comm comm), (out, n1, p1, t1, in, n2, p2, t2, comm), \
        with_neighbours(VARIED(n1, t1), false, VARIED(n2, t2), comm)) \
    COLLECTIVE(Neighbor_alltoallw, neighbor_alltoallw, size, (OUT_W(Count, MPI_Aint), IN_W(Count, MPI_Aint), MPI_Comm comm), (out, n1, p1, t1, in, n2, p2, t2, comm), \
        with_neighbours(MIXED(n1, t1), false, MIXED(n2, t2), comm))

/* MPICH, up to 5.0 at least, leaves another request's status in these. There only the send is known. */
#ifdef OPEN_MPI
#define EXPECT_REPLY expect_message(*request, source, comm, false)
#else
#define EXPECT_REPLY NOTHING
#endif
#define EXCHANGES(size, Count) \
    ROW(Isendrecv##size, (OUT(Count), int rank, int tag1, IN(Count), FROM, MPI_Request *request), \
        (out, n1, t1, rank, tag1, in, n2, t2, source, tag2, comm, request), NOTHING, record(message_to(n1, t1, rank, tag1, comm)); EXPECT_REPLY) \
    ROW(Isendrecv_replace##size, (IN(Count), int rank, int tag1, FROM, MPI_Request *request), \
        (in, n2, t2, rank, tag1, source, tag2, comm, request), NOTHING, record(message_to(n2, t2, rank, tag1, comm)); EXPECT_REPLY)

/* Open MPI's MPI_Sendrecv_replace calls MPI_Sendrecv, and then that has recorded it. */
static _Thread_local unsigned exchanges;

#endif

TABLE(, int, int)
#if MPI_VERSION >= 4
TABLE(_c, MPI_Count, MPI_Aint)
EXCHANGES(_c, MPI_Count)
#endif
/* Open MPI 5 has these of MPI 4, and still calls itself 3.1. */
#if MPI_VERSION >= 4 || (defined OMPI_MAJOR_VERSION && OMPI_MAJOR_VERSION >= 5)
EXCHANGES(, int)
ROW(Psend_init, (const void *out, int parts, MPI_Count n1, MPI_Datatype t1, int rank, int tag1, MPI_Comm comm, MPI_Info info, MPI_Request *request), \
    (out, parts, n1, t1, rank, tag1, comm, info, request), NOTHING, keep_amount(*request, message_to(parts * n1, t1, rank, tag1, comm)))
ROW(Precv_init, (void *in, int parts, MPI_Count n2, MPI_Datatype t2, FROM, MPI_Info info, MPI_Request *request), \
    (in, parts, n2, t2, source, tag2, comm, info, request), NOTHING, expect_message(*request, source, comm, true))
#endif

ROW(Init, (int *count, char ***words), (count, words), NOTHING, meet_world())
ROW(Init_thread, (int *count, char ***words, int level, int *given), (count, words, level, given), NOTHING, meet_world())
ROW(Barrier, (MPI_Comm comm), (comm), NOTHING, record(meeting(both_ways(0), true, comm)))
ROW(Mprobe, (FROM, MPI_Message *message, MPI_Status *status), (source, tag2, comm, message, status), WITH_STATUS, note_probed(*message, sender_of(status, comm)))
ROW(Improbe, (FROM, int *flag, MPI_Message *message, MPI_Status *status), (source, tag2, comm, flag, message, status), WITH_STATUS, if (*flag) note_probed(*message, sender_of(status, comm)))
ROW(Start, (MPI_Request *request), (request), NOTHING, start_all(1, request))
ROW(Startall, (int count, MPI_Request *requests), (count, requests), NOTHING, start_all(count, requests))
ROW(Request_free, (MPI_Request *request), (request), Pending known = recall((Handle)(request ? *request : MPI_REQUEST_NULL)), forget(&known))
// clang-format on
