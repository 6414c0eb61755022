/* Part of observer.c: the requests whose amount comes later. A receive's goes to the call that
 * posted it, and a persistent request's to the MPI_Start. */

typedef struct {
    uint64_t serial; /* 0 for none; a handle may be reused before its end is noted */
    MPI_Request handle;
    bool persistent;
    bool is_receive;
    Amount amount;        /* of each start */
    WrapTraffic *traffic; /* of a receive under way */
} Pending;

/* Open addressing, at most half full. */
static Pending *pending;
static size_t pending_count, pending_mask;

OWN static size_t home_of(MPI_Request handle)
{
    return (size_t)((uintptr_t)handle * 0x9e3779b97f4a7c15U >> 32) & pending_mask;
}

OWN static Pending *place_of(MPI_Request handle)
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

OWN static void remember(Pending request)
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

OWN static Pending recall(MPI_Request handle)
{
    lock();
    const Pending request = pending ? *place_of(handle) : (Pending){0};
    unlock();
    return request;
}

/* Later entries move up, so that no search stops short of them. */
OWN static void forget(const Pending *request)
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
}

OWN static void expect_message(MPI_Request handle, bool is_from_nobody)
{
    WrapTraffic *traffic = is_from_nobody ? NULL : services->traffic();
    if (traffic)
        remember((Pending){.handle = handle, .is_receive = true, .traffic = traffic});
}

OWN static void keep_receive(MPI_Request handle, int source)
{
    remember(
        (Pending){.handle = handle, .persistent = true, .is_receive = source != MPI_PROC_NULL});
}

OWN static void keep_amount(MPI_Request handle, Amount amount)
{
    remember((Pending){.handle = handle, .persistent = true, .amount = amount});
}

OWN static void start_all(int count, const MPI_Request *handles)
{
    for (int i = 0; i < count; i++) {
        Pending request = recall(handles[i]);
        if (request.serial && request.is_receive) {
            request.traffic = services->traffic();
            remember(request);
        } else if (request.serial) {
            record(request.amount);
        }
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
        completion->requests[i] = recall(handles[i]);
        any |= completion->requests[i].serial && completion->requests[i].traffic;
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
        if (!request->serial || !request->traffic || error == MPI_ERR_PENDING)
            continue;
        if (error == MPI_SUCCESS && PMPI_Test_cancelled(&statuses[i], &cancelled) == MPI_SUCCESS &&
            !cancelled)
            add_to(request->traffic, message_of(&statuses[i]));
        request->traffic = NULL;
        if (request->persistent)
            remember(*request);
    }
    for (int i = 0; i < completion->count; i++)
        if (handles[i] == MPI_REQUEST_NULL && completion->requests[i].serial)
            forget(&completion->requests[i]);
    completion_free(completion);
}
