#include "runtime/arch/common.inc"

    markings 0xc0000000, 7      /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI, PAC and GCS */

/* As hints, for older assemblers. */
#define BTI_C hint #34
#define BTI_J hint #36
#define SIGN_RETURN hint #25 ; .cfi_escape 0x2d     /* paciasp, which is a landing pad too */
#define CHECK_RETURN hint #29 ; .cfi_escape 0x2d    /* autiasp */

/* The trampoline's part of the stack: x0 to x5, and at its top the slot. */
#define ROOM 64
#define SLOT 56

/* Starts a function that makes calls. */
.macro open_function size=16
    SIGN_RETURN
    stp     x29, x30, [sp, #-\size]!
    .cfi_def_cfa_offset \size
    .cfi_offset x29, -\size
    .cfi_offset x30, 8 - \size
    mov     x29, sp
    .cfi_def_cfa_register x29
.endm

.macro close_function size=16
    mov     sp, x29
    ldp     x29, x30, [sp], #\size
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
    CHECK_RETURN
    ret
.endm

.macro address_of register, symbol
    adrp    \register, \symbol
    add     \register, \register, :lo12:\symbol
.endm
