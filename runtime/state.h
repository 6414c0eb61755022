/* What the runtime keeps in memory.
 *
 * Each program or shared object with wrapped code holds a Copy of the runtime. All share one Hub,
 * and any may be unloaded. The Hub has a Session for the process (a forked child starts its own),
 * the Session a Thread for each thread, and the Thread a Path for each node of its call tree.
 * Nothing that steers the program is in the profile file: a Path only points at its counters there,
 * and the bell only makes a call go the slow way.
 *
 * Memory is never given back, since an interrupted trampoline may still be using it. */
#ifndef WRAP_STATE_H
#define WRAP_STATE_H

#include "runtime/common/fields.h"
#include "runtime/layout.h"

#include "arch.h"

#include <elf.h>
#include <linux/limits.h>
#include <linux/perf_event.h>
#include <stdatomic.h>

typedef struct Binding Binding;
typedef struct Copy Copy;
typedef struct Hub Hub;
typedef struct Names Names;
typedef struct Path Path;
typedef struct Session Session;
typedef struct Split Split;
typedef struct Thread Thread;
typedef struct Values Values;

typedef struct {
    uintptr_t low, high;
} Range;

typedef struct {
    uintptr_t bias;
    const char *name; /* "" for the program */
    const Elf64_Phdr *segments;
    size_t segment_count;
} Module;

/* The runtime's own flags in a descriptor. */
enum {
    FUNCTION_BYPASSED = 1 << 8 * (DESCRIPTOR_BYPASS - DESCRIPTOR_FLAGS),
    FUNCTION_FILTERED = 1 << 19,     /* WRAP_FILTER leaves it out */
    FUNCTION_SHARED = 1 << 18,       /* it is a SharedDescriptor */
    FUNCTION_IGNORES_HOME = 1 << 17, /* direct calls from its `home` do not count */
};

/* A library's own call sites that were found to need no measuring. A function's stub looks for its
 * return address at `site / 4 % INNER_SITES`, and then goes straight on. */
constexpr int INNER_SITES = 1024;

typedef struct {
    WrapDescriptor descriptor;
    Range home;
    uintptr_t *inner_sites; /* or nullptr */
} SharedDescriptor;

typedef struct {
    char *next, *end;
} Arena;

/* A page that fork leaves as zeros in the child. */
typedef struct {
    bool alive;
    bool ticks;            /* in light mode */
    _Atomic uint64_t tick; /* light mode's clock */
} Pulse;

struct Path {
    uint64_t key; /* the context's number in the high half, the function's id in the low */
    uintptr_t site;
    Path *next; /* in its bucket */
    WrapNode *node;
    uintptr_t body;   /* for a function of the program's own: where it calls the hook */
    uintptr_t resume; /* what the slot holds while the function runs */
    uint64_t context; /* the high half of its callees' keys */
    uintptr_t stub;   /* calls the function; 0 unless it is PATH_TIMED */
    uint8_t kind;
    uint8_t entry_size;
    WrapReference reference;
    const WrapDescriptor *descriptor;
    /* The path that its callees hang from: itself or, for a recursive call, its parent. So no
     * function is twice on a chain of parents, and recursion cannot blow the tree up. */
    const Path *owner;
    const Path *parent;
    WrapTraffic *traffic;
    Split *split;         /* of a gate; see arguments.h */
    const Values *values; /* of a variant */
    uint32_t kept_at; /* where the function saves `resume` itself: how far below the slot it was */
    uint32_t entry;   /* the bytes that start its entries in a trace: `entry_size` of them */
};

typedef struct {
    uint32_t mask;
    Path *buckets[];
} PathTable;

typedef struct {
    uintptr_t stack; /* the address of the slot; a region has that of the frame below it */
    Path *path;
    WrapNode *node;
    uint64_t start;
} Frame;

/* The slot of a thread's root frame, and of the regions right above it. */
#define NO_SLOT UINTPTR_MAX

typedef struct {
    const volatile struct perf_event_mmap_page *page; /* nullptr unless rdpmc may be used */
    uint64_t id, last;
    uint64_t growth; /* at the last event */
    int file;        /* -1 if it is not counting */
} Counter;

/* What lets the trampoline go the short way. It lies just before its Thread, in memory that fork
 * leaves as zeros. */
typedef struct {
    Path *_Atomic paths[HINT_COUNT];
    /* CALM_BY_COUNTER if that is the clock; light mode's tick if the thread has seen it; else 0. */
    _Atomic uint64_t calm;
} Hints;

/* A usual call reads only the first cache line. */
struct Thread {
    Frame *top, *root;
    uint64_t last;                 /* the time of the last event */
    const volatile uint32_t *bell; /* in the header */
    const Frame *limit;
    Range stack; /* the part of its own stack that is known to be readable */
    bool probed; /* each event goes to the probe */
    bool counting;

    const Pulse *pulse;
    PathTable *table;
    uint64_t folded;     /* the context of all further paths, once there are too many; else 0 */
    uintptr_t probing;   /* where on the stack the probe is running, or 0 */
    WrapEvents *events;  /* nullptr unless it is traced */
    const Frame *traced; /* the innermost frame, as far as the trace has told */
    uint64_t traced_time;

