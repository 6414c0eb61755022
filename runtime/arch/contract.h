/* What the runtime's C code needs of any processor, beyond the constants and inline functions of
 * its arch.h, which includes this. docs/porting.md lists it all. */
#ifndef WRAP_CONTRACT_H
#define WRAP_CONTRACT_H

/* A call's arguments, as support.S gathers them. */
typedef struct {
    uint64_t words[ARCH_WORD_REGISTERS];
    uint64_t reals[8];
    uintptr_t slot; /* the word below the stack arguments */
} ArchArguments;

/* The address of an integer or pointer that is past the registers. */
static inline uintptr_t arch_stack_word(const ArchArguments *arguments, unsigned place)
{
    return arguments->slot + sizeof(uint64_t) * (place - ARCH_WORD_REGISTERS + 1);
}

/* Says whether a return address follows a call by name. Its module lies between the bounds. */
bool arch_follows_direct_call(const uint8_t *site, uintptr_t low, uintptr_t high);

/* Calls code(first, second, words...). At least ARCH_LEAST_WORDS of `words` must be readable. */
constexpr int ARCH_LEAST_WORDS = ARCH_WORD_REGISTERS - 2;
void arch_call_with_words(uintptr_t first, uintptr_t second, uintptr_t code, const uintptr_t *words,
                          uintptr_t count);

/* Between these two, libc may be called. */
void arch_save_vectors(ArchVectors *vectors);
void arch_restore_vectors(const ArchVectors *vectors);

/* Runs body(argument) in a thread that libc does not know of, and that must not call it. The
 * kernel sets *tid, and clears and wakes it when the thread is gone. Returns as arch_syscall. */
long arch_start_thread(void (*body)(void *), void *argument, void *stack_top, int *tid,
                       unsigned long clone_flags);

/* The trampoline for each mode and clock, and the return stubs with their table of call sites. */
extern const char arch_enter_count[], arch_enter_paused[], arch_enter_counting[],
    arch_enter_standby[], arch_enter_light[], arch_enter_counter[], arch_enter_monotonic[];
extern const char arch_return_stubs[];
/* WRAP_DETOURS ways into observers, one for each entry of detour_table. */
extern const char arch_detours[];
/* Goes on unwinding. Takes the exception and the call site in the unwinder's data registers. */
extern const char arch_landing_pad[];

#endif
