/* The few things that the runtime's C code cannot say in C. contract.h describes them. */
#include "runtime/layout.h"
#include "runtime/arch/aarch64/common.inc"

#include <sys/syscall.h>

#define KEEPER_SIZE 128         /* x29 and x30, x6 to x18, and a word to spare */

/* Turns x1 from a call's slot into the address of its ArchArguments. */
.macro gather_arguments
    stp     x1, xzr, [sp, #-16]!
    stp     d6, d7, [sp, #-16]!
    stp     d4, d5, [sp, #-16]!
    stp     d2, d3, [sp, #-16]!
    stp     d0, d1, [sp, #-16]!
    stp     x6, x7, [sp, #-16]!
    .irp offset, 32, 16, 0
    ldp     x2, x3, [x29, #KEEPER_SIZE + \offset]
    stp     x2, x3, [sp, #-16]!
    .endr
    mov     x1, sp
.endm

.macro each_pair move
    \move   x6, x7, [x29, #16]
    \move   x8, x9, [x29, #32]
    \move   x10, x11, [x29, #48]
    \move   x12, x13, [x29, #64]
    \move   x14, x15, [x29, #80]
    \move   x16, x17, [x29, #96]
    \move   x18, x5, [x29, #112]
.endm

    .text
/* The keepers call the C function in x0 with the arguments x16 and the trampoline's slot, and keep
 * every register from x5 up. That C code uses no vector register. keep_shielded holds signals back
 * meanwhile. */
.macro keeper name, shielded, gathers=0
function \name
    open_function KEEPER_SIZE
    each_pair stp
    add     x1, x29, #KEEPER_SIZE + SLOT
    .if \gathers
    gather_arguments
    .endif
    .if \shielded
    mov     x2, x1
    mov     x1, x16
    bl      shield_run
    .else
    mov     x2, x0
    mov     x0, x16
    blr     x2
    .endif
    each_pair ldp
    close_function KEEPER_SIZE
end \name
.endm

    keeper keep, 0
    keeper keep_shielded, 1
    keeper keep_with_arguments, 0, 1
    keeper keep_shielded_with_arguments, 1, 1

function arch_landing_pad
    .cfi_register x30, x1
    BTI_J
    mov     x30, x1
    .cfi_restore x30
    adrp    x16, :got:_Unwind_Resume
    ldr     x16, [x16, :got_lo12:_Unwind_Resume]
    br      x16
end arch_landing_pad
    .weak   _Unwind_Resume

/* The new thread starts with this one's registers. */
function arch_start_thread
    open_function
    mov     x5, x1
    mov     x1, x2
    mov     x2, x3
    mov     x7, x0
    mov     x0, x4
    mov     x4, x3
    mov     x3, x7
    mov     x6, #SYS_clone
    adr     x7, 1f
    bl      arch_shelter
    close_function
end arch_start_thread

/* clone's fourth argument, the thread pointer, is not used, and carries the body. */
function start_clone
1:  BTI_C
    mov     x8, x6
    svc     #0
    cbz     x0, 2f
    ret
2:  .cfi_undefined x30
    mov     x29, #0
    mov     x0, x5
    blr     x3
    mov     x0, #0
    mov     x8, #SYS_exit
    svc     #0
end start_clone

/* Each detour jumps to an observer's function, with the real one in the register of the first
 * floating-point argument. No observed function has such an argument. */
function arch_detours, WRAP_DETOUR_SIZE
    .set place, 0
    .rept WRAP_DETOURS
    BTI_C
    mov     x17, #place
    b       3f
    .balign WRAP_DETOUR_SIZE
    .set place, place + 16
    .endr
3:  address_of x16, detour_table
    add     x16, x16, x17
    ldr     d0, [x16]
    ldr     x16, [x16, #8]
    br      x16
end arch_detours
