/* Giving orders to a job that was started with WRAP_MODE=standby. */
#ifndef WRAP_RUN_CONTROL_H
#define WRAP_RUN_CONTROL_H

#include "lib/run/folder.h"

/* `mode` is one of WRAP_CONTROL_NAMES and `filter` a file; either may be nullptr. Prints how the
 * processes stand afterwards, and returns the exit status. */
int run_control(Folder *folder, const char *mode, const char *filter);

#endif
