/* The call tree as people think of it: calls from one source line are one row, and stand under the
 * function that made them. */
#ifndef WRAP_ROWS_H
#define WRAP_ROWS_H

#include "lib/report/view.h"

typedef enum {
    ROW_CALL,
    ROW_CALLER, /* a function that is not measured, with the sum of the calls that it made */
    ROW_REST,   /* the rows that the limit leaves out */
} RowKind;

typedef struct Row {
    RowKind kind;
    const struct Row *parent; /* nullptr at the top */
    unsigned number;          /* from 1, in the order of printing */
    unsigned depth;           /* how many calls, itself included, lead here */
    bool is_last;             /* under its parent */
    const Node *node;         /* of a call */
    const char *name;
    const Site *site; /* that it is called from; nullptr if that is not known */
    const Site *body; /* of a caller: a site inside it */
    unsigned left_out;
    Figures figures;
    GPtrArray *children; /* only while the tree is being made */
} Row;

/* The rows, each before those under it. */
GPtrArray *rows_of_tree(const Run *run, const ViewOptions *options);

#endif
