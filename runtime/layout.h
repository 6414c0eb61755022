/* The binary contracts of wrapcc: the profile file, what a rewritten archive hands to the runtime,
 * and the offsets that the assembly uses. docs/format.md describes the first two for readers. */
#ifndef WRAP_LAYOUT_H
#define WRAP_LAYOUT_H

#define WRAP_VERSION "0.5.3"

/* ---- Limits ---- */

#define WRAP_MAX_DEPTH 65536    /* timed calls open at once in a thread */
#define WRAP_MAX_PATHS 262144   /* call paths of a thread */
#define WRAP_MAX_THREADS 1024   /* threads that are sure of a tree of their own */
#define WRAP_RETURN_STUBS 32768 /* one for each timed call site, but the first of a page */
#define WRAP_RETURN_PAGE 4096
#define WRAP_MAX_COUNTERS 8
#define WRAP_MAX_ARGUMENTS 8  /* recorded of one function */
#define WRAP_MAX_VARIANTS 256 /* sets of their values, on one call path of a thread */
#define WRAP_MAX_NAMES 16384  /* that a program gives; and objects that it gives them to */
#define WRAP_LONGEST_NAME 255
#define WRAP_MAX_OWN_FUNCTIONS 131072 /* that --wrap-source meets in one module */
#define WRAP_DETOURS 1024 /* ways into an observer: one for each function and calling module */
#define WRAP_DETOUR_SIZE 32

/* ---- Notes: how the runtime and `wrapgen check` find what was linked ---- */

#define WRAP_NOTE_OWNER "wrapcc"
#define WRAP_NOTE_SETTINGS 0x5701     /* fields (common/fields.h) of a library or of a link */
#define WRAP_NOTE_INTERFACE 0x5702    /* fields: an archive's functions, or a link's references */
#define WRAP_NOTE_SOURCE_RULES 0x5703 /* compiled (common/rules.h), for the program's functions */
#define WRAP_NOTE_PARAMETERS 0x5704   /* fields: where functions have their parameters */
#define WRAP_NOTE_COPY 0x5805     /* leads to a Copy; count up when a struct in state.h changes */
#define WRAP_NOTE_OBSERVER 0x5901 /* leads to a WrapObserver; count up when observer.h changes */

/* A trampoline reaches the runtime through these symbols. Their number counts up when the
 * descriptor or the hand-over changes, so that each archive pulls in a runtime that fits it. */
#define WRAP_ACTIVE wrapcc1_active
#define WRAP_ENTRY wrapcc1_entry
#define WRAP_START wrapcc1_start
#define WRAP_START_SHARED wrapcc1_start_shared

/* What wraprun hands to the runtime that it preloads. The settings are those of the notes that
 * wrapcc would link, with these two bytes after each field and after each library. */
#define WRAP_SETTINGS_VARIABLE "WRAPCC_RUN_SETTINGS"
#define WRAP_FIELD_END '\x1f'
#define WRAP_LIBRARY_END '\x1e'
#define WRAP_LAUNCH_VARIABLE "WRAPCC_RUN_LAUNCH"   /* any text that tells launches apart */
#define WRAP_PROGRAM_VARIABLE "WRAPCC_RUN_PROGRAM" /* names the run's folder */
#define WRAP_FOLDER_VARIABLE "WRAPCC_RUN_FOLDER"   /* the starting folder */

/* ---- Offsets for the assembly; state.h checks each against its struct ---- */

