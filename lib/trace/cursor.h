/* Decodes one track's events (runtime/layout.h). The bytes are not trusted. */
#ifndef WRAP_CURSOR_H
#define WRAP_CURSOR_H

#include "lib/trace/trace.h"

typedef struct {
    Event event;    /* the one just decoded */
    uint64_t count; /* of the events so far */
    const uint8_t *next, *end;
    guint chunk, delay;
    WrapEvents *buffer;
    uint64_t ticks;
    bool broken;
    GPtrArray *open;
} Cursor;

void cursor_start(Cursor *cursor, const Track *track);
/* Returns false, having freed what it holds, after the last event. Time never runs backwards. */
bool cursor_next(Cursor *cursor);

#endif
