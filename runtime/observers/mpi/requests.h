/* Part of observer.c: the requests whose amount comes later. A receive's goes to the call that
 * posted it, and a persistent request's to the MPI_Start. */

typedef uintptr_t Handle; /* of a request, or of a message that a probe has matched */

typedef struct {
    uint64_t serial; /* 0 for none; a handle may be reused before its end is noted */
    Handle handle;
    bool persistent;
    bool is_receive, under_way;
    /* For a trace, a receive from any source: */
    bool in_world, has_group;
    MPI_Group group;
    Amount amount;        /* of each start; of a receive, only the peer */
    WrapTraffic *traffic; /* of a receive under way */
} Pending;

/* Open addressing, at most half full. */
static Pending *pending;
static size_t pending_count, pending_mask;

OWN static size_t home_of(Handle handle)
{
    return (size_t)(handle * 0x9e3779b97f4a7c15U >> 32) & pending_mask;
}

OWN static Pending *place_of(Handle handle)
{
    size_t i = home_of(handle);
    while (pending[i].serial && pending[i].handle != handle)
        i = (i + 1) & pending_mask;
    return &pending[i];
}

OWN static bool make_room(void)
{
    if (2 * pending_count < pending_mask)
        return true;
    Pending *old = pending, *larger = calloc(2 * pending_mask + 66, sizeof *larger);
    if (!larger)
        return false;
    const size_t old_size = old ? pending_mask + 1 : 0;
    pending = larger;
    pending_mask = old ? 2 * pending_mask + 1 : 63;
    for (size_t i = 0; i < old_size; i++)
        if (old[i].serial)
            *place_of(old[i].handle) = old[i];
    free(old);
    return true;
}

static IN_PLACE void remember(Pending request)
{
    static uint64_t last_serial;
    lock();
    if (make_room()) {
        Pending *place = place_of(request.handle);
        pending_count += !place->serial;
        *place = request;
        place->serial = ++last_serial;
    }
    unlock();
}

static IN_PLACE Pending recall(Handle handle)
{
    lock();
    const Pending request = pending ? *place_of(handle) : (Pending){0};
    unlock();
    return request;
}

/* Later entries move up, so that no search stops short of them. */
OWN static void forget(Pending *request)
{
    lock();
    if (request->serial && place_of(request->handle)->serial == request->serial) {
        size_t gap = (size_t)(place_of(request->handle) - pending);
        for (size_t i = (gap + 1) & pending_mask; pending[i].serial; i = (i + 1) & pending_mask)
            if (((i - home_of(pending[i].handle)) & pending_mask) >= ((i - gap) & pending_mask)) {
                pending[gap] = pending[i];
                gap = i;
            }
        pending[gap].serial = 0;
        pending_count--;
    }
    unlock();
    if (request->serial && request->has_group)
        PMPI_Group_free(&request->group);
}

static IN_PLACE void post(Pending request)
{
    request.traffic = services->traffic();
    request.under_way = true;
    remember(request);
}

/* The communicator may be freed before the message is here, so its group is kept. */
OWN static void expect_message(MPI_Request handle, int source, MPI_Comm communicator,
                               bool persistent)
{
    if (source == MPI_PROC_NULL)
        return;
    Pending request = {.handle = (Handle)handle,
                       .persistent = persistent,
                       .is_receive = true,
                       .amount.peer = NOBODY};
    request.in_world = tracing && communicator == MPI_COMM_WORLD;
    request.has_group = tracing && !request.in_world && source == MPI_ANY_SOURCE;
    if (request.has_group)
        request.group = peers_of(communicator);
    else if (tracing && !request.in_world)
        request.amount.peer = world_rank(communicator, source);
    (persistent ? remember : post)(request);
}

OWN static int sender_for(const Pending *request, const MPI_Status *status)
{
    return request->in_world    ? status->MPI_SOURCE
           : request->has_group ? translate_in(request->group, status->MPI_SOURCE)
                                : request->amount.peer;
}

/* MPICH numbers a message as it does the request that will receive it, so the key differs. */
OWN static void note_probed(MPI_Message message, int sender)
{
    if (sender != NOBODY)
        remember((Pending){.handle = ~(Handle)message, .amount.peer = sender});
}

OWN static int take_probed(const MPI_Message *message)
{
    Pending known = tracing && message ? recall(~(Handle)*message) : (Pending){0};
    forget(&known);
    return known.serial ? known.amount.peer : NOBODY;
}

OWN static void expect_probed(MPI_Request handle, int sender)
{
    post((Pending){.handle = (Handle)handle, .is_receive = true, .amount.peer = sender});
}

OWN static void keep_amount(MPI_Request handle, Amount amount)
{
    remember((Pending){.handle = (Handle)handle, .persistent = true, .amount = amount});
}

OWN static void start_all(int count, const MPI_Request *handles)
{
    for (int i = 0; i < count; i++) {
        Pending request = recall((Handle)handles[i]);
        if (request.serial && request.is_receive)
            post(request);
        else if (request.serial)
            record(request.amount);
    }
}

enum { FEW = 16 };

/* The requests of a wait or a test, as they were before it. */
typedef struct {
    int count;
    Pending *requests;
    MPI_Status *own_statuses;
    Pending few_requests[FEW];
    MPI_Status few_statuses[FEW];
} Completion;

OWN static void completion_free(const Completion *completion)
{
    if (completion->count > FEW) {
        free(completion->requests);
        free(completion->own_statuses);
    }
}

/* Returns false if no receive is under way among them. Else makes sure of `room` statuses. */
OWN static bool completion_start(Completion *completion, int count, const MPI_Request *handles,
                                 MPI_Status **statuses, const MPI_Status *ignored, int room)
{
    if (!pending_count || !handles || count <= 0)
        return false;
    completion->count = count;
    completion->requests =
        count > FEW ? malloc((size_t)count * sizeof(Pending)) : completion->few_requests;
    completion->own_statuses =
        count > FEW ? malloc((size_t)room * sizeof(MPI_Status)) : completion->few_statuses;
    bool any = false;
    for (int i = 0; completion->requests && completion->own_statuses && i < count; i++) {
        completion->requests[i] = recall((Handle)handles[i]);
        any |= completion->requests[i].serial && completion->requests[i].under_way;
    }
    if (!any)
        completion_free(completion);
    else if (*statuses == ignored)
        *statuses = completion->own_statuses;
    return any;
}

/* The first `done` statuses are those of the requests at `places`, or else of the first ones. */
OWN static void completion_end(const Completion *completion, const MPI_Request *handles,
                               const MPI_Status *statuses, int done, const int *places, int result)
{
    for (int i = 0; i < done; i++) {
        Pending *request = &completion->requests[places ? places[i] : i];
        const int error = result == MPI_SUCCESS ? result : statuses[i].MPI_ERROR;
        int cancelled = 0;
        if (!request->serial || !request->under_way || error == MPI_ERR_PENDING)
            continue;
        if (error == MPI_SUCCESS && PMPI_Test_cancelled(&statuses[i], &cancelled) == MPI_SUCCESS &&
            !cancelled) {
            const Amount amount = message_of(&statuses[i], sender_for(request, &statuses[i]));
            add_to(request->traffic, &amount);
        }
        request->under_way = false;
        if (request->persistent)
            remember(*request);
    }
    for (int i = 0; i < completion->count; i++)
        if (handles[i] == MPI_REQUEST_NULL && completion->requests[i].serial)
            forget(&completion->requests[i]);
    completion_free(completion);
}