#define DESCRIPTOR_ID 0
#define DESCRIPTOR_FLAGS 4
#define DESCRIPTOR_BODY 8
#define FUNCTION_OBSERVED 0x10000 /* a flag of the runtime's: the library has an observer */
#define DESCRIPTOR_BYPASS 7 /* the flags' top byte: 1 while a filter leaves the function out */
#define NODE_CALLS 24
#define NODE_SELF 32
#define NODE_SHORTEST 40
#define NODE_LONGEST 48
#define NODE_OPENED 56
#define PULSE_ALIVE 0
#define PULSE_TICKS 1
#define PULSE_TICK 8
#define HINT_COUNT 4096
#define THREAD_HINTS (-8 * HINT_COUNT - 8) /* these two are in its Hints */
#define THREAD_CALM (-8)
#define THREAD_TOP 0
#define THREAD_ROOT 8
#define THREAD_LAST 16
#define THREAD_BELL 24
#define THREAD_LIMIT 32
#define THREAD_STACK_LOW 40
#define THREAD_STACK_HIGH 48
#define THREAD_PROBED 56
#define THREAD_COUNTING 57
#define THREAD_PULSE 64
#define THREAD_TABLE 72
#define THREAD_FOLDED 80
#define THREAD_PROBING 88
#define THREAD_EVENTS 96
#define THREAD_TRACED 104
#define THREAD_TRACED_TIME 112
#define EVENTS_USED 16
#define EVENTS_BYTES 24
#define EVENTS_ROOM 65420 /* up to here, any event fits */
#define TABLE_MASK 0
#define TABLE_BUCKETS 8
#define FRAME_STACK 0
#define FRAME_PATH 8
#define FRAME_NODE 16
#define FRAME_START 24
#define FRAME_SIZE 32
#define PATH_KEY 0
#define PATH_SITE 8
#define PATH_NEXT 16
#define PATH_NODE 24
#define PATH_BODY 32
#define PATH_RESUME 40
#define PATH_CONTEXT 48
#define PATH_STUB 56
#define PATH_KIND 64
#define PATH_ENTRY_SIZE 65
#define PATH_KEPT_AT 120
#define PATH_ENTRY 124
#define PATH_HASH_FACTOR 0x61c88647
#define PATH_HASH_SHIFT 32
#define PATH_COUNTING_CONTEXT 0xfffffffd00000000
#define PATH_PAUSED_CONTEXT 0xfffffffe00000000

#define CALM_BY_COUNTER 1 /* a THREAD_CALM below any tick */

/* What the trampoline does with a call. */
#define PATH_TIMED 0
#define PATH_TAIL 1 /* timed, and returns through the stub of the call that it continues */
#define PATH_COUNTED 2
#define PATH_IGNORED 3
#define PATH_SPLIT 4 /* asks arguments.c for the path */

/* ---- A header's `bell`, which is 0 once the process looks for orders by itself ---- */

#define WRAP_BELL_SILENT 1
#define WRAP_BELL_RUNG 2 /* written from outside: there are orders */

/* ---- Flags of a node ---- */

#define WRAP_NODE_RECURSIVE 0x01 /* the function was open already; its callees are its siblings */
#define WRAP_NODE_TAIL 0x02      /* reached by a tail call, so it has no call site */
#define WRAP_NODE_FOLDED 0x04    /* past WRAP_MAX_PATHS: stands for any path to its site */
#define WRAP_NODE_TOO_DEEP 0x08  /* some calls, past WRAP_MAX_DEPTH, were only counted */
#define WRAP_NODE_NO_STUB 0x10   /* only counted: the return stubs ran out */
#define WRAP_NODE_UNTIMED 0x20   /* only counted: the function depends on its return address */
#define WRAP_NODE_ABANDONED 0x40 /* some calls were left by longjmp or a switch of stacks */
#define WRAP_NODE_COUNTING 0x80  /* only counted, as the mode was at the time */
#define WRAP_NODE_INLINED 0x100  /* its site is in its own inlined code */

#ifndef __ASSEMBLER__

#include <stdint.h>

#define WRAP_QUOTE(word) #word
#define WRAP_NAME_OF(symbol) WRAP_QUOTE(symbol)

/* ---- A wrapped function, in the data of the member that defines it ---- */

/* A function's record in a profile has these flags too. */
enum {
    WRAP_FUNCTION_COUNT_ONLY = 1,
    WRAP_FUNCTION_UNCOUNTED = 2,      /* wrapped only for its library's observer */
    WRAP_FUNCTION_BINDING = 4,        /* for Fortran; it goes by the name of the C function */
    WRAP_FUNCTION_REGION = 8,         /* no function, but a stretch of time with a label */
    WRAP_FUNCTION_WORK = 16,          /* its time belongs to the library, or program, above it */
    WRAP_FUNCTION_NAMED_BY_SITE = 32, /* each site is a row of its own */
    WRAP_FUNCTION_LINGERS = 64,       /* it is left open, and ends at its thread's `end` */
    WRAP_FUNCTION_SOURCE = 128,       /* a region that is a function of the program's own */
};

