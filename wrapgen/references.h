/* Which functions of the wrapped archives a link's own code refers to, for wrapprof coverage. */
#ifndef WRAP_REFERENCES_H
#define WRAP_REFERENCES_H

#include <glib.h>

/* Paths. */
typedef struct {
    GPtrArray *whole;    /* objects, and archives of which every member is linked */
    GPtrArray *archives; /* other archives that are not wrapped */
    GPtrArray *wrapped;
    const char *plugin; /* the linker's, for LTO; or nullptr */
} LinkedCode;

/* The fields for a note. nullptr if no archive is wrapped, or if an object has only LTO code that
 * cannot be read. */
GString *references_describe(const LinkedCode *code);

#endif
