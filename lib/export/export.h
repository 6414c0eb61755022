/* The formats of other tools' viewers. Each function reads the run and writes `output`, whole or
 * not at all. */
#ifndef WRAP_EXPORT_H
#define WRAP_EXPORT_H

#include "lib/run/read.h"

typedef void Exporter(Folder *folder, const ReadOptions *options, const char *output);

Exporter export_otf2, export_chrome, export_paraver, export_cube, export_tau, export_callgrind,
    export_folded;

/* Finds the format by its name and exports. `output` may be nullptr. Returns the exit status. */
int export_run(Folder *folder, const ReadOptions *options, const char *format, const char *output);

#endif
