/* Digests, as 32 hex digits of XXH3's 128 bits. The caller frees them. */
#ifndef WRAP_DIGEST_H
#define WRAP_DIGEST_H

#include "wrapgen/archive.h"

constexpr int DIGEST_LENGTH = 32;

char *digest_of(Span bytes);
/* What `xxh128sum` prints for `file`, the bytes at `path`; a thin archive's members count too. */
char *digest_of_library(const char *path, GBytes *file);

#endif