/* Each offset counts from the field that holds it, so a descriptor needs no load-time relocation.
 * `names` holds a symbol and a display name for each alias, the row's first, and then "". */
typedef struct {
    uint32_t id; /* 0 until the runtime meets the function */
    uint32_t flags;
    int32_t body;
    int32_t names;
    int32_t library; /* the Elf64_Nhdr of a WRAP_NOTE_SETTINGS note */
} WrapDescriptor;

/* ---- The profile file: a header, then records ---- */

#define WRAP_FILE_MAGIC "WRAPPROF"
#define WRAP_FILE_SUFFIX ".wrap"
#define WRAP_CHECKPOINT_PREFIX "checkpoint-" /* of a node's file while it has a local folder */
#define WRAP_FILE_VERSION 1
#define WRAP_MAX_FILE_SIZE 0xc0000000U

typedef enum {
    WRAP_MODE_OFF,
    WRAP_MODE_COUNT,
    WRAP_MODE_LIGHT,
    WRAP_MODE_PROFILE,
    WRAP_MODE_TRACE
} WrapMode;
#define WRAP_MODE_NAMES "off", "count", "light", "profile", "trace"

/* What a process that takes orders is doing. The last is its mode's own way of timing. */
typedef enum {
    WRAP_CONTROL_NONE,
    WRAP_CONTROL_STANDBY,
    WRAP_CONTROL_COUNT,
    WRAP_CONTROL_PROFILE
} WrapControl;
#define WRAP_CONTROL_NAMES "standby", "count", "profile"
#define WRAP_CONTROL_MODE_SUFFIX ".mode"
#define WRAP_CONTROL_FILTER_SUFFIX ".filter"

typedef enum { WRAP_CLOCK_MONOTONIC, WRAP_CLOCK_COUNTER } WrapClock;

enum {
    WRAP_FILE_FINISHED = 1,      /* the exit handlers ran */
    WRAP_FILE_STUNTED = 2,       /* the file could not grow, so later call paths are missing */
    WRAP_FILE_LEFT = 4,          /* the process will write no more */
    WRAP_FILE_COUNTERS_LOST = 8, /* a counter could not be read at times */
    WRAP_FILE_PACKED = 16,       /* another profile may follow at `used` */
};

#define WRAP_NO_RANK UINT32_MAX
enum { WRAP_MAX_RANKS = 1 << 24 };

enum { WRAP_CLOCK_COST_READS = 64 };

typedef enum {
    WRAP_RECORD_PADDING = 1,
    WRAP_RECORD_PROCESS,  /* fields */
    WRAP_RECORD_LIBRARY,  /* fields */
    WRAP_RECORD_FUNCTION, /* WrapFunction, then the symbol */
    WRAP_RECORD_MODULE,   /* WrapModule, then the path and the build ID in hex */
    WRAP_RECORD_THREAD,
    WRAP_RECORD_NODE, /* WrapNode, then a self value for each counter */
    WRAP_RECORD_TRAFFIC,
    WRAP_RECORD_PEER,
    WRAP_RECORD_NOTE, /* a sentence for the report */
    WRAP_RECORD_EVENTS,
    WRAP_RECORD_ARGUMENTS, /* WrapArguments, then `count` of WrapValue */
    WRAP_RECORD_HOME,      /* WrapFunction: a loaded file of a shared library */
    WRAP_RECORD_SITES,     /* fields, from wrapprof merge: the names of the run's call sites */
} WrapRecordType;

/* A record's offset in the file, or 0 for none. It always leads backwards. */
typedef uint32_t WrapReference;

