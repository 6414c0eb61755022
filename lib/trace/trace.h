/* A run's trace: the events of each thread, on one time axis. They are read from disk each time,
 * so memory does not grow with their number. Times are nanoseconds from the earliest start. */
#ifndef WRAP_TRACE_H
#define WRAP_TRACE_H

#include "lib/run/read.h"

/* From an event on, the thread's time is at least this. */
typedef struct {
    uint64_t event, time;
} Delay;

/* One thread. */
typedef struct {
    Participant member;
    unsigned number;           /* among all tracks */
    unsigned process, sibling; /* numbers without gaps: of its process, and within that */
    char *host;
    bool finished, cut;

    double start, tick;    /* its process's start on the axis, and a tick's length */
    uint64_t end_ticks;    /* when the calls that are still open end */
    GPtrArray *nodes;      /* its process's, by their reference over WRAP_NODE_ALIGNMENT */
    GHashTable *arguments; /* for such a number, its ArgumentRow if it has one */
    int counters[WRAP_MAX_COUNTERS]; /* as in a ThreadView */
    unsigned counter_count;
    Chunks chunks;
    GArray *order; /* which of those are its own */
    GBytes *tail;  /* the events that follow them */
    GArray *delays;
} Track;

typedef struct {
    Run *run;
    GPtrArray *tracks; /* by process, and then by thread */
    uint64_t size;     /* of all events, in bytes */
} Trace;

typedef enum {
    EVENT_ENTER,
    EVENT_LEAVE,
    EVENT_SEND,
    EVENT_RECEIVE,
    EVENT_COLLECTIVE,
    EVENT_COUNTERS
} EventKind;

typedef struct {
    EventKind kind;
    const Track *track;
    uint64_t time;
    uint64_t measured;  /* the time before any delay */
    const Node *node;   /* that is entered or left */
    const Node *inside; /* the innermost open call after the event, or nullptr */
    uint32_t place;     /* of an entry: its key in the track's `arguments` */
    uint32_t peer, tag;
    uint64_t sent, received;
    bool synchronises;
    uint64_t counts[WRAP_MAX_COUNTERS]; /* the run's counters, from the thread's start */
    uint64_t message; /* in trace_replay: numbers the sends from 1, and names a receive's; or 0 */
    uint64_t sent_at; /* of a receive that has a message: when that was measured */
} Event;

typedef void EventVisitor(const Event *event, void *context);

/* Reads the run, with `options->visit` too, and sets the ranks' clocks so that no message arrives
 * before it was sent. A run that is not traced has no tracks. */
Trace *trace_read(Folder *folder, const ReadOptions *options);
/* The same, but dies if there are none. */
Trace *trace_require(Folder *folder, const ReadOptions *options);
void trace_free(Trace *trace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trace, trace_free)

/* One thread's events. Every entry has its return. Dies if the trace is damaged. */
void trace_replay_track(const Track *track, EventVisitor *visit, void *context);
/* All events, in the order of time, and the same each time. */
void trace_replay(const Trace *trace, EventVisitor *visit, void *context);

#endif
