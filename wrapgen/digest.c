#include "wrapgen/digest.h"

#include "lib/basics/files.h"

#include <inttypes.h>
#include <xxhash.h>

char *digest_of(Span bytes)
{
    const XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

char *digest_of_library(const char *path, GBytes *file)
{
    if (!archive_is_thin(span_of_bytes(file)))
        return digest_of(span_of_bytes(file));
    g_autoptr(Archive) archive = archive_read(path);
    g_autoptr(GBytes) whole = archive_bytes(archive);
    return digest_of(span_of_bytes(whole));
}
