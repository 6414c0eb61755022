/* Part of observer.c: the sizes of messages, who they go to, and adding them up. */
#include <stdlib.h>

/* What one operation moves. An unknown peer, as of a collective, is NOBODY. */
typedef struct {
    bool sends;
    int peer;
    bool receives; /* apart from `sends`, or one load would test both, and wait as a copy does */
    int tag;
    uint64_t sent, received;
    bool is_collective, synchronises;
} Amount;

enum { NOBODY = -1 };

static int world_size; /* 0 until MPI_Init */
static WrapPeer **peers;
static int ranks_key = MPI_KEYVAL_INVALID;
static bool one_at_a_time, locked, tracing;

/* No MPI function is called under the lock. */
OWN static void lock(void)
{
    while (!one_at_a_time && __atomic_test_and_set(&locked, __ATOMIC_ACQUIRE))
        continue;
}

OWN static void unlock(void)
{
    __atomic_clear(&locked, __ATOMIC_RELEASE);
}

OWN static int forget_ranks(MPI_Comm communicator, int key, void *ranks, void *unused)
{
    (void)communicator;
    (void)key;
    (void)unused;
    free(ranks);
    return MPI_SUCCESS;
}

OWN static void meet_world(void)
{
    int rank = 0, size = 0, level = MPI_THREAD_MULTIPLE;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Query_thread(&level);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_ranks, &ranks_key, NULL);
    tracing = services->is_tracing();
    one_at_a_time = level != MPI_THREAD_MULTIPLE;
    peers = calloc((size_t)size, sizeof(WrapPeer *));
    world_size = peers ? size : 0;
    services->set_rank((uint32_t)rank, (uint32_t)size);
}

OWN static bool is_between_groups(MPI_Comm communicator)
{
    int is_between = 0;
    PMPI_Comm_test_inter(communicator, &is_between);
    return is_between;
}

OWN static int count_peers(MPI_Comm communicator)
{
    int size = 0;
    if (is_between_groups(communicator))
        PMPI_Comm_remote_size(communicator, &size);
    else
        PMPI_Comm_size(communicator, &size);
    return size;
}

OWN static MPI_Group peers_of(MPI_Comm communicator)
{
    MPI_Group group = MPI_GROUP_NULL;
    if (is_between_groups(communicator))
        PMPI_Comm_remote_group(communicator, &group);
    else
        PMPI_Comm_group(communicator, &group);
    return group;
}

OWN static int translate_in(MPI_Group group, int rank)
{
    MPI_Group world;
    int result = MPI_UNDEFINED;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, 1, &rank, world, &result);
    PMPI_Group_free(&world);
    return result == MPI_UNDEFINED ? NOBODY : result;
}

OWN static int translate(MPI_Comm communicator, int rank)
{
    MPI_Group group = peers_of(communicator);
    const int result = translate_in(group, rank);
    PMPI_Group_free(&group);
    return result;
}

/* A communicator's attribute holds 2 more than each world rank that has been asked for. */
OWN static int world_rank(MPI_Comm communicator, int rank)
{
    static bool creating;
    if (!world_size || communicator == MPI_COMM_WORLD)
        return world_size ? rank : NOBODY;
    int *ranks = NULL, found = 0;
    PMPI_Comm_get_attr(communicator, ranks_key, &ranks, &found);
    if (!found && !__atomic_test_and_set(&creating, __ATOMIC_ACQUIRE)) {
        PMPI_Comm_get_attr(communicator, ranks_key, &ranks, &found);
        if (!found && (ranks = calloc((size_t)count_peers(communicator), sizeof *ranks)))
            found = PMPI_Comm_set_attr(communicator, ranks_key, ranks) == MPI_SUCCESS;
        __atomic_clear(&creating, __ATOMIC_RELEASE);
    }
    if (!found)
        return translate(communicator, rank);
    if (!ranks[rank])
        ranks[rank] = translate(communicator, rank) + 2;
    return ranks[rank] - 2;
}

/* With a count of 0 the type need not be one. */
OWN static uint64_t bytes_of(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

static IN_PLACE Amount message_to(MPI_Count count, MPI_Datatype type, int rank, int tag,
                                  MPI_Comm communicator)
{
    if (rank == MPI_PROC_NULL)
        return (Amount){.peer = NOBODY};
    return (Amount){.sends = true,
                    .tag = tag,
                    .peer = world_rank(communicator, rank),
                    .sent = bytes_of(count, type)};
}

/* A status holds bytes, in every MPI, so the type of the receive is not needed: it may be freed. */
static IN_PLACE Amount message_of(const MPI_Status *status, int peer)
{
    if (status->MPI_SOURCE == MPI_PROC_NULL)
        return (Amount){.peer = NOBODY};
    int small = MPI_UNDEFINED;
    PMPI_Get_count(status, MPI_BYTE, &small); /* much the quicker */
    MPI_Count size = small;
    if (small == MPI_UNDEFINED)
        PMPI_Get_elements_x(status, MPI_BYTE, &size);
    return (Amount){.receives = true,
                    .peer = peer,
                    .tag = status->MPI_TAG,
                    .received = size > 0 ? (uint64_t)size : 0};
}

/* Only a trace needs to know the sender. */
OWN static int sender_of(const MPI_Status *status, MPI_Comm communicator)
{
    return tracing && status->MPI_SOURCE != MPI_PROC_NULL
               ? world_rank(communicator, status->MPI_SOURCE)
               : NOBODY;
}

OWN static void trace(const Amount *amount)
{
    if (amount->is_collective)
        services->trace(WRAP_EVENT_COLLECTIVE, amount->sent, amount->received,
                        amount->synchronises);
    else if (amount->peer != NOBODY)
        services->trace(amount->sends ? WRAP_EVENT_SEND : WRAP_EVENT_RECEIVE,
                        (uint32_t)amount->peer, (uint32_t)amount->tag,
                        amount->sent + amount->received);
}

OWN static void add_size(WrapTraffic *traffic, uint64_t size)
{
    traffic->smallest = size < traffic->smallest ? size : traffic->smallest;
    traffic->largest = size > traffic->largest ? size : traffic->largest;
}

OWN static void add_to(WrapTraffic *traffic, const Amount *amount)
{
    if (tracing)
        trace(amount);
    if (!traffic)
        return;
    lock();
    if (amount->sends) {
        traffic->messages_sent++;
        traffic->bytes_sent += amount->sent;
        add_size(traffic, amount->sent);
    }
    if (amount->receives) {
        traffic->messages_received++;
        traffic->bytes_received += amount->received;
        add_size(traffic, amount->received);
    }
    if (amount->sends && amount->peer >= 0 && amount->peer < world_size &&
        (peers[amount->peer] || (peers[amount->peer] = services->peer((uint32_t)amount->peer)))) {
        peers[amount->peer]->messages++;
        peers[amount->peer]->bytes += amount->sent;
    }
    unlock();
}

static IN_PLACE void record(Amount amount)
{
    if (amount.sends || amount.receives || amount.synchronises)
        add_to(amount.sends || amount.receives ? services->traffic() : NULL, &amount);
}
