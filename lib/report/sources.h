/* The program's source files, with the figures of the lines that make measured calls. */
#ifndef WRAP_SOURCES_H
#define WRAP_SOURCES_H

#include "lib/report/view.h"

typedef struct {
    int line;
    const char *name;
    const RunFunction
        *function; /* nullptr where the line calls an inlined function that makes calls */
    const Site *site;
    const Spread *spread; /* nullptr then too */
    Figures figures;
} Mark;

typedef struct {
    const char *name;
    GArray *marks;    /* by line */
    GPtrArray *lines; /* printable, with tabs expanded; none if it was not found */
    char *trouble;    /* a sentence, or nullptr */
    double weight;
} SourceFile;

/* The files, the heaviest first, with the `limit` heaviest call sites among them. */
GPtrArray *sources_gather(const Run *run, const ViewOptions *options);
/* The next line after `line` that is within `context` of a mark, or 0. `mark` follows it: it starts
 * at 0, and is left at the first mark not before that line. */
int sources_next_line(const SourceFile *file, int line, unsigned context, guint *mark);
/* "" for a line that the file lacks. */
const char *sources_text(const SourceFile *file, int line);

#endif
