/* Checks a profile file's structure, so that its reader need not. */
#ifndef WRAP_PROFILE_CHECK_H
#define WRAP_PROFILE_CHECK_H

#include "runtime/common/text.h"
#include "runtime/layout.h"

/* Returns nullptr if the records up to the header's `used` are whole, their strings end, and each
 * reference leads back to a record of the right type. Else says why; the caller frees that. */
char *profile_check(Span file);
/* The same for the header alone, of a profile with `size` bytes to the end of its file. */
char *profile_check_header(const WrapHeader *header, uint64_t size);

/* In a checked profile: the record after this one, the first after nullptr, and nullptr after the
 * last.
 */
static inline const WrapRecord *profile_next(Span profile, const WrapRecord *record)
{
    const WrapHeader *header = (const void *)profile.data;
    const char *next =
        record ? (const char *)record + record->size : profile.data + header->first_record;
    return next < profile.data + header->used ? (const void *)next : nullptr;
}

Span profile_process_fields(Span profile);

#endif
