/* What the runtime's C code needs of an x86-64 processor. */
#ifndef WRAP_ARCH_H
#define WRAP_ARCH_H

#define ARCH_ADDRESS_MASK 0xffffffffffffffff /* no return address is signed */
#define ARCH_STUB_SIZE 16
#define ARCH_RESUME_OFFSET 4 /* where in a return stub the wrapped function returns to */
/* For a moment, a later stub has its place in the slot, less this: no address, and no likely datum.
 */
#define ARCH_PLACE_MARK 0x7e000000

#ifndef __ASSEMBLER__

#include "runtime/layout.h"

#include <elf.h>
#include <stdint.h>
#include <time.h>

#define ARCH_REACH (UINT64_C(1) << 31) /* of a jump */

/* The kernel's name for the counter that arch_read_counter reads, and its vDSO clock. */
#define ARCH_CLOCK_SOURCE "tsc"
#define ARCH_VDSO_CLOCK "__vdso_clock_gettime"

/* For a function that the trampoline calls without a keeper, on a stack of any alignment. */
#define ARCH_KEEPS_REGISTERS [[gnu::no_caller_saved_registers]]

/* The stack pointer before this function was called. */
#define ARCH_CALLERS_STACK __builtin_dwarf_cfa

constexpr int ARCH_WORD_REGISTERS = 6;
constexpr int ARCH_SLOT_RELOCATION = R_X86_64_JUMP_SLOT;

static inline bool arch_relocation_is_address(uint32_t type)
{
    return type == R_X86_64_GLOB_DAT || type == R_X86_64_64 || type == R_X86_64_RELATIVE;
}

/* Room for XSAVE's standard form up to AVX-512. It must start out as zeros. */
typedef struct {
    alignas(64) unsigned char bytes[2752];
} ArchVectors;

/* Returns -errno on failure. Unlike libc's wrappers it is no cancellation point. */
static inline long arch_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline uint64_t arch_read_counter()
{
    return __builtin_ia32_rdtsc();
}

/* Replaces `old` in one step, as far as this thread's signal handlers can tell. */
static inline bool arch_replace(uint64_t *word, uint64_t old, uint64_t value)
{
    bool done;
    __asm__ volatile("cmpxchg %3, %1" : "=@ccz"(done), "+m"(*word), "+a"(old) : "r"(value));
    return done;
}

typedef int ArchClock(clockid_t, struct timespec *);

static inline void arch_read_clock(ArchClock *read, clockid_t clock, struct timespec *time)
{
    read(clock, time);
}

static inline bool arch_read_event_counter(uint32_t index, uint64_t *value)
{
    *value = __builtin_ia32_rdpmc((int)index);
    return true;
}

static inline uintptr_t arch_stack_pointer()
{
    uintptr_t pointer;
    __asm__ volatile("mov %%rsp, %0" : "=r"(pointer));
    return pointer;
}

/* glibc puts a thread's control block at the top of its stack. */
static inline uintptr_t arch_thread_pointer()
{
    uintptr_t pointer;
    __asm__("mov %%fs:0, %0" : "=r"(pointer));
    return pointer;
}

/* Says whether the call that had this slot still has one of these as its return address. `lowest`
 * is the thread's place on the same stack, or 0. */
static inline bool arch_keeps_return(uintptr_t slot, uintptr_t, uintptr_t one, uintptr_t other)
{
    const uintptr_t held = *(const uintptr_t *)slot;
    return held == one || held == other ||
           held + ARCH_PLACE_MARK < (uintptr_t)WRAP_RETURN_STUBS * ARCH_STUB_SIZE;
}

/* What the code starts with that a diverted function jumps to: endbr64; cmpq $0, entry(%rip). */
#define ARCH_STUB_START "\xf3\x0f\x1e\xfa\x48\x83\x3d"

#include "runtime/arch/contract.h"

#endif
#endif
