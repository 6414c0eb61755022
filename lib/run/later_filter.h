/* The filter file that wrapprof control hands to a running job. */
#ifndef WRAP_LATER_FILTER_H
#define WRAP_LATER_FILTER_H

#include "lib/run/folder.h"

/* The user's file, checked and made ready, under its number. Dies if it is no filter file. The
 * caller frees the result. */
GString *later_filter_make(Folder *folder, const char *path, uint64_t number);

#endif
