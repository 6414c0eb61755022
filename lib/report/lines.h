/* The rows of a report's tables: functions, call sites or libraries. */
#ifndef WRAP_LINES_H
#define WRAP_LINES_H

#include "lib/basics/table.h"
#include "lib/report/view.h"

typedef struct {
    const char *name;
    const Library *library;
    const RunFunction *function; /* nullptr for a library */
    const Site *site;
    const Figures *figures;
    const Spread *spread;
} Line;

/* Each is an array of Line, sorted. */
GArray *lines_of_functions(const Run *run, SortKey key);
GArray *lines_of_sites(const Run *run, SortKey key);
/* With the program's own code, where times were measured. */
GArray *lines_of_libraries(const Run *run);

static inline const Line *line_at(const GArray *lines, guint index)
{
    return &g_array_index(lines, Line, index);
}

/* The two columns that tables start with, and their cells. */
#define LINE_COLUMNS(heading)                 \
    {.title = (heading), .elastic = true},    \
    {                                         \
        .title = "called at", .elastic = true \
    }
void line_add_cells(Table *table, const Line *line);

/* Counts the rows that a table takes. Returns whether the limit lets this one in. */
typedef struct {
    unsigned limit, shown, left_out;
} Quota;
bool quota_admits(Quota *quota);

#endif
