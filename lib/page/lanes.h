/* The page's pictures with a lane for each thread or rank. Each has a bounded size. */
#ifndef WRAP_LANES_H
#define WRAP_LANES_H

#include "lib/trace/trace.h"

#include <jansson.h>

/* A ThreadVisitor. Adds the thread's time by library to a GPtrArray that frees with g_free. */
void lanes_keep_thread(const Run *run, const ThreadView *thread, void *context);
/* Each lane has a label, and the seconds of the program and then of each library. */
json_t *lanes_to_json(const Run *run, const GPtrArray *threads);

/* Who sends to whom, with neighbouring ranks joined if they are many; null without messages. */
json_t *lanes_matrix(const Run *run);
/* Each lane is cut into equal steps, and has the function that took most of each; null without a
 * trace. */
json_t *lanes_timeline(const Trace *trace);

#endif