    Thread *next;
    WrapThread *record;
    Arena arena;
    ArchVectors *vectors;
    uintptr_t thread_pointer;
    int tid; /* 0 if unknown */
    uint32_t path_count;
    bool stack_complete;
    bool in_libc;

    Frame *borrowed;    /* stands for the call that it is helping with, in another thread */
    const Path *lender; /* that call's path, */
    Path *mirror;       /* and its like in this thread */
    Thread *next_in_team;
    uint32_t adoptions; /* by wrap_adopt, and not yet released */
    bool adopted;       /* the outermost of them has `borrowed` */

    const Binding *bindings; /* those that it has counted without a frame, by site */

    WrapNode *probed_node; /* the innermost at the last event */
    Counter counters[WRAP_MAX_COUNTERS];

    WrapNode unrecorded; /* takes the counts of ignored calls */
};

typedef struct {
    char path[PATH_MAX];
    uint64_t device, inode;
    WrapHeader *header;
    Arena room;    /* the unused end of the last piece mapped */
    uint32_t size; /* of all pieces */
    bool published;
    bool failed; /* later pieces are plain memory */
} Store;

typedef struct Known {
    struct Known *next;
    const WrapRecord *record;
    size_t size;
    WrapReference reference;
} Known;

/* A file of a measured shared library. It may have been unloaded since. */
typedef struct Home {
    struct Home *next;
    const Elf64_Nhdr *library;
    size_t size;
    char module[]; /* its record's contents */
} Home;

/* A thread of the runtime's own. */
typedef struct {
    const Copy *owner; /* whose code the thread runs; nullptr if there is none */
    char *stack;
    int tid;
    _Atomic int stop;
} Helper;

struct Session {
    Pulse *pulse;
    int pid;
    uint64_t start, start_monotonic, start_unix_ns;
    Store store; /* has no header until the first call */
    Arena arena;
    Thread *threads, *recycling;
    uint32_t thread_count;
    const Thread *last_to_grow;
    WrapReference *functions; /* by id */
    uint32_t function_capacity;
    Known *libraries, *modules, *homes, *notes;
    WrapReference program;
    Helper ticker, flusher, controller;
    uint64_t paused_at;
    _Atomic uint64_t trace_size;
    const char *trace_trouble;
    char trace_path[PATH_MAX];
};

constexpr int MAX_COMMAND = 16384;

typedef struct {
    uint64_t launch;
    uint32_t rank, ranks; /* as in a WrapHeader */
} Launcher;

typedef struct {
    uint64_t config;
    uint32_t type;
    bool user, kernel;
} Event;

struct Hub {
    _Atomic int lock; /* the holder's pid */
    Session *session;
    Copy *copies;
    WrapMode mode;
    WrapClock clock;
    ArchClock *read_clock; /* nullptr without a vDSO */
    uint32_t last_id;
    size_t page_size;
    int first_pid;
    Launcher launcher;
    uint64_t error_device, error_inode;  /* what standard error was at the start */
    uintptr_t first_thread, first_stack; /* the main thread's pointer, and the top of its stack */
    Module program;
    bool permanent; /* the executable holds a copy */
    bool orphaned;
    bool short_of_memory;
    bool prepared; /* for the first session's file */
    bool paused_by_program;
    bool paused; /* no call is timed: by the program's wish, or by `control` */
    bool has_observers;
    WrapControl control;
    uint64_t filter_number;
    const char *counter_names; /* as the user gave them */
    Event events[WRAP_MAX_COUNTERS];
    uint32_t event_count;
    uint32_t flush_seconds;
    uint64_t trace_limit; /* in bytes; 0 if this process is not traced */
    bool must_be_local;
    const char *rules;               /* WRAP_FILTER's, or nullptr */
    const char *_Atomic later_rules; /* those that `control` has put in their place, or nullptr */
    const char *picks;               /* WRAP_ARGS, checked; or nullptr */
    Names *_Atomic names;
    Home *homes;
    Arena labels;
    size_t folder_name; /* where in `folder` the part to show to the user starts */
    char folder[PATH_MAX];
    char local[PATH_MAX]; /* where the process records, if not in `folder`; else "" */
    Text fields;          /* the process record */
    char fields_room[MAX_COMMAND + 5 * PATH_MAX];
};

typedef struct Bypass {
    struct Bypass *next;
    WrapDescriptor *function;
} Bypass;

struct Copy {
    Hub *hub;
    Copy *next;
    const Copy *self; /* right once its module is relocated */
    void (*join)(Hub *);
    void (*follow_mode)(); /* after `paused` has changed */
    void (*start_helpers)(Hub *);
    Range stubs;
    Bypass *bypasses; /* of functions that last as long as this copy */
    bool started;
};

extern Copy this_copy;
extern thread_local Thread *this_thread;

