/* wrapprof diff: two runs side by side, or more as a scaling table. */
#ifndef WRAP_DIFF_H
#define WRAP_DIFF_H

#include "lib/report/view.h"

/* `threshold` is in per cent, or negative for none. Returns false if the last run is past it. */
bool view_diff(const GPtrArray *runs, const ViewOptions *options, double threshold);

#endif
