/* Gives a renamed member its trampolines, and points its references where they belong. */
#ifndef WRAP_MEMBER_H
#define WRAP_MEMBER_H

#include "wrapgen/rename.h"

typedef struct {
    const Scan *scan;
    const Object *templates;
    const char *settings_symbol; /* names the library's note */
    uint32_t mark;
    bool direct_calls; /* see RewriteOptions */
} MemberContext;

/* Replaces the member in the scan's archive. The context is a MemberContext. */
RenamedVisitor member_rewrite;

#endif
