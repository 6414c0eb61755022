/* An object with nothing but the markings that every object needs. wrapgen adds notes to it. */
#include "runtime/arch/x86_64/common.inc"

    .text
blank:
