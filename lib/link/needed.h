/* What the dynamic loader will make of ELF files. Returned strings and arrays are the caller's. */
#ifndef WRAP_NEEDED_H
#define WRAP_NEEDED_H

#include <glib.h>

/* The name that a shared library is loaded by: its DT_SONAME, or else its path. */
char *needed_name_of(const char *path);
GPtrArray *needed_directly_by(const char *path);
/* All that these shared libraries need, at any depth, looking in `folders` too: the path of each,
 * or its bare name if it is not found. */
GPtrArray *needed_by(const GPtrArray *paths, const GPtrArray *folders);
/* Says whether the loader finds `library` by the run paths of those shared libraries, and would not
 * for a program that named it and had `folders` as its own. */
bool needed_only_through(const char *library, const GPtrArray *paths, const GPtrArray *folders);
/* Says whether the file is an ELF program that starts without the loader. */
bool needed_is_static_program(const char *path);

#endif
