/* A run at one moment, and what has happened since another. */
#ifndef WRAP_SNAPSHOT_H
#define WRAP_SNAPSHOT_H

#include "lib/run/read.h"

typedef struct {
    uint64_t pid, start_unix_ns;
    uint32_t rank;
    char *host;
    const char *state; /* running, finished, ended or, by a checkpoint, unknown */
    double seconds;    /* that it has run */
    double processor;  /* seconds */
    double load;       /* processors in use lately; negative if that is not known */
    uint64_t resident; /* 0 if it is not known */
    double age;        /* of its checkpoint, or 0 */
} Process;

/* The threads that are in one function now, or in none. */
typedef struct {
    const char *name;
    GArray *ranks; /* of each thread, in order */
    double shortest, longest;
} Crowd;

typedef struct {
    const RunFunction *function;
    double rate, share; /* calls a second, and of the threads' time */
} Activity;

typedef struct {
    Folder *folder;
    Run *run;
    GArray *processes;
    GArray *crowds;     /* the largest first */
    GArray *activities; /* the busiest first */
    bool any_running;
} Snapshot;

/* Rates are since `before`, or without one since the start. */
Snapshot *snapshot_take(const char *path, const ReadOptions *options, const Snapshot *before);
void snapshot_free(Snapshot *snapshot);

#endif
