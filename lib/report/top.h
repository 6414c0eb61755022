/* wrapprof top: a running job, refreshed in place. */
#ifndef WRAP_TOP_H
#define WRAP_TOP_H

#include "lib/report/view.h"
#include "lib/run/read.h"

/* On a terminal it goes on until the job ends or the user interrupts. Elsewhere it prints one
 * picture, of one interval. */
void view_top(const char *path, const ReadOptions *read, const ViewOptions *options,
              double interval);

#endif
