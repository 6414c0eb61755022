/* The few things that the runtime's C code cannot say in C. arch.h describes them. */
#include "runtime/layout.h"
#include "runtime/arch/x86_64/common.inc"

#include <sys/syscall.h>

/* x87, SSE, AVX, the three parts of AVX-512, and APX. The processor drops those that it lacks. */
#define VECTOR_PARTS 0x800e7
#define CPUID_OSXSAVE (1 << 27)
#define TRAP_FLAG 0x100

    .bss
    .balign 4
features:                       /* CPUID leaf 1's %ecx, asked once: it is slow in a guest */
    .long 0

/* Turns %rsi from a call's slot into the address of its ArchArguments. */
.macro gather_arguments
    push    %rsi
    .irp number, 7, 6, 5, 4, 3, 2, 1, 0
    movq    %xmm\number, %rcx
    push    %rcx
    .endr
    push    %r9
    push    %r8
    push    SAVED_RCX(%rsi)
    push    %rdx
    push    SAVED_RSI(%rsi)
    push    %rdi
    mov     %rsp, %rsi
.endm

    .text
/* The keepers call the C function in %rax with the arguments %r11 and the trampoline's slot, and keep
 * every register but %rax. That C code uses no vector register. keep_shielded holds signals back
 * meanwhile. */
.macro keeper name, shielded, gathers=0
function \name
    push    %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %rbp, 0
    mov     %rsp, %rbp
    .cfi_def_cfa_register %rbp
    .irp register, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    push    %\register
    .endr
    .if \shielded
    pushf                       /* a single-step trap that is held back would be fatal */
    pushf
    andq    $~TRAP_FLAG, (%rsp)
    popf
    .endif
    lea     16 + RED_ZONE(%rbp), %rsi
    .if \gathers
    gather_arguments
    .endif
    and     $-16, %rsp
    .if \shielded
    mov     %rsi, %rdx
    mov     %r11, %rsi
    mov     %rax, %rdi
    call    shield_run
    lea     -72(%rbp), %rsp
    popf
    .else
    mov     %r11, %rdi
    notrack call *%rax
    lea     -64(%rbp), %rsp
    .endif
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rbp
    pop     %\register
    .endr
    .cfi_def_cfa %rsp, 8
    .cfi_restore %rbp
    ret
end \name
.endm

    keeper keep, 0
    keeper keep_shielded, 1
    keeper keep_with_arguments, 0, 1
    keeper keep_shielded_with_arguments, 1, 1

function arch_landing_pad
    .cfi_def_cfa_offset 0
    .cfi_register %rip, %rdx
    endbr64
    push    %rdx
    .cfi_def_cfa_offset 8
    .cfi_offset %rip, -8
    mov     %rax, %rdi
    jmp     *_Unwind_Resume@GOTPCREL(%rip)
end arch_landing_pad
    .weak   _Unwind_Resume

function arch_save_vectors
    cmpl    $0, features(%rip)
    jne     1f
    mov     %rbx, %rsi
    .cfi_register %rbx, %rsi
    mov     $1, %eax
    cpuid
    mov     %rsi, %rbx
    .cfi_restore %rbx
    mov     %ecx, features(%rip)
1:  testl   $CPUID_OSXSAVE, features(%rip)
    jz      2f
    mov     $VECTOR_PARTS, %eax
    xor     %edx, %edx
    xsave64 (%rdi)
    ret
2:  fxsave64 (%rdi)
    ret
end arch_save_vectors

function arch_restore_vectors
    testl   $CPUID_OSXSAVE, features(%rip)
    jz      1f
    mov     $VECTOR_PARTS, %eax
    xor     %edx, %edx
    xrstor64 (%rdi)
    ret
1:  fxrstor64 (%rdi)
    ret
end arch_restore_vectors

function arch_start_thread
    mov     %rdi, -16(%rdx)     /* body and argument wait on the new stack */
    mov     %rsi, -8(%rdx)
    lea     -16(%rdx), %rsi
    mov     %r8, %rdi
    mov     %rcx, %rdx
    mov     %rcx, %r10
    mov     $SYS_clone, %eax
    syscall
    test    %rax, %rax
    jz      1f
    ret
1:  .cfi_undefined %rip
    xor     %ebp, %ebp
    pop     %rax
    pop     %rdi
    call    *%rax
    xor     %edi, %edi
    mov     $SYS_exit, %eax
    syscall
end arch_start_thread

/* Each detour jumps to an observer's function, with the real one in the register of the first
 * floating-point argument. No observed function has such an argument. */
function arch_detours, WRAP_DETOUR_SIZE
    .set place, 0
    .rept WRAP_DETOURS
    endbr64
    movq    detour_table + place(%rip), %xmm0
    jmp     *detour_table + place + 8(%rip)
    .balign WRAP_DETOUR_SIZE
    .set place, place + 16
    .endr
end arch_detours
