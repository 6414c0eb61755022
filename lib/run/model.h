/* A run, with its processes and threads added up. Every report is a view of this. All text in it is
 * printable (words_printable), and times are in seconds. */
#ifndef WRAP_MODEL_H
#define WRAP_MODEL_H

#include "runtime/layout.h"

#include <glib.h>
#include <stdbool.h>

typedef struct {
    uint64_t calls;
    double inclusive, exclusive;
    double shortest, longest; /* both 0 if no call was seen to end */
    unsigned flags;           /* WRAP_NODE_…, of any part */
} Figures;

typedef struct {
    char *name;
    char *settings;    /* its scope and filters, in words */
    GPtrArray *unseen; /* functions of a shared library whose calls by address were not seen */
    unsigned number;
    Figures figures;
} Library;

typedef struct {
    Library *library;
    char *symbol, *name;
    Figures figures;
} RunFunction;

typedef struct {
    char *path; /* as it is, not made printable */
    char *build_id;
    uint64_t file_size, modified_unix_ns;
} RunModule;

typedef struct Node {
    struct Node *parent, *first_child, *next_sibling;
    RunFunction *function;   /* NULL for the root, whose own time is the program's */
    const RunModule *module; /* NULL if the call site is not known */
    uint32_t site;
    unsigned depth;
    Figures figures;
} Node;

typedef struct {
    const Node *node; /* the innermost; those above it are open too */
    uint64_t pid, tid;
} OpenCall;

typedef struct {
    char *path, *command, *host, *job;
    GPtrArray *filters; /* those applied at run time */
    uint64_t start_unix_ns, end_unix_ns;
    WrapMode mode; /* the coarsest of its processes' */
    unsigned processes, unfinished, stunted, unreadable;
    uint64_t calls, threads, merged_threads;
    GHashTable *launches;
    double overhead;
    double tick; /* light mode's step, as a call is likely to meet it */

    GPtrArray *libraries, *functions;
    GPtrArray *nodes; /* parents before their children, the root first */
    GArray *open_calls;
    GHashTable *function_index, *module_index, *node_index;
} Run;

Run *run_new(const char *path);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* These find what is equal, or add it. */
Library *run_library(Run *run, const char *name, const char *settings);
RunFunction *run_function(Run *run, Library *library, const char *symbol);
const RunModule *run_module(Run *run, const RunModule *module);
/* Takes the parent, function, module, site and flags from `key`. */
Node *run_node(Run *run, const Node *key);

void figures_add(Figures *sum, const Figures *part);
/* Works out the inclusive times, and the figures of the functions and libraries. Call it once. */
void run_add_up(Run *run);

static inline Node *run_root(const Run *run)
{
    return run->nodes->pdata[0];
}

static inline bool run_is_complete(const Run *run)
{
    return !run->unfinished && !run->stunted && !run->unreadable;
}

/* The standard error of a time that light mode measured over so many calls. */
double run_error(const Run *run, double seconds, uint64_t calls);

#endif
