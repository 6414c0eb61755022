/* The part of the runtime that only wraprun's copy has. */
#include <dlfcn.h>

void *wrapcc_open_file(const char *path, int flags);

void *wrapcc_open_file(const char *path, int flags)
{
    return dlopen(path, flags);
}
