/* The objects that wrapcc adds to a link: runtimes, observers, and notes for the runtime and for
 * wrapprof. */
#ifndef WRAP_ADDITIONS_H
#define WRAP_ADDITIONS_H

#include "lib/link/request.h"
#include "wrapgen/references.h"
#include "wrapgen/target.h"

typedef struct {
    const Request *request;
    const Target *target;
    bool makes_program;
    GHashTable *shared;      /* for each of the user's names, the shared libraries that it means */
    GHashTable *observed;    /* for each Recipe with an observer, the paths of its libraries */
    GPtrArray *shared_files; /* all in the link */
    LinkedCode code;
    const GPtrArray *run_paths; /* the link's own */
} Additions;

Additions additions_start(const Request *request, const Target *target, bool makes_program);
void additions_clear(Additions *additions);

/* `name` is the user's for the library. A shared one that was not found has a bare name as `path`.
 */
void additions_want_observer(Additions *additions, const char *name, const char *path);
void additions_want_shared(Additions *additions, const char *name, const char *path);

/* The object that goes with each wrapped archive. It tells the runtime that this user asked for a
 * measurement; in a program, it also starts it early. The caller frees the path. */
char *additions_marker(const Additions *additions);
/* The objects that go before the first library that is wrapped or shared. Adds the words that they
 * need to the end of the line. */
GPtrArray *additions_objects(const Additions *additions, GPtrArray *words);

#endif
