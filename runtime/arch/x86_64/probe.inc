/* The trampoline's way to the probe. A trace's usual event, with ticks that fit in two bytes, is
 * written here as probe.c would: saving registers for C would take as long again. */

/* Follows a step to frame %rcx, one above or below. Of the working registers it keeps only `kept`. */
.macro probe step, kept, done
    mov     \kept, SPARE(%rsp)
    cmpq    $0, THREAD_PROBING(%rsi)
    jne     .Lcatch_up\@
    mov     %rsp, THREAD_PROBING(%rsi)
    sub     $\step, %rcx
    cmp     THREAD_TRACED(%rsi), %rcx
    jne     .Lunusual\@
    cmpb    $0, THREAD_COUNTING(%rsi)
    jne     .Lunusual\@
    mov     THREAD_EVENTS(%rsi), %rax
    test    %rax, %rax
    jz      .Lunusual\@
    mov     EVENTS_USED(%rax), %edx
    cmp     $EVENTS_ROOM, %edx
    ja      .Lunusual\@
    .if \step > 0
    mov     PATH_ENTRY(%r11), %ecx
    mov     %ecx, EVENTS_BYTES(%rax, %rdx)
    movzbl  PATH_ENTRY_SIZE(%r11), %ecx
    add     %ecx, %edx
    .endif
    mov     THREAD_LAST(%rsi), %rcx
    sub     THREAD_TRACED_TIME(%rsi), %rcx
    cmp     $0x2000, %rcx
    jae     .Lunusual\@
    add     %rcx, THREAD_TRACED_TIME(%rsi)
    addq    $\step, THREAD_TRACED(%rsi)
    .if \step < 0
    add     %ecx, %ecx
    .endif
    lea     0x3f80(%rcx), %r11d         /* 1 if a second byte follows, which no branch could foresee */
    shr     $14, %r11d
    lea     (%r11, %rcx, 2), %ecx
    rol     $7, %cl
    mov     %cx, EVENTS_BYTES(%rax, %rdx)
    lea     1(%rdx, %r11), %edx
    mov     %edx, EVENTS_USED(%rax)
    movq    $0, THREAD_PROBING(%rsi)
    mov     SPARE(%rsp), \kept
    jmp     \done
.Lunusual\@:
    movq    $0, THREAD_PROBING(%rsi)
.Lcatch_up\@:
    call_keeping probe_catch_up
    mov     SPARE(%rsp), \kept
    jmp     \done
.endm
