/* One line of progress on standard error, if that is a terminal and the work takes a while. */
#ifndef WRAP_PROGRESS_H
#define WRAP_PROGRESS_H

#include <stdint.h>

/* The label must outlive the work. */
void progress_start(const char *label, uint64_t total);
/* Also the moment at which an interrupt takes effect while a folder is being written. */
void progress_add(uint64_t done);
void progress_end();

#endif
