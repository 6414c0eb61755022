/* Names and source positions for call sites, from the modules' own files, or else from what was
 * kept with the run. A file that is not the one that ran is never consulted. */
#ifndef WRAP_SITES_H
#define WRAP_SITES_H

#include "runtime/common/text.h"
#include "runtime/layout.h"

#include <glib.h>

/* All calls from one line of one copy of a function have the same Site. Its text is printable. */
typedef struct Site {
    char *caller; /* the function, or else `module+0xOFFSET` */
    char *file;   /* nullptr if it is not known */
    int line;
    bool nameless;                 /* the caller is only an address */
    char *path;                    /* of the file, in full and as it is */
    const struct Site *inlined_at; /* if the caller is inlined: the line that calls it */
    const struct Site *anywhere;   /* the same line, wherever it is inlined */
} Site;

typedef struct RunModule RunModule;
typedef struct Sites Sites;

/* It owns the modules and sites. `folder` may hold copies of modules that have since changed. */
Sites *sites_new(const char *folder);
void sites_free(Sites *sites);

/* Finds the module that a checked record describes, or adds it. */
RunModule *sites_module(Sites *sites, const WrapModule *record);
/* All RunModules, in the order in which they were met. */
const GPtrArray *sites_modules(const Sites *sites);
bool sites_is_libc(const RunModule *module);
/* The path of the file that ran, or of its copy; nullptr if neither is there. */
const char *sites_file(const Sites *sites, RunModule *module);
/* For a site that is to be kept, though it need not be resolved now. */
void sites_meet(RunModule *module, uint32_t return_address);
const Site *sites_resolve(Sites *sites, RunModule *module, uint32_t return_address);
/* `file.c:12`, or else the caller and the address. The caller frees it. */
char *sites_describe(const Site *site, const RunModule *module, uint32_t return_address);
/* The fields (kept.h) for all sites so far, as far as they are known. The caller frees them. */
GString *sites_to_keep(Sites *sites);
/* Takes such fields in the place of those in the folder. */
void sites_take_kept(Sites *sites, Span fields);
/* A sentence for each module so far whose sites could not be named. */
const GPtrArray *sites_notes(const Sites *sites);

#endif