/* Each list makes both a struct and the description that every file carries of itself. */
#define WRAP_HEADER_FIELDS(FIELD)                                                   \
    FIELD(32, version)                                                              \
    FIELD(32, first_record)                                                         \
    FIELD(32, used) /* whole records end here */                                    \
    FIELD(32, flags)                                                                \
    FIELD(32, mode)                                                                 \
    FIELD(32, clock)                                                                \
    FIELD(64, ticks_per_second)                                                     \
    FIELD(64, start)                                                                \
    FIELD(64, end)                                                                  \
    FIELD(64, start_unix_ns)                                                        \
    FIELD(64, launch)                                                               \
    FIELD(64, pid)                                                                  \
    FIELD(64, clock_cost)      /* ticks that WRAP_CLOCK_COST_READS reads took */    \
    FIELD(64, step_sum_us)     /* light: the steps of the coarse tick, */           \
    FIELD(64, step_squares_us) /* and their squares */                              \
    FIELD(32, rank)                                                                 \
    FIELD(32, ranks)          /* in the launch, or 0 if that is not known */        \
    FIELD(64, copied_unix_ns) /* when a checkpoint took this copy, or 0 */          \
    FIELD(64, paused)         /* ticks */                                           \
    FIELD(64, counter_cost)   /* ticks that one read of all counters took */        \
    FIELD(64, trace_size)     /* of the chunks that follow a packed profile */      \
    FIELD(64, processor_ns)   /* at `end`, in a process that writes checkpoints; */ \
    FIELD(64, resident_bytes) /* the same */                                        \
    FIELD(32, control)        /* a WrapControl */                                   \
    FIELD(32, bell)                                                                 \
    FIELD(64, filter_number) /* of the last filter that it was sent, or 0 */        \
    FIELD(64, fetch_cost)    /* ticks in which the kernel read what arguments point at */

#define WRAP_RECORD_FIELDS(FIELD) FIELD(32, size) FIELD(16, type) FIELD(16, flags)
#define WRAP_FUNCTION_FIELDS(FIELD) FIELD(32, library) FIELD(32, module) /* that defines it */
#define WRAP_MODULE_FIELDS(FIELD) FIELD(64, file_size) FIELD(64, modified_unix_ns)

#define WRAP_THREAD_FIELDS(FIELD)                                                             \
    FIELD(32, tid)                                                                            \
    FIELD(32, threads) /* more than 1 where later threads carried on in this tree */          \
    FIELD(64, start)   /* plus the self times of all its nodes: the time of its last event */ \
    FIELD(64, end)     /* set at exit if the time since that event belongs to the thread */

#define WRAP_NODE_FIELDS(FIELD)                                                   \
    FIELD(32, parent) /* a node, or for the root its thread */                    \
    FIELD(32, function)                                                           \
    FIELD(32, module)                                                             \
    FIELD(32, site) /* the return address, as the module's own file numbers it */ \
    FIELD(64, calls)                                                              \
    FIELD(64, self)                                                               \
    FIELD(64, shortest)                                                           \
    FIELD(64, longest)                                                            \
    FIELD(64, opened) /* when the call that is open now began, or 0 */

#define WRAP_TRAFFIC_FIELDS(FIELD) \
    FIELD(32, node)                \
    FIELD(32, reserved)            \
    FIELD(64, messages_sent)       \
    FIELD(64, bytes_sent)          \
    FIELD(64, messages_received)   \
    FIELD(64, bytes_received)      \
    FIELD(64, smallest)            \
    FIELD(64, largest)

#define WRAP_PEER_FIELDS(FIELD) \
    FIELD(32, rank) FIELD(32, reserved) FIELD(64, messages) FIELD(64, bytes)

#define WRAP_ARGUMENTS_FIELDS(FIELD) FIELD(32, node) FIELD(32, count)

/* `used` and `sequence` are always written together. */
#define WRAP_EVENTS_FIELDS(FIELD) \
    FIELD(32, thread)             \
    FIELD(32, reserved)           \
    FIELD(32, used)               \
    FIELD(32, sequence) /* how many of the thread's chunks come before */

#define WRAP_MEMBER(bits, name) uint##bits##_t name;

