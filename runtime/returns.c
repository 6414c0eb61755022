#include "runtime/returns.h"

/* Entries are as large as stubs, so that one distance leads from any stub to its entry. */
typedef struct {
    alignas(ARCH_STUB_SIZE) uintptr_t site;
    size_t next; /* in its bucket */
} Return;
static_assert(sizeof(Return) == ARCH_STUB_SIZE, "an entry is as large as a stub");

enum {
    STUBS = WRAP_RETURN_STUBS,
    STUBS_IN_PAGE = WRAP_RETURN_PAGE / ARCH_STUB_SIZE,
    BUCKETS = 2048,
};

extern Return return_table[STUBS];
Return return_table[STUBS];
static uint16_t buckets[BUCKETS];
static size_t last_used;

uintptr_t returns_resume_for(uintptr_t site)
{
    uint16_t *bucket = &buckets[site % BUCKETS];
    size_t stub = *bucket;
    while (stub && return_table[stub].site != site)
        stub = return_table[stub].next;
    if (!stub) {
        stub = last_used + 1;
        stub += stub % STUBS_IN_PAGE == 0; /* the page's header */
        if (stub >= STUBS)
            return 0;
        last_used = stub;
        return_table[stub] = (Return){site, *bucket};
        /* Last, so that a child forked by another thread finds the table whole. */
        __atomic_store_n(bucket, (uint16_t)stub, __ATOMIC_RELEASE);
    }
    return (uintptr_t)arch_return_stubs + stub * ARCH_STUB_SIZE + ARCH_RESUME_OFFSET;
}

uintptr_t returns_site_of(uintptr_t address)
{
    return return_table[(address - (uintptr_t)arch_return_stubs) / ARCH_STUB_SIZE].site;
}
