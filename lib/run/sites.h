/* Names and source positions for call sites, from the modules' own files (libdw). A file that is
 * not the one that ran is never consulted. */
#ifndef WRAP_SITES_H
#define WRAP_SITES_H

#include "lib/run/model.h"

/* Printable text, owned by the Sites. */
typedef struct {
    char *caller; /* the function, or else `module+0xOFFSET` */
    char *file;   /* NULL if it is not known */
    int line;
} Site;

typedef struct Sites Sites;

Sites *sites_new(void);
void sites_free(Sites *sites);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sites, sites_free)

const Site *sites_resolve(Sites *sites, const RunModule *module, uint32_t return_address);
/* A sentence for each module so far that was missing or rebuilt. */
const GPtrArray *sites_notes(const Sites *sites);

#endif