typedef struct {
    char magic[8];
    WRAP_HEADER_FIELDS(WRAP_MEMBER)
} WrapHeader;

typedef struct {
    WRAP_RECORD_FIELDS(WRAP_MEMBER)
} WrapRecord;

typedef struct {
    WrapRecord record;
    WRAP_FUNCTION_FIELDS(WRAP_MEMBER)
} WrapFunction;

typedef struct {
    WrapRecord record;
    WRAP_MODULE_FIELDS(WRAP_MEMBER)
} WrapModule;

typedef struct {
    WrapRecord record;
    WRAP_THREAD_FIELDS(WRAP_MEMBER)
} WrapThread;

typedef struct {
    WrapRecord record;
    WRAP_NODE_FIELDS(WRAP_MEMBER)
} WrapNode;

/* The messages of a node's calls. */
typedef struct {
    WrapRecord record;
    WRAP_TRAFFIC_FIELDS(WRAP_MEMBER)
} WrapTraffic;

/* What the process has sent to one rank, point to point. */
typedef struct {
    WrapRecord record;
    WRAP_PEER_FIELDS(WRAP_MEMBER)
} WrapPeer;

/* The arguments that all of a node's calls had. */
typedef struct {
    WrapRecord record;
    WRAP_ARGUMENTS_FIELDS(WRAP_MEMBER)
} WrapArguments;

enum { WRAP_ARGUMENTS_OTHER = 1 }; /* a flag of the record: any values past WRAP_MAX_VARIANTS */

/* Each is the letter that WRAP_ARGS has for it. */
typedef enum {
    WRAP_VALUE_UNKNOWN = 0,
    WRAP_VALUE_INT = 'i',
    WRAP_VALUE_UNSIGNED = 'u',
    WRAP_VALUE_SHORT = 'h',
    WRAP_VALUE_BYTE = 'b',
    WRAP_VALUE_LONG = 'l',
    WRAP_VALUE_POINTER = 'p',
    WRAP_VALUE_DOUBLE = 'd',
    WRAP_VALUE_FLOAT = 'f',
    WRAP_VALUE_CHAR = 'c',
    WRAP_VALUE_STRING = 's',
} WrapValueType;
#define WRAP_VALUE_LETTERS "iuhblpdfcs"

enum { WRAP_LABEL_SIZE = 23, WRAP_VALUE_WORDS = 8 };

typedef struct {
    uint8_t type;
    char label[WRAP_LABEL_SIZE];
    union {
        uint64_t bits;
        char text[WRAP_VALUE_WORDS * sizeof(uint64_t)];
    };
} WrapValue;

/* ---- Traces ---- */

#define WRAP_TRACE_SUFFIX ".trace"
enum {
    WRAP_CHUNK_SIZE = 64 << 10,
    WRAP_EVENTS_CUT = 1, /* a flag of the record: the thread went on, and its trace did not */
};

/* A chunk of a thread's events. The last is in the profile, and the others in the trace file. */
typedef struct {
    WrapRecord record;
    WRAP_EVENTS_FIELDS(WRAP_MEMBER)
    uint8_t bytes[WRAP_CHUNK_SIZE - 24];
} WrapEvents;

/* An event is a row of numbers in LEB128. The first has the kind in its lowest bit or bits:
 *
 *     ticks << 1 | 0           a return
 *     node / 64 << 2 | 1       an entry, followed by ticks
 *     kind << 2 | 3            one of these, followed by the numbers given
 *
 * Ticks count from the thread's last event that has them, or from the process's start. */
enum { WRAP_NODE_ALIGNMENT = 64 };
typedef enum {
    WRAP_EVENT_SEND,       /* rank, tag, bytes */
    WRAP_EVENT_RECEIVE,    /* rank, tag, bytes, ticks */
    WRAP_EVENT_COLLECTIVE, /* bytes sent, bytes received, 1 if no rank can leave before all enter */
    WRAP_EVENT_COUNTERS,   /* for each counter, its growth up to the last entry or return */
} WrapEventKind;

#endif
#endif
