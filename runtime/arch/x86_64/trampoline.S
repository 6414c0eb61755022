/* The trampoline. It knows no prototype, so it adds no stack frame and changes no register but the
 * flags. A function's entry (wrapgen/arch/x86_64/templates.S) arrives with %r11 saved and pointing
 * at the function's descriptor.
 *
 * To see a call return, the trampoline drops the return address and calls the function from a
 * return stub. Each call site has its own stub for good, and a table gives the stub's call site.
 * So the way back rests on nothing that belongs to one call or one thread: longjmp, coroutines,
 * signals and fork can upset the frames, and with them a time, but never the program. Calls and
 * returns stay paired, for the return predictor and for shadow stacks.
 *
 * Registers wait in the red zone, which is free at a call and at a return and which signals skip:
 *
 *       8(%rsp)  stack arguments
 *       0(%rsp)  the slot: the return address, and while the function runs its stub's
 *      -8(%rsp)  %r11, then %rax, %rcx, %rdx, %rsi, the function's address, the stub's, a spare word
 *
 * In between, %rsi is the Thread, %rcx a Frame, %r11 the descriptor and then the Path, and %rdx,
 * which is saved only where it is needed, the time. A signal handler may run all of this between
 * any two instructions. */
#include "runtime/layout.h"
#include "arch.h"
#include "runtime/arch/x86_64/common.inc"
#include "runtime/arch/x86_64/pieces.inc"
#include "runtime/arch/x86_64/probe.inc"

/* ---- Timing a call ---- */

.macro enter mode
function arch_enter_\mode, 64
    endbr64
    save_and_find_thread .Lslow_\mode
    check_bell %rsi, %rax, .Lslow_\mode
    mov     THREAD_TOP(%rsi), %rcx
    cmp     THREAD_ROOT(%rsi), %rcx
    jne     .Lnested_\mode
    mov     DESCRIPTOR_ID(%r11), %ecx   /* the root's context is 0 */
.Lhave_key_\mode:
    find_path \mode
.Lfound_\mode:
    mov     %rax, %r11
    mov     PATH_STUB(%r11), %rax
    test    %rax, %rax
    jz      .Lother_kind_\mode
    mov     %rax, STUB(%rsp)
    mov     PATH_BODY(%r11), %rax
    mov     %rax, BODY(%rsp)
    open_frame \mode, call
    restore_registers
    add     $8, %rsp
    cfi_slot_dropped
    notrack jmp *STUB - 8(%rsp)
    cfi_ordinary

    /* Is the innermost call still open, or was it left by longjmp? Its slot tells, but only the
     * thread's own stack is safe to read: a coroutine's may be gone. */
.Lnested_\mode:
    cmp     THREAD_LIMIT(%rsi), %rcx
    jae     .Lslow_\mode
    mov     FRAME_PATH(%rcx), %rax
    mov     FRAME_STACK(%rcx), %rcx
    cmp     %rsp, %rcx
    jb      .Lslow_\mode
    cmp     THREAD_STACK_LOW(%rsi), %rcx
    jb      .Lother_stack_\mode
    cmp     THREAD_STACK_HIGH(%rsi), %rcx
    jae     .Labove_stack_\mode
.Lread_slot_\mode:
    mov     (%rcx), %rcx
    cmp     PATH_RESUME(%rax), %rcx
    jne     .Lslot_differs_\mode
.Lparent_open_\mode:
    mov     DESCRIPTOR_ID(%r11), %ecx
    or      PATH_CONTEXT(%rax), %rcx
    jmp     .Lhave_key_\mode
.Labove_stack_\mode:
    cmp     $-1, %rcx                   /* NO_SLOT */
    je      .Lparent_open_\mode
    cmp     THREAD_STACK_HIGH(%rsi), %rsp
    jb      .Lslow_\mode
.Lother_stack_\mode:
    cmp     %rsp, %rcx
    je      .Lread_slot_\mode
    jmp     .Lparent_open_\mode
.Lslot_differs_\mode:
    cmpq    $0, PATH_RESUME(%rax)       /* a function of the program's own has no stub */
    je      .Lparent_open_\mode
    jmp     .Lslow_\mode

    find_path_further \mode
    mov     THREAD_FOLDED(%rsi), %rax   /* a thread with too many paths has a shared context */
    test    %rax, %rax
    jz      .Lslow_\mode
    or      %rcx, %rax                  /* its bits are all ones */
    xchg    %rax, %rcx
    cmp     %rax, %rcx
    jne     .Lhave_key_\mode
