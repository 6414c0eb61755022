/* The observer for MPI: it records messages and bytes. It is compiled on the user's machine, as one
 * unit, by the compiler wrapper of the MPI in use. Fortran's bindings reach it through the C
 * functions that they call. */
#include "../../observer.h"

#include <mpi.h>
#include <string.h>

/* Calls from this section are not counted. */
#define OWN __attribute__((section("wrapcc_mpi")))
/* For what passes a struct by value: a copy of fields that were just written waits for all stores,
 * and so for those of the message. */
#define IN_PLACE __attribute__((always_inline)) inline
extern const char code_start[] __asm__("__start_wrapcc_mpi") __attribute__((visibility("hidden")));
extern const char code_end[] __asm__("__stop_wrapcc_mpi") __attribute__((visibility("hidden")));

static const WrapServices *services;

#include "messages.h"

#include "collectives.h"
#include "requests.h"

#define LIST(...) __VA_ARGS__
#define CALL(name, arguments) ((__typeof__(MPI_##name) *)wrap_real(real)) arguments

/* `before` may change the arguments; `after` follows a call that succeeded. */
#define DEFINE(name, parameters, arguments, before, after)        \
    OWN static int observe_##name(WrapReal real, LIST parameters) \
    {                                                             \
        before;                                                   \
        const int result = CALL(name, arguments);                 \
        if (result == MPI_SUCCESS) {                              \
            after;                                                \
        }                                                         \
        return result;                                            \
    }

#define ROW DEFINE
#include "table.h"
#undef ROW

/* A request can be used up by a call that fails, so these look at the requests in any case. */
#define COMPLETING(name, parameters, arguments, count, requests, statuses, ignored, room, done, \
                   which)                                                                       \
    OWN static int observe_##name(WrapReal real, LIST parameters)                               \
    {                                                                                           \
        Completion completion;                                                                  \
        if (!completion_start(&completion, count, requests, &(statuses), ignored, room))        \
            return CALL(name, arguments);                                                       \
        const int result = CALL(name, arguments);                                               \
        const int reported = result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS ? (done) : 0; \
        completion_end(&completion, requests, statuses, reported, which, result);               \
        return result;                                                                          \
    }

// clang-format off
COMPLETING(Wait, (MPI_Request *r, MPI_Status *s), (r, s), 1, r, s, MPI_STATUS_IGNORE, 1, 1, NULL)
COMPLETING(Test, (MPI_Request *r, int *flag, MPI_Status *s), (r, flag, s), 1, r, s, MPI_STATUS_IGNORE, 1, !!*flag, NULL)
COMPLETING(Waitany, (int n, MPI_Request *r, int *i, MPI_Status *s), (n, r, i, s), n, r, s, MPI_STATUS_IGNORE, 1, *i != MPI_UNDEFINED, i)
COMPLETING(Testany, (int n, MPI_Request *r, int *i, int *flag, MPI_Status *s), (n, r, i, flag, s), n, r, s, MPI_STATUS_IGNORE, 1, *flag && *i != MPI_UNDEFINED, i)
COMPLETING(Waitall, (int n, MPI_Request *r, MPI_Status *s), (n, r, s), n, r, s, MPI_STATUSES_IGNORE, n, n, NULL)
COMPLETING(Testall, (int n, MPI_Request *r, int *flag, MPI_Status *s), (n, r, flag, s), n, r, s, MPI_STATUSES_IGNORE, n, *flag ? n : 0, NULL)
COMPLETING(Waitsome, (int n, MPI_Request *r, int *m, int *i, MPI_Status *s), (n, r, m, i, s), n, r, s, MPI_STATUSES_IGNORE, n, *m, i)
COMPLETING(Testsome, (int n, MPI_Request *r, int *m, int *i, MPI_Status *s), (n, r, m, i, s), n, r, s, MPI_STATUSES_IGNORE, n, *m, i)
// clang-format on

/* Levels other than 0 and 1 mean nothing here. */
OWN static int observe_Pcontrol(WrapReal real, int level)
{
    if (level == 0 || level == 1)
        services->pause(!level);
    return CALL(Pcontrol, (level));
}

/* Open MPI's handles are pointers, and those of MPICH and its relatives numbers. */
OWN static bool start(const WrapServices *given, const WrapDescriptor *function)
{
    (void)function;
    static char version[8192 + MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    PMPI_Get_library_version(version, &length);
    services = given;
    return !strstr(version, "Open MPI") || sizeof(MPI_Comm) == sizeof(void *);
}

#define WATCH(name, ...) {"MPI_" #name, (WrapCode *)observe_##name},
static const WrapWatch watches[] = {
// clang-format off
#define ROW WATCH
#include "table.h"
    WATCH(Wait, ) WATCH(Waitany, ) WATCH(Waitall, ) WATCH(Waitsome, )
    WATCH(Test, ) WATCH(Testany, ) WATCH(Testall, ) WATCH(Testsome, )
    WATCH(Pcontrol, )
    {NULL, NULL},
    // clang-format on
};

__attribute__((used)) static const WrapObserver observer = {
    .name = "mpi", .start = start, .watches = watches, .code = code_start, .code_end = code_end};
WRAP_ANNOUNCE(observer);
