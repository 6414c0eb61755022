/* Part of observer.c: what a collective takes from a rank's send buffer and puts in its receive
 * buffer. With MPI_IN_PLACE that is as much as without. Arguments that MPI ignores on a rank may
 * hold anything there, and are not looked at. */

typedef struct {
    int rank, size;
    int peers; /* in the other group of an intercommunicator, else `size` */
    bool is_root;
    bool is_leaf; /* it takes part other than as the root; within one group the root does too */
} Role;

OWN static Role role_in(MPI_Comm communicator, int root)
{
    Role role = {.peers = count_peers(communicator)};
    PMPI_Comm_rank(communicator, &role.rank);
    PMPI_Comm_size(communicator, &role.size);
    const bool between = is_between_groups(communicator);
    role.is_root = root == (between ? MPI_ROOT : role.rank);
    role.is_leaf = !between || (root != MPI_ROOT && root != MPI_PROC_NULL);
    return role;
}

OWN static Amount collective(uint64_t sent, uint64_t received)
{
    return (Amount){.sends = sent > 0,
                    .peer = NOBODY,
                    .receives = received > 0,
                    .sent = sent,
                    .received = received,
                    .is_collective = true};
}

/* One block for each peer. */
typedef struct {
    MPI_Count count; /* of each, unless there are `counts` */
    const void *counts;
    size_t width;      /* of one of `counts` */
    MPI_Datatype type; /* of each, unless there are `types` */
    const MPI_Datatype *types;
} Blocks;

#define EQUAL(number, kind) ((Blocks){.count = (number), .type = (kind)})
#define VARIED(numbers, kind) \
    ((Blocks){.counts = (numbers), .width = sizeof *(numbers), .type = (kind)})
#define MIXED(numbers, kinds) \
    ((Blocks){.counts = (numbers), .width = sizeof *(numbers), .types = (kinds)})

OWN static MPI_Count count_in(Blocks blocks, int i)
{
    return !blocks.counts                ? blocks.count
           : blocks.width == sizeof(int) ? ((const int *)blocks.counts)[i]
                                         : ((const MPI_Count *)blocks.counts)[i];
}

OWN static uint64_t one_block(Blocks blocks, int i)
{
    return bytes_of(count_in(blocks, i), blocks.types ? blocks.types[i] : blocks.type);
}

OWN static uint64_t all_blocks(Blocks blocks, int number)
{
    if (!blocks.counts)
        return bytes_of(blocks.count * number, blocks.type);
    uint64_t sum = 0;
    for (int i = 0; i < number; i++)
        sum += blocks.types ? one_block(blocks, i) : (uint64_t)count_in(blocks, i);
    return blocks.types ? sum : bytes_of((MPI_Count)sum, blocks.type);
}

OWN static Amount broadcast(Blocks data, Role role)
{
    return collective(role.is_root ? one_block(data, 0) : 0,
                      role.is_leaf && !role.is_root ? one_block(data, 0) : 0);
}

OWN static Amount reduce(Blocks data, Role role)
{
    return collective(role.is_leaf ? one_block(data, 0) : 0, role.is_root ? one_block(data, 0) : 0);
}

OWN static Amount both_ways(uint64_t bytes)
{
    return collective(bytes, bytes);
}

/* Where all ranks meet, a trace can set their clocks. */
OWN static Amount meeting(Amount amount, bool all_wait, MPI_Comm communicator)
{
    amount.synchronises = all_wait && communicator == MPI_COMM_WORLD;
    return amount;
}

static IN_PLACE Amount not_waiting(Amount amount)
{
    amount.synchronises = false;
    return amount;
}

OWN static Amount gather(const void *buffer, Blocks own, Blocks all, Role role)
{
    return collective(!role.is_leaf            ? 0
                      : buffer == MPI_IN_PLACE ? one_block(all, role.rank)
                                               : one_block(own, 0),
                      role.is_root ? all_blocks(all, role.peers) : 0);
}

OWN static Amount scatter(Blocks all, const void *buffer, Blocks own, Role role)
{
    const Amount mirrored = gather(buffer, own, all, role);
    return collective(mirrored.received, mirrored.sent);
}

OWN static Role everyone(MPI_Comm communicator)
{
    Role role = role_in(communicator, 0);
    role.is_root = role.is_leaf = true;
    return role;
}

OWN static Amount exchange(const void *buffer, Blocks out, Blocks in, Role role)
{
    return collective(all_blocks(buffer == MPI_IN_PLACE ? in : out, role.peers),
                      all_blocks(in, role.peers));
}

OWN static Amount reduce_and_scatter(Blocks data, Role role)
{
    return collective(all_blocks(data, role.size), one_block(data, role.rank));
}

OWN static Amount scan_exclusively(Blocks data, Role role)
{
    return collective(one_block(data, 0), role.rank ? one_block(data, 0) : 0);
}

/* A gather has one block for all its neighbours. At the edge of a grid, some are missing. */
OWN static Amount with_neighbours(Blocks out, bool gathers, Blocks in, MPI_Comm communicator)
{
    int topology = MPI_UNDEFINED, sources = 0, targets = 0, other = 0;
    uint64_t sent = 0, received = 0;
    PMPI_Topo_test(communicator, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(communicator, &other);
        for (int i = 0; i < 2 * other; i++) {
            int sides[2];
            PMPI_Cart_shift(communicator, i / 2, 1, &sides[0], &sides[1]);
            sent += sides[i % 2] == MPI_PROC_NULL ? 0 : one_block(out, i);
            received += sides[i % 2] == MPI_PROC_NULL ? 0 : one_block(in, i);
        }
    } else {
        if (topology == MPI_GRAPH) {
            PMPI_Comm_rank(communicator, &other);
            PMPI_Graph_neighbors_count(communicator, other, &sources);
            targets = sources;
        } else {
            PMPI_Dist_graph_neighbors_count(communicator, &sources, &targets, &other);
        }
        sent = all_blocks(out, targets);
        received = all_blocks(in, sources);
    }
    return collective(gathers && sent ? one_block(out, 0) : sent, received);
}