.Lslow_\mode:
    ask     calls_enter, keep_shielded
    load_thread %rsi
    test    %rax, %rax
    jnz     .Lfound_\mode
    jump_unrecorded

.Lother_kind_\mode:
    cmpb    $PATH_COUNTED, PATH_KIND(%r11)
    je      .Lcount_\mode
    ja      .Lnot_counted_\mode
    open_frame \mode, tail
.Ljump_\mode:
    jump_to_body
.Lcount_\mode:
    mov     PATH_NODE(%r11), %rax
    incq    NODE_CALLS(%rax)
    jmp     .Ljump_\mode
.Lnot_counted_\mode:
    cmpb    $PATH_SPLIT, PATH_KIND(%r11)
    jne     .Ljump_\mode
    choose_variant
    jmp     .Lfound_\mode

    open_frame_further \mode, call
    open_frame_further \mode, tail
end arch_enter_\mode
.endm

    .text
.irp mode, light, counter, monotonic
    enter \mode
.endr

/* Times and closes frame %rcx. Meanwhile %r11 is its node. */
.macro leave mode
    mov     %rdx, SAVED_RDX(%rsp)
    mov     %r11, SAVED_R11(%rsp)
    mov     FRAME_NODE(%rcx), %r11
    read_clock \mode
    charge  %r11, leave_\mode
    .ifnc \mode, light
    sub     FRAME_START(%rcx), %rdx
    cmp     NODE_SHORTEST(%r11), %rdx
    jb      .Lshortest_\mode
.Lnot_shortest_\mode:
    cmp     NODE_LONGEST(%r11), %rdx
    ja      .Llongest_\mode
    .endif
.Lranked_\mode:
    close_frame %r11
    .ifnc \mode, light
    cmpb    $0, THREAD_PROBED(%rsi)
    jne     .Lprobe_leave_\mode
    .endif
.Lprobed_leave_\mode:
    mov     SAVED_RDX(%rsp), %rdx
    mov     SAVED_R11(%rsp), %r11
    return_or_close_next

    charge_further leave_\mode
    .ifnc \mode, light
.Lprobe_leave_\mode:
    probe   -FRAME_SIZE, %rcx, .Lprobed_leave_\mode
.Lshortest_\mode:
    test    %rdx, %rdx
    js      .Lranked_\mode
    mov     %rdx, NODE_SHORTEST(%r11)
    jmp     .Lnot_shortest_\mode
.Llongest_\mode:
    test    %rdx, %rdx                  /* another core's clock may be behind */
    js      .Lranked_\mode
    mov     %rdx, NODE_LONGEST(%r11)
    jmp     .Lranked_\mode
    .endif
.endm

/* Every mode returns through here, with the slot back in place. */
function leave_stub, 64
.Lleave:
    save_and_find_thread .Lreturn
    mov     THREAD_TOP(%rsi), %rcx
    cmp     %rsp, FRAME_STACK(%rcx)
    jne     .Lmismatch
.Lsame_slot:
    cmpq    $CALM_BY_COUNTER, THREAD_CALM(%rsi)
    jne     .Lother_clock
    leave counter

    .balign 64
.Lother_clock:
    jb      .Lnot_calm
    mov     FRAME_NODE(%rcx), %rax
    close_frame %rax
    return_or_close_next
.Lnot_calm:
    check_pulse .Lreturn
    cmpb    $0, PULSE_TICKS(%rax)
    jne     .Lticked
    leave monotonic
.Lticked:
    leave light

.Lmismatch:
    check_pulse .Lreturn
    ask     calls_find_frame, keep_shielded
    mov     %rax, %rcx
    test    %rax, %rax
    jnz     .Lsame_slot
.Lreturn:
    restore_and_return
end leave_stub

/* ---- Counting a call ---- */

/* The way of a hint takes two registers. */
function arch_enter_count, 64
    endbr64
    mov     %rax, SAVED_RAX(%rsp)
    mov     %rcx, SAVED_RCX(%rsp)
    load_thread %rcx
    hint_place %rax
    test    %rcx, %rcx
    jz      .Lunhinted
    mov     THREAD_HINTS(%rcx, %rax, 2), %rax
    check_bell %rcx, %rcx, .Lunhinted
    test    %rax, %rax
    jz      .Lunhinted
    mov     DESCRIPTOR_ID(%r11), %ecx
    cmp     %rcx, PATH_KEY(%rax)
    jne     .Lunhinted
    mov     (%rsp), %rcx
    cmp     %rcx, PATH_SITE(%rax)
    jne     .Lunhinted
    mov     PATH_BODY(%rax), %rcx
    mov     %rcx, BODY(%rsp)
    mov     PATH_NODE(%rax), %rcx
    incq    NODE_CALLS(%rcx)
    mov     SAVED_RAX(%rsp), %rax
    mov     SAVED_RCX(%rsp), %rcx
    mov     SAVED_R11(%rsp), %r11
    jmp     *BODY(%rsp)
