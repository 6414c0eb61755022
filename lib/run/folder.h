/* Finding and reading a run. */
#ifndef WRAP_RUN_FOLDER_H
#define WRAP_RUN_FOLDER_H

#include "lib/run/model.h"

/* Reads a run's folder, or one of its files; for NULL, the newest run here. A bad file among good
 * ones is named on standard error and counted in the run. Dies if there is nothing to read. */
Run *run_read(const char *path);

#endif
