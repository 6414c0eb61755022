/* For the OpenMP observer; contract.h describes it. */
#include "runtime/arch/aarch64/common.inc"

    .text
function arch_call_with_words
    open_function
    mov     x16, x2
    mov     x17, x3
    add     x4, x4, #1          /* an even number keeps the stack aligned */
    and     x4, x4, #-2
1:  cmp     x4, #6
    b.ls    2f
    sub     x4, x4, #2
    add     x5, x17, x4, lsl #3
    ldp     x6, x7, [x5]
    stp     x6, x7, [sp, #-16]!
    b       1b
2:  ldp     x2, x3, [x17]
    ldp     x4, x5, [x17, #16]
    ldp     x6, x7, [x17, #32]
    blr     x16
    close_function
end arch_call_with_words