.Lunhinted:
    xor     %ecx, %ecx
    jmp     .Lcount_in_context
end arch_enter_count

/* Observers must follow their library all the time. Other calls go straight on. */
function arch_enter_standby
    endbr64
    cmpl    $0, DESCRIPTOR_ID(%r11)
    je      arch_enter_paused
    testl   $FUNCTION_OBSERVED, DESCRIPTOR_FLAGS(%r11)
    jnz     arch_enter_paused
    mov     %rax, SAVED_RAX(%rsp)
    movslq  DESCRIPTOR_BODY(%r11), %rax
    lea     DESCRIPTOR_BODY(%r11, %rax), %rax
    mov     %rax, BODY(%rsp)
    mov     SAVED_RAX(%rsp), %rax
    mov     SAVED_R11(%rsp), %r11
    jmp     *BODY(%rsp)
end arch_enter_standby

.macro enter_context context
    endbr64
    mov     %rax, SAVED_RAX(%rsp)
    mov     %rcx, SAVED_RCX(%rsp)
    movabs  $\context, %rcx
.endm

/* For `wrapprof control --mode=count`, in a process that has timed paths too. */
function arch_enter_counting
    enter_context PATH_COUNTING_CONTEXT
    jmp     .Lcount_in_context
end arch_enter_counting

/* While paused, all paths are ignored ones, and serve only to reach observers. */
function arch_enter_paused
    enter_context PATH_PAUSED_CONTEXT
.Lcount_in_context:
    mov     %rsi, SAVED_RSI(%rsp)
    load_thread %rsi
    test    %rsi, %rsi
    jz      .Lslow_count
    check_bell %rsi, %rax, .Lslow_count
    mov     DESCRIPTOR_ID(%r11), %eax
    or      %rax, %rcx
    find_path count
.Lfound_count:
    mov     %rax, %r11
    cmpb    $PATH_SPLIT, PATH_KIND(%r11)
    je      .Lsplit_count
    mov     PATH_NODE(%r11), %rax
    incq    NODE_CALLS(%rax)
    jump_to_body
.Lsplit_count:
    choose_variant
    jmp     .Lfound_count

    find_path_further count
.Lslow_count:
    ask     calls_enter, keep_shielded
    test    %rax, %rax
    jnz     .Lfound_count
    jump_unrecorded
end arch_enter_paused

/* ---- The return stubs ---- */

/* A stub that reads the table itself takes a relocation, and those of all stubs would be a quarter
 * of what wrapcc adds to a link. So the later ones come here, with their place in the slot. */
#define FIRST_STUBS 4096

    .balign 64
    .quad   return_table - . + ARCH_PLACE_MARK
function leave_later_stub, 8
.Lleave_later:
    cfi_place_in_slot
    mov     %rax, SAVED_RAX(%rsp)
    lea     return_table(%rip), %rax
    add     (%rsp), %rax
    mov     ARCH_PLACE_MARK(%rax), %rax
    mov     %rax, (%rsp)
    cfi_ordinary
    mov     SAVED_RAX(%rsp), %rax
    jmp     .Lleave
end leave_later_stub

.macro end_stub target
    .byte   0xe9                        /* jmp, at its full length */
    .long   \target - . - 4
    int3
.endm

function arch_return_stubs, WRAP_RETURN_PAGE
    .cfi_personality 0x1b, unwind_personality
    cfi_in_stub
    .set place, 0
    .rept WRAP_RETURN_STUBS
    .if place % WRAP_RETURN_PAGE == 0
    .quad   return_table - . + place, 0
    .elseif place < FIRST_STUBS * ARCH_STUB_SIZE
    call    *BODY - 8(%rsp)
    push    return_table + place(%rip)
    end_stub .Lleave
    .else
    call    *BODY - 8(%rsp)
    nop
    push    $place - ARCH_PLACE_MARK
    end_stub .Lleave_later
    .endif
    .set place, place + ARCH_STUB_SIZE
    .endr
end arch_return_stubs
