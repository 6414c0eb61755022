/* Gives a renamed member its trampolines, and points its references where they belong. */
#ifndef WRAP_MEMBER_H
#define WRAP_MEMBER_H

#include "wrapgen/rename.h"

typedef struct {
    const Scan *scan;
    const Renamed *renamed;
    const Object *templates;
    const char *settings_symbol; /* names the library's note */
    uint32_t mark;
    bool direct_calls; /* see RewriteOptions */
} MemberContext;

GBytes *member_rewrite(const MemberContext *context, guint member);

#endif
