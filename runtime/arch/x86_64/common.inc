#include "runtime/arch/common.inc"

    markings 0xc0000002, 3      /* GNU_PROPERTY_X86_FEATURE_1_AND: CET's IBT and SHSTK */

/* Where the trampoline keeps registers, from the return address. */
#define SAVED_R11 -8
#define SAVED_RAX -16
#define SAVED_RCX -24
#define SAVED_RDX -32
#define SAVED_RSI -40
#define RED_ZONE 128
