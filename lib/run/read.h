/* Reading a run. */
#ifndef WRAP_RUN_READ_H
#define WRAP_RUN_READ_H

#include "lib/run/folder.h"
#include "lib/run/profile.h"

/* A bad file among good ones is named on standard error and counted in the run. Dies if there is
 * nothing to read. */
Run *run_read(Folder *folder, const ReadOptions *options);

#endif
