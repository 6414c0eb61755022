/* This copy's return stubs: one for each call site, for as long as the copy is loaded. */
#ifndef WRAP_RETURNS_H
#define WRAP_RETURNS_H

#include "runtime/state.h"

constexpr int RETURNS_SIZE = WRAP_RETURN_STUBS * ARCH_STUB_SIZE;

/* The address in the site's stub that the function returns to, or 0 if the stubs have run out. The
 * caller holds the lock. */
uintptr_t returns_resume_for(uintptr_t site);
/* The call site of the stub that holds `address`. */
uintptr_t returns_site_of(uintptr_t address);

#endif
