/* For the OpenMP observer; arch.h describes it. */
#include "runtime/arch/x86_64/common.inc"

    .text
function arch_call_with_words
    push    %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov     %rsp, %rbp
    .cfi_def_cfa_register %rbp
    mov     %rdx, %r11
    mov     %rcx, %r10
    add     $1, %r8             /* an even number keeps the stack aligned */
    and     $-2, %r8
1:  cmp     $4, %r8
    jbe     2f
    dec     %r8
    push    (%r10, %r8, 8)
    jmp     1b
2:  mov     (%r10), %rdx
    mov     8(%r10), %rcx
    mov     16(%r10), %r8
    mov     24(%r10), %r9
    call    *%r11
    leave
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
end arch_call_with_words
