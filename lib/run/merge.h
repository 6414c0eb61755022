/* Copying profiles into one file, end to end. Each returns the command's exit status. */
#ifndef WRAP_MERGE_H
#define WRAP_MERGE_H

#include "lib/run/folder.h"

/* Writes the whole run to `output`; by default, to its folder's name with the profiles' suffix. */
int run_merge(Folder *folder, const char *output);
/* Brings the run's checkpoints up to date from this machine's local folders. */
int run_collect(Folder *folder);

#endif
