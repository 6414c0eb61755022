/* A run, with its processes and threads added up. Every report is a view of this. All text in it is
 * printable (words_printable), and times are in seconds. */
#ifndef WRAP_MODEL_H
#define WRAP_MODEL_H

#include "lib/run/sites.h"
#include "lib/run/spread.h"
#include "runtime/layout.h"

typedef struct {
    uint64_t messages_sent, bytes_sent, messages_received, bytes_received;
    uint64_t smallest, largest; /* of the messages, if there are any */
} Traffic;

typedef struct {
    uint64_t calls;
    uint64_t untimed_calls; /* of those, the ones that wrapprof control had only counted */
    double inclusive, exclusive;
    double helpers;           /* of `inclusive`, what other threads than the caller's spent */
    double shortest, longest; /* both 0 if no call was seen to end */
    unsigned flags;           /* WRAP_NODE_…, of any part */
    Traffic traffic;
    uint64_t inclusive_counts[WRAP_MAX_COUNTERS], exclusive_counts[WRAP_MAX_COUNTERS];
} Figures;

/* A rank that lacks the row counts as zero in its spread. */
typedef struct {
    char *name;
    char *settings;    /* its scope and filters, in words */
    GPtrArray *unseen; /* functions of a shared library whose calls by address were not seen */
    unsigned number;
    bool observed;    /* MPI or OpenMP, where time is mostly waiting for others */
    bool own;         /* holds the program's regions, whose time is the program's */
    GBytes *fields;   /* of its first record */
    GPtrArray *homes; /* the RunModules that are known to hold its functions */
    GHashTable *functions;
    Figures figures;
    Spread spread;
} Library;

typedef struct {
    Library *library;
    char *symbol, *name;
    unsigned number;
    unsigned flags; /* WRAP_FUNCTION_… */
    Figures figures;
    Spread spread;
    Spread threads;           /* over those that called it */
    GHashTable *by_arguments; /* of ArgumentRow, or nullptr */
} RunFunction;

/* A function's calls from one source line, by any path. */
typedef struct {
    RunFunction *function;
    const Site *site; /* nullptr if it is not known, or was not asked for */
    Figures figures;
    Spread spread;
} CallSite;

typedef struct Node {
    struct Node *parent, *first_child, *next_sibling;
    RunFunction *function; /* nullptr for the root, whose own time is the program's */
    const Site *site;
    CallSite *call_site;
    Library
        *owner; /* of its own time: its function's library, or for a region's work the one above */
    unsigned number, depth;
    /* Only the outermost call of a function, from a site or into a library adds to that's
     * inclusive time. */
    bool opens_function, opens_site, opens_library;
    Figures figures;
    Spread spread;
} Node;

typedef struct {
    const Node *node; /* the innermost; those above it are open too */
    uint64_t pid, tid;
    uint32_t rank;  /* or WRAP_NO_RANK */
    double seconds; /* for which it has been open, as far as is known */
} OpenCall;

/* Point-to-point messages, between ranks of the whole launch. */
typedef struct {
    uint32_t from, to;
    uint64_t messages, bytes;
} Flow;

typedef struct {
    char *path, *command, *host, *job, *program_name;
    bool refiltered;    /* by wrapprof control */
    char *selection;    /* the one rank or thread that was read, in words; or nullptr */
    GPtrArray *filters; /* those applied at run time */
    GPtrArray *notes;   /* left by the runtime */
    GPtrArray *counters;
    uint64_t start_unix_ns, end_unix_ns;
    uint64_t oldest_copy_unix_ns; /* of the unfinished processes known by a checkpoint; or 0 */
    WrapMode mode;                /* the coarsest of its processes' */
    unsigned processes, unfinished, stunted, unreadable;
    uint64_t calls, threads, merged_threads;
    Traffic traffic;
    GHashTable *launches;
    double overhead, paused;
    double tick; /* light mode's step, as a call is likely to meet it */

    /* The ranks that were read, in order. Without a launcher, each process is one. */
    GArray *members;
    uint32_t ranks; /* in the launch, or 0 without a launcher */
    uint32_t missing_ranks;

    Library *program; /* stands for its own code, and is none of `libraries` */
    GPtrArray *libraries, *functions, *call_sites;
    GPtrArray *known_libraries; /* also those that were loaded and never called */
    GPtrArray *nodes;           /* parents before their children, the root first */
    GArray *open_calls, *flows;
    Sites *sites;
    GHashTable *node_index, *site_index;
} Run;

Run *run_new(const char *path);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* These find what is equal, or add it. `flags` are those of the file's record. */
Library *run_library(Run *run, const char *name, const char *settings);
RunFunction *run_function(Run *run, Library *library, const char *symbol, unsigned flags);
Node *run_node(Run *run, Node *parent, RunFunction *function, const Site *site, unsigned flags);

void traffic_add(Traffic *sum, const Traffic *part);
void figures_add(Figures *sum, const Figures *part);

/* Ends a rank. `touched` lists the spreads of the nodes that it has added to, and is emptied. */
void run_end_member(Run *run, GPtrArray *touched, uint32_t rank);
/* Works out the inclusive figures, and all of those above the nodes. Call it once. */
void run_add_up(Run *run);

/* Says whether a row with these WRAP_FUNCTION_… flags is no function. */
static inline bool flags_are_of_label(unsigned flags)
{
    return (flags & (WRAP_FUNCTION_REGION | WRAP_FUNCTION_SOURCE)) == WRAP_FUNCTION_REGION;
}

/* In the calling thread, like the shortest and the longest. */
static inline double figures_per_call(const Figures *figures)
{
    return (figures->inclusive - figures->helpers) /
           (double)MAX(figures->calls - figures->untimed_calls, 1);
}

/* A new string by which the same function is known in another run. */
static inline char *run_function_key(const RunFunction *function)
{
    return g_strconcat(function->library->name, "\n", function->symbol, nullptr);
}

static inline Node *run_root(const Run *run)
{
    return run->nodes->pdata[0];
}

static inline double run_wall_seconds(const Run *run)
{
    return 1e-9 * (double)(run->end_unix_ns - MIN(run->end_unix_ns, run->start_unix_ns));
}

static inline bool run_is_complete(const Run *run)
{
    return !run->unfinished && !run->stunted && !run->unreadable && !run->missing_ranks;
}

bool library_is_shared(const Library *library);

static inline bool traffic_exists(const Traffic *traffic)
{
    return traffic->messages_sent || traffic->messages_received;
}

/* The standard error of a time that light mode measured over so many calls. */
double run_error(const Run *run, double seconds, uint64_t calls);

#endif
