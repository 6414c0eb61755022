/* The views of a run. Each prints to standard output. */
#ifndef WRAP_VIEW_H
#define WRAP_VIEW_H

#include "lib/basics/options.h"
#include "lib/run/model.h"

typedef enum { SORT_SELF, SORT_TOTAL, SORT_CALLS, SORT_LONGEST, SORT_NAME } SortKey;
#define SORT_NAMES "self", "total", "calls", "longest", "name"

typedef struct {
    Format format;
    SortKey sort;
    unsigned limit;      /* rows, or in a tree rows under each row; 0 for all */
    unsigned side_limit; /* the same for a report's further tables */
    unsigned depth;      /* of nested calls in a tree; 0 for all */
    bool by_site;        /* a report's rows are call sites, not functions */
    bool by_arguments;   /* its CSV has a row for each set of argument values */
    unsigned context;    /* lines of source around a call site */
    const GPtrArray *source_folders;
    const GPtrArray *formulas; /* of Formula, bound to the run */
} ViewOptions;

#define OWN_CODE "the program's own code"

void view_report(const Run *run, const ViewOptions *options);
void view_coverage(const Run *run, const ViewOptions *options);
void view_source(const Run *run, const ViewOptions *options);
/* Prints a filter file for the functions that distort the run. */
void view_filter(const Run *run, const ViewOptions *options);
void view_tree(const Run *run, const ViewOptions *options);

#endif
