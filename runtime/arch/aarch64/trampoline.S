/* The trampoline. x86_64/trampoline.S describes the scheme; this one changes no register but x16,
 * x17 and the flags, as a linker's veneer may. A function's entry (wrapgen/arch/aarch64/templates.S)
 * arrives with x16 pointing at the function's descriptor.
 *
 * The return address is in x30, and while the function runs that is its stub's. A call's slot is the
 * word below its stack arguments, which names its frame but holds nothing for long.
 *
 *      64(sp)  stack arguments
 *      56(sp)  the slot
 *       0(sp)  x0 to x5
 *
 * In between, x17 is the Thread, x16 the descriptor and then the Path, and x5 the time. A signal
 * handler may run all of this between any two instructions. */
#include "runtime/layout.h"
#include "arch.h"
#include "runtime/arch/aarch64/common.inc"
#include "runtime/arch/aarch64/pieces.inc"

/* ---- Timing a call ---- */

/* Goes to `found` if the word at x4 is the return address in x3. */
.macro look_for_return found
    ldr     x5, [x4]
    eor     x5, x5, x3
    tst     x5, #ARCH_ADDRESS_MASK
    b.eq    \found
.endm

.macro enter mode
function arch_enter_\mode, 64
    BTI_C
    save_registers
    find_thread .Lslow_\mode
    ldr     x1, [x17, #THREAD_TOP]
    ldr     x0, [x1, #FRAME_PATH]
    ldr     x2, [x0, #PATH_CONTEXT]
    cbnz    x2, .Lnested_\mode          /* only the root's is 0 */
.Lhave_context_\mode:
    find_path \mode
.Lfound_\mode:
    mov     x16, x0
    ldr     x0, [x16, #PATH_STUB]
    cbz     x0, .Lother_kind_\mode
    open_frame \mode
    ldr     x17, [x16, #PATH_STUB]
    ldr     x16, [x16, #PATH_BODY]
    restore_registers
    add     x30, x17, #ARCH_RESUME_OFFSET
    cfi_in_stub
    br      x17
    .cfi_restore_state

    /* Is the innermost call still open, or was it left by longjmp? If it is open, it has saved its
     * return address between its slot and ours, most likely where it did the last time. Only the
     * thread's own stack is safe to read: a coroutine's may be gone. */
.Lnested_\mode:
    ldr     x3, [x17, #THREAD_LIMIT]
    cmp     x1, x3
    b.hs    .Lslow_\mode
    ldr     x1, [x1, #FRAME_STACK]
    ldr     x3, [x0, #PATH_RESUME]
    add     x2, sp, #SLOT
    cmp     x1, x2
    b.lo    .Lslow_\mode
    b.eq    .Lsame_slot_\mode
    ldp     x4, x5, [x17, #THREAD_STACK_LOW]
    cmp     x1, x4
    b.lo    .Lparent_open_\mode
    cmp     x1, x5
    b.hs    .Labove_stack_\mode
    cbz     x3, .Lparent_open_\mode     /* a function of the program's own has no stub */
    cmp     x2, x4
    csel    x2, x2, x4, hi
    ldr     w4, [x0, #PATH_KEPT_AT]
    sub     x4, x1, x4
    cmp     x4, x2
    b.ls    .Lscan_\mode
    look_for_return .Lparent_open_\mode
.Lscan_\mode:
    add     x4, x1, #8
.Lscan_on_\mode:
    sub     x4, x4, #8
    cmp     x4, x2
    b.ls    .Lslow_\mode
    look_for_return .Lkept_\mode
    b       .Lscan_on_\mode
.Lkept_\mode:
    sub     x4, x1, x4
    str     w4, [x0, #PATH_KEPT_AT]
.Lparent_open_\mode:
    ldr     x2, [x0, #PATH_CONTEXT]
    b       .Lhave_context_\mode
.Lsame_slot_\mode:
    cmp     x3, x30                     /* a tail call */
    b.eq    .Lparent_open_\mode
    b       .Lslow_\mode
.Labove_stack_\mode:
    cmp     x2, x5
    b.hs    .Lparent_open_\mode
    cmn     x1, #1                      /* NO_SLOT */
    b.eq    .Lparent_open_\mode
    b       .Lslow_\mode

    find_path_further \mode
    ldr     x0, [x17, #THREAD_FOLDED]   /* a thread with too many paths has a shared context */
    cbz     x0, .Lslow_\mode
    eor     x1, x2, x0
    mov     x2, x0
    lsr     x1, x1, #32
    cbnz    x1, .Lhave_context_\mode
.Lslow_\mode:
    ask     calls_enter, keep_shielded
    load_thread
    cbnz    x0, .Lfound_\mode
    find_body x0
    jump

.Lother_kind_\mode:
    ldrb    w0, [x16, #PATH_KIND]
    cmp     w0, #PATH_COUNTED
    b.eq    .Lcount_\mode
    b.hi    .Lnot_counted_\mode
    open_frame \mode
.Ljump_\mode:
    jump_to_body
.Lcount_\mode:
    count_call
    b       .Ljump_\mode
.Lnot_counted_\mode:
    cmp     w0, #PATH_SPLIT
    b.ne    .Ljump_\mode
    choose_variant
    b       .Lfound_\mode
end arch_enter_\mode
.endm

    .text
.irp mode, light, counter, monotonic
    enter \mode
.endr

/* Every mode returns through here, with the stub's number in x16. Then x16 is the Frame. */
function leave_stub, 64
.Lleave:
    cfi_in_stub
    adrp    x17, return_table
    add     x17, x17, x16, lsl #5
    ldr     x30, [x17, :lo12:return_table]
    .cfi_def_cfa sp, 0
    .cfi_restore sp
    .cfi_restore x30
    save_registers
    load_thread
    cbz     x17, .Lreturn
    ldr     x16, [x17, #THREAD_TOP]
    ldr     x0, [x16, #FRAME_STACK]
    add     x1, sp, #SLOT
    cmp     x0, x1
    b.ne    .Lmismatch
.Lsame_slot:
    ldr     x0, [x17, #THREAD_CALM]
    cmp     x0, #CALM_BY_COUNTER
    b.ls    .Ltake_time
.Lclose:
    ldr     x0, [x16, #FRAME_NODE]
    str     xzr, [x0, #NODE_OPENED]
    sub     x16, x16, #FRAME_SIZE
    str     x16, [x17, #THREAD_TOP]
    ldrb    w0, [x17, #THREAD_PROBED]
    cbz     w0, .Lclosed
    ask     probe_catch_up, keep
.Lclosed:
    ldr     x0, [x16, #FRAME_STACK]     /* a chain of tail calls ends all at once */
    add     x1, sp, #SLOT
    cmp     x0, x1
    b.eq    .Lsame_slot
.Lreturn:
    restore_registers
    ret
    .cfi_restore_state

.Ltake_time:
    b.ne    .Lother_clock
    read_clock counter
.Lrank:
    ldr     x0, [x16, #FRAME_NODE]
    charge
    ldr     x1, [x16, #FRAME_START]
    subs    x5, x5, x1
    b.lo    .Lclose
    ldp     x1, x2, [x0, #NODE_SHORTEST]
    cmp     x5, x1
    b.hs    1f
    str     x5, [x0, #NODE_SHORTEST]
1:  cmp     x5, x2
    b.ls    .Lclose
    str     x5, [x0, #NODE_LONGEST]
    b       .Lclose

.Lother_clock:
    check_pulse .Lreturn
    ldrb    w0, [x0, #PULSE_TICKS]
    cbnz    w0, .Lticked
    read_clock monotonic
    b       .Lrank
.Lticked:
    take_time light
    b       .Lclose

.Lmismatch:
    check_pulse .Lreturn
    ask     calls_find_frame, keep_shielded
    mov     x16, x0
    cbnz    x0, .Lsame_slot
    b       .Lreturn
end leave_stub

/* ---- Counting a call ---- */

/* Observers must follow their library all the time. Other calls go straight on. */
function arch_enter_standby
    BTI_C
    ldr     w17, [x16, #DESCRIPTOR_ID]
    cbz     w17, arch_enter_paused
    ldr     w17, [x16, #DESCRIPTOR_FLAGS]
    tst     w17, #FUNCTION_OBSERVED
    b.ne    arch_enter_paused
    find_body x17
    br      x16
end arch_enter_standby

/* The second is for `wrapprof control --mode=count`, in a process that has timed paths too. While
 * paused, all paths are ignored ones, and serve only to reach observers. */
.macro enter_context name, context
function \name
    BTI_C
    mov     w17, #\context >> 32
    b       count_in_context
end \name
.endm

    enter_context arch_enter_count, 0
    enter_context arch_enter_counting, PATH_COUNTING_CONTEXT
    enter_context arch_enter_paused, PATH_PAUSED_CONTEXT

function count_in_context
    save_registers
    lsl     x2, x17, #32
    find_thread .Lslow_count
    find_path count
.Lfound_count:
    mov     x16, x0
    ldrb    w0, [x16, #PATH_KIND]
    cmp     w0, #PATH_SPLIT
    b.eq    .Lsplit_count
    count_call
    jump_to_body
.Lsplit_count:
    choose_variant
    b       .Lfound_count

    find_path_further count
.Lslow_count:
    ask     calls_enter, keep_shielded
    cbnz    x0, .Lfound_count
    find_body x0
    jump
end count_in_context

/* ---- The return stubs ---- */

/* Code that switches contexts may come back by a branch, and hand-written code by another register
 * than x30. */
function arch_return_stubs, WRAP_RETURN_PAGE
    .cfi_personality 0x1b, unwind_personality
    cfi_in_stub
    .set number, 0
    .rept WRAP_RETURN_STUBS
    .if number * ARCH_STUB_SIZE % WRAP_RETURN_PAGE == 0
    .quad   return_table - . + number * ARCH_STUB_SIZE, STUBS_MAGIC, 0, 0
    .else
    BTI_C
    blr     x16
    BTI_J
    mov     x16, #number
    b       .Lleave
    brk     #0
    brk     #0
    brk     #0
    .endif
    .set number, number + 1
    .endr
end arch_return_stubs
