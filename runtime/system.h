/* The kernel, without libc in between: nothing here touches errno, is a cancellation point, or
 * reaches a function that the program has replaced. Failures are returned as -errno. */
#ifndef WRAP_SYSTEM_H
#define WRAP_SYSTEM_H

#include "runtime/state.h"

#include <sys/syscall.h>

#define SYSTEM_CALL_6(number, a, b, c, d, e, f, ...) \
    arch_syscall(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define SYSTEM_CALL(...) SYSTEM_CALL_6(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

/* A page has at least PAGE bytes. */
constexpr int PAGE = 4096;
constexpr int LARGEST_PAGE = 64 << 10;
constexpr int CACHE_LINE = 64;

static inline size_t align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

int system_pid();
int system_tid();
bool system_thread_exists(int pid, int tid);
/* Copies up to a page, or returns false where a load would fault. */
bool system_read_memory(void *place, uintptr_t address, size_t size);
bool system_can_read(uintptr_t address);
bool system_on_signal_stack();

/* Zeros, or nullptr. Pages cost nothing until they are touched. */
void *system_map(size_t size);
/* Zeros that start on a cache line, or nullptr. */
void *arena_take(Arena *arena, size_t size);

/* Reads up to `capacity` bytes from the start of a file, and returns how many. */
long system_read_file(const char *path, char *buffer, size_t capacity);

/* Writes all of the bytes or fails, and raises no SIGXFSZ. */
long system_write(long file, const void *bytes, size_t size, uint64_t offset);
/* Opens a folder that is no symbolic link, making it and those above it if need be. `path` is the
 * same afterwards. */
long system_open_folder(char *path, unsigned mode);
/* Calls `visit` with each name in an open folder that does not start with a dot. */
void system_each_name(long folder, void (*visit)(const char *name, void *context), void *context);
/* Adds the machine's name, made fit for a file's. */
void system_add_host(Text *text);

/* Runs `work` with every signal held back. All of the runtime's slow paths run this way. */
typedef void *ShieldedWork(void *first, void *second);
void *shield_run(ShieldedWork *work, void *first, void *second);

/* Runs `work`, which may call libc, keeping the vector registers and errno. Wrapped calls that it
 * causes go unrecorded. The caller is shielded. */
void system_visit_libc(Thread *thread, void (*work)(void *), void *argument);

/* For what a visit has got from malloc. Before gcc 11, <stdlib.h> does not compile without
 * floating-point registers. */
static inline void system_free(void *memory)
{
    __builtin_free(memory);
}

/* Guards the Hub and its Session. The caller is shielded. A child does not inherit it locked. */
void hub_lock(Hub *hub);
bool hub_try_lock(Hub *hub);
void hub_unlock(Hub *hub);

#endif
