/* What the runtime and an observer know of each other.
 *
 * An observer knows the prototypes of a few functions of one library, as MPI's or OpenMP's. It
 * stands between their trampolines and their code, in every mode but `off`, whether or not the call
 * is counted. A recipe's `observer` line names it. */
#ifndef WRAP_OBSERVER_H
#define WRAP_OBSERVER_H

#include "layout.h"

#include <stdbool.h>
#include <stddef.h>

/* The first parameter of each of an observer's functions, ahead of the real ones: the function to
 * call. As a double it takes no register from them. */
typedef double WrapReal;
typedef void WrapCode(void);

static inline WrapCode *wrap_real(WrapReal real)
{
    const union {
        WrapReal real;
        WrapCode *code;
    } both = {real};
    return both.code;
}

/* The threads that help with one call. It lives in the thread that makes the call. */
typedef struct {
    const void *leader, *place;
    void *helpers;
    unsigned count;
} WrapTeam;

typedef enum { WRAP_LEADER, WRAP_HELPER, WRAP_STRANGER } WrapRole;

/* Any thread may call these, at any time. */
typedef struct {
    /* A label for regions, with WRAP_FUNCTION_… flags, in the library of `function`. */
    WrapDescriptor *(*label)(const WrapDescriptor *function, const char *text, uint32_t flags);
    /* A region nests like a call, and ends no later than the call that it is opened in. */
    void (*open)(WrapDescriptor *label, uintptr_t site);
    void (*close)(const WrapDescriptor *label);

    /* Between joining and the team's end, a thread's calls stand under the leader's innermost one.
     * A helper must end with a lingering region. A stranger could not join. */
    void (*begin_team)(WrapTeam *team);
    WrapRole (*join_team)(WrapTeam *team);
    void (*end_team)(const WrapTeam *team);

    /* The record for the observed call that the thread is in; NULL if that is not timed. */
    WrapTraffic *(*traffic)(void);
    /* A new record, or NULL. */
    WrapPeer *(*peer)(uint32_t rank);
    bool (*is_tracing)(void);
    /* Adds an event (layout.h) to the thread's trace, counted or not: they must pair up. */
    void (*trace)(WrapEventKind kind, uint64_t first, uint64_t second, uint64_t third);
    void (*set_rank)(uint32_t rank, uint32_t ranks);
    void (*pause)(bool paused);
} WrapServices;

typedef struct {
    const char *symbol;
    WrapCode *code;
} WrapWatch;

typedef struct {
    const char *name;
    /* Comes before any other call, maybe more than once, with one of the library's functions.
     * Returns false if the library is not the one that the observer was built for. */
    bool (*start)(const WrapServices *services, const WrapDescriptor *function);
    const WrapWatch *watches;    /* up to one without a symbol */
    bool makes_rows;             /* the functions that it watches are not counted themselves */
    const char *code, *code_end; /* calls from here are its own, and not counted */
} WrapObserver;

/* The runtime finds an observer by this note. */
#define WRAP_ANNOUNCE(observer)                                                               \
    __asm__(".pushsection .note.wrapcc, \"a\", %note\n.balign 4\n"                            \
            ".long 7, 4, " WRAP_NAME_OF(WRAP_NOTE_OBSERVER) "\n"                              \
                                                            ".asciz \"" WRAP_NOTE_OWNER       \
                                                            "\"\n.balign 4\n.long " #observer \
                                                            " - .\n.popsection")

#endif
