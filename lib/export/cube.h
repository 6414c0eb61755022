/* What the two halves of the Cube export share. */
#ifndef WRAP_CUBE_H
#define WRAP_CUBE_H

#include "lib/run/model.h"

/* What each thread gives for a node. The run's counters follow. */
typedef enum {
    CELL_VISITS,
    CELL_TIME,
    CELL_SELF,
    CELL_MIN,
    CELL_MAX,
    CELL_SENT,
    CELL_RECEIVED,
    CELL_COUNTERS
} CellKind;

typedef struct {
    char *name, *title;
    const char *type, *unit;
    unsigned cell;
    const Library *owner; /* if given, other nodes are zero */
} Metric;

typedef struct {
    Participant member;
    unsigned process;
    unsigned visit; /* its place in the order of reading */
    char *host;
} Location;

/* The text of anchor.xml. The locations are sorted by host, and the nodes in pre-order. */
GString *cube_anchor(const Run *run, const GArray *metrics, const GArray *locations,
                     const GPtrArray *nodes);

#endif
