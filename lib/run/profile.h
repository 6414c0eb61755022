/* Reads one process's profile (runtime/layout.h) into a run. */
#ifndef WRAP_PROFILE_H
#define WRAP_PROFILE_H

#include "lib/run/arguments.h"
#include "runtime/common/text.h"

constexpr int ANY = -1;

/* A node of one thread. */
typedef struct ThreadNode {
    Node *node;
    const WrapNode *record;
    struct ThreadNode *parent, *next; /* in its thread, parents first */
    struct ThreadView *thread;
    double values[MEASURES];
    const WrapTraffic *traffic;      /* or nullptr */
    const WrapArguments *arguments;  /* or nullptr */
    const ArgumentRow *by_arguments; /* the row that it has added to, or nullptr */
    bool lingers;
} ThreadNode;

/* One thread of a process, for views that go thread by thread. */
typedef struct ThreadView {
    Participant member;
    const WrapHeader *header;
    const WrapThread *record;
    const WrapEvents *events; /* the end of its trace, or nullptr */
    const char *host;         /* not made printable */
    const int *counters;      /* for each of the run's, its place after a WrapNode, or -1 */
    unsigned counter_count;   /* in its process */
    ThreadNode *first, *last;
    ThreadNode *innermost;
    bool is_in_call;
    uint64_t end;   /* the time up to which its innermost call, or its own code, has run */
    uint64_t ticks; /* in all its nodes */
} ThreadView;

uint64_t thread_node_count(const ThreadNode *node, unsigned counter);

typedef struct Reader Reader;
typedef void ThreadVisitor(const Run *run, const ThreadView *thread, void *context);

/* The call sites to look up. The observed ones are those of MPI and OpenMP. */
typedef enum { SITES_OBSERVED, SITES_ALL, SITES_NONE } SitesWanted;

typedef struct {
    int rank, thread; /* the only one to read, or ANY */
    SitesWanted sites;
    ThreadVisitor *visit;
    void *context;
} ReadOptions;

#define READ_ALL ((ReadOptions){.rank = ANY, .thread = ANY, .sites = SITES_ALL})

Reader *reader_new(Run *run, const ReadOptions *options);
void reader_free(Reader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

/* The bytes have passed profile_check, and start on a multiple of 8. A process with WRAP_NO_RANK
 * adds to the sums, and to no spread. */
void reader_add(Reader *reader, Span profile, uint32_t rank);
/* Follows a rank's last process. */
void reader_end_rank(Reader *reader, uint32_t rank);

#endif