#define CHECK_OFFSET(type, member, offset) \
    static_assert(offsetof(type, member) == (offset), #offset)
CHECK_OFFSET(WrapDescriptor, id, DESCRIPTOR_ID);
CHECK_OFFSET(WrapDescriptor, flags, DESCRIPTOR_FLAGS);
CHECK_OFFSET(WrapDescriptor, body, DESCRIPTOR_BODY);
CHECK_OFFSET(WrapNode, calls, NODE_CALLS);
CHECK_OFFSET(WrapNode, self, NODE_SELF);
CHECK_OFFSET(WrapNode, shortest, NODE_SHORTEST);
CHECK_OFFSET(WrapNode, longest, NODE_LONGEST);
CHECK_OFFSET(WrapNode, opened, NODE_OPENED);
CHECK_OFFSET(Pulse, alive, PULSE_ALIVE);
CHECK_OFFSET(Pulse, ticks, PULSE_TICKS);
CHECK_OFFSET(Pulse, tick, PULSE_TICK);
CHECK_OFFSET(Thread, pulse, THREAD_PULSE);
CHECK_OFFSET(Thread, top, THREAD_TOP);
CHECK_OFFSET(Thread, root, THREAD_ROOT);
CHECK_OFFSET(Thread, table, THREAD_TABLE);
CHECK_OFFSET(Thread, last, THREAD_LAST);
CHECK_OFFSET(Thread, limit, THREAD_LIMIT);
CHECK_OFFSET(Thread, stack.low, THREAD_STACK_LOW);
CHECK_OFFSET(Thread, stack.high, THREAD_STACK_HIGH);
CHECK_OFFSET(Thread, bell, THREAD_BELL);
CHECK_OFFSET(Thread, folded, THREAD_FOLDED);
CHECK_OFFSET(Thread, probed, THREAD_PROBED);
CHECK_OFFSET(Thread, counting, THREAD_COUNTING);
CHECK_OFFSET(Thread, probing, THREAD_PROBING);
CHECK_OFFSET(Thread, events, THREAD_EVENTS);
CHECK_OFFSET(Thread, traced, THREAD_TRACED);
CHECK_OFFSET(Thread, traced_time, THREAD_TRACED_TIME);
CHECK_OFFSET(WrapEvents, used, EVENTS_USED);
CHECK_OFFSET(WrapEvents, bytes, EVENTS_BYTES);
CHECK_OFFSET(Path, entry_size, PATH_ENTRY_SIZE);
CHECK_OFFSET(Path, entry, PATH_ENTRY);
CHECK_OFFSET(PathTable, mask, TABLE_MASK);
CHECK_OFFSET(PathTable, buckets, TABLE_BUCKETS);
CHECK_OFFSET(Frame, stack, FRAME_STACK);
CHECK_OFFSET(Frame, path, FRAME_PATH);
CHECK_OFFSET(Frame, node, FRAME_NODE);
CHECK_OFFSET(Frame, start, FRAME_START);
CHECK_OFFSET(Path, key, PATH_KEY);
CHECK_OFFSET(Path, site, PATH_SITE);
CHECK_OFFSET(Path, next, PATH_NEXT);
CHECK_OFFSET(Path, node, PATH_NODE);
CHECK_OFFSET(Path, body, PATH_BODY);
CHECK_OFFSET(Path, resume, PATH_RESUME);
CHECK_OFFSET(Path, context, PATH_CONTEXT);
CHECK_OFFSET(Path, stub, PATH_STUB);
CHECK_OFFSET(Path, kind, PATH_KIND);
CHECK_OFFSET(Path, kept_at, PATH_KEPT_AT);
CHECK_OFFSET(Hints, paths, (long)sizeof(Hints) + THREAD_HINTS);
CHECK_OFFSET(Hints, calm, (long)sizeof(Hints) + THREAD_CALM);
static_assert(sizeof(Frame) == FRAME_SIZE, "FRAME_SIZE");

static inline bool range_holds(Range range, uintptr_t address)
{
    return address >= range.low && address < range.high;
}

static inline Hints *thread_hints(Thread *thread)
{
    return (Hints *)(void *)thread - 1;
}

/* What the process does until it is told otherwise. */
static inline WrapControl hub_usual_control(const Hub *hub)
{
    return hub->mode == WRAP_MODE_COUNT ? WRAP_CONTROL_COUNT : WRAP_CONTROL_PROFILE;
}

/* While paused: calls are still counted, under the root. */
static inline bool hub_is_counting(const Hub *hub)
{
    return hub->control == WRAP_CONTROL_COUNT && !hub->paused_by_program;
}

/* Follows an offset that counts from the field that holds it. */
static inline const void *follow(const int32_t *offset)
{
    return (const char *)offset + *offset;
}

static inline void point(int32_t *offset, const void *target)
{
    *offset = (int32_t)((const char *)target - (const char *)offset);
}

/* A field of the function's library, or nullptr. */
static inline const char *library_field(const WrapDescriptor *function, const char *key)
{
    return fields_get(note_contents(follow(&function->library)), key);
}

#endif
