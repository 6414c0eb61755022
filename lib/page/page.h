/* The report as one HTML page. The files in assets/ draw it from data that is part of the page. */
#ifndef WRAP_PAGE_H
#define WRAP_PAGE_H

#include "lib/report/view.h"
#include "lib/run/read.h"

/* `output` may be nullptr, and `formulas` are as the user typed them. Returns the exit status. */
int page_write(Folder *folder, const ReadOptions *read, ViewOptions view, const GPtrArray *formulas,
               const char *output);

#endif
