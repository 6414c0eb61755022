#include "runtime/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/utsname.h>

int system_pid()
{
    return (int)SYSTEM_CALL(SYS_getpid);
}

int system_tid()
{
    return (int)SYSTEM_CALL(SYS_gettid);
}

bool system_thread_exists(int pid, int tid)
{
    return SYSTEM_CALL(SYS_tgkill, pid, tid, 0) != -ESRCH;
}

/* Containers and emulators may refuse process_vm_readv. A requeue of no waiters only compares. */
static bool futex_can_read(uintptr_t address)
{
    const uintptr_t word = address & ~(uintptr_t)(sizeof(int) - 1);
    const long result = SYSTEM_CALL(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0, word, 0);
    return result == 0 || result == -EAGAIN;
}

bool system_read_memory(void *place, uintptr_t address, size_t size)
{
    const struct iovec here = {place, size}, there = {(void *)address, size};
    const long result = SYSTEM_CALL(SYS_process_vm_readv, system_pid(), &here, 1, &there, 1, 0);
    if ((result != -ENOSYS && result != -EPERM) || !futex_can_read(address) ||
        !futex_can_read(address + size - 1))
        return result == (long)size;
    for (size_t i = 0; i < size; i++)
        ((char *)place)[i] = ((const volatile char *)address)[i];
    return true;
}

bool system_can_read(uintptr_t address)
{
    char byte;
    return system_read_memory(&byte, address, sizeof byte);
}

bool system_on_signal_stack()
{
    stack_t stack = {};
    SYSTEM_CALL(SYS_sigaltstack, 0, &stack);
    return stack.ss_flags & SS_ONSTACK;
}

void *system_map(size_t size)
{
    const long address = SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return address < 0 ? nullptr : (void *)address;
}

void *arena_take(Arena *arena, size_t size)
{
    constexpr int PIECE = 64 << 10;
    size = align_up(size, CACHE_LINE);
    if (size >= PIECE)
        return system_map(size);
    if (size > (size_t)(arena->end - arena->next)) {
        char *piece = system_map(PIECE);
        if (!piece)
            return nullptr;
        *arena = (Arena){piece, piece + PIECE};
    }
    arena->next += size;
    return arena->next - size;
}

long system_read_file(const char *path, char *buffer, size_t capacity)
{
    const long file = SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (file < 0)
        return file;
    long size = 0, got;
    while ((got = SYSTEM_CALL(SYS_read, file, buffer + size, capacity - (size_t)size)) > 0)
        size += got;
    SYSTEM_CALL(SYS_close, file);
    return got < 0 ? got : size;
}

long system_write(long file, const void *bytes, size_t size, uint64_t offset)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    SYSTEM_CALL(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, &limit);
    if (offset + size > limit.rlim_cur)
        return -EFBIG;
    for (size_t done = 0; done < size;) {
        const long written =
            SYSTEM_CALL(SYS_pwrite64, file, (const char *)bytes + done, size - done, offset + done);
        if (written <= 0)
            return written ? written : -ENOSPC;
        done += (size_t)written;
    }
    return 0;
}

static long make_folders(char *path, unsigned mode)
{
    long result = SYSTEM_CALL(SYS_mkdirat, AT_FDCWD, path, mode);
    if (result == -ENOENT) {
        for (char *slash = path + 1; *slash; slash++)
            if (*slash == '/') {
                *slash = '\0';
                SYSTEM_CALL(SYS_mkdirat, AT_FDCWD, path, 0777);
                *slash = '/';
            }
        result = SYSTEM_CALL(SYS_mkdirat, AT_FDCWD, path, mode);
    }
    return result == -EEXIST ? 0 : result;
}

long system_open_folder(char *path, unsigned mode)
{
    const long made = make_folders(path, mode);
    if (made < 0)
        return made;
    const long folder =
        SYSTEM_CALL(SYS_openat, AT_FDCWD, path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    char target;
    if (folder == -ENOTDIR && SYSTEM_CALL(SYS_readlinkat, AT_FDCWD, path, &target, 1) > 0)
        return -ELOOP;
    return folder;
}

void system_each_name(long folder, void (*visit)(const char *name, void *context), void *context)
{
    char *entries = system_map(PAGE);
    if (!entries)
        return;
    SYSTEM_CALL(SYS_lseek, folder, 0, SEEK_SET);
    for (long size; (size = SYSTEM_CALL(SYS_getdents64, folder, entries, PAGE)) > 0;)
        for (long place = 0; place < size;) {
            const struct dirent64 *entry = (const void *)(entries + place);
            if (entry->d_name[0] != '.')
                visit(entry->d_name, context);
            place += entry->d_reclen;
        }
    SYSTEM_CALL(SYS_munmap, entries, PAGE);
}

void system_add_host(Text *text)
{
    struct utsname names;
    names.nodename[0] = '\0';
    SYSTEM_CALL(SYS_uname, &names);
    for (const char *letter = names.nodename; *letter; letter++)
        text_add_span(text, (Span){*letter == '/' ? "_" : letter, 1});
}

void *shield_run(ShieldedWork *work, void *first, void *second)
{
    const uint64_t all = UINT64_MAX;
    uint64_t before = 0;
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    void *result = work(first, second);
    SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, &before, 0, sizeof before);
    return result;
}

/* The vectors are kept off the stack, which may be a coroutine's or a signal's, and small. */
void system_visit_libc(Thread *thread, void (*work)(void *), void *argument)
{
    if (!thread->vectors)
        thread->vectors = arena_take(&thread->arena, sizeof *thread->vectors);
    if (!thread->vectors)
        return;
    arch_save_vectors(thread->vectors);
    thread->in_libc = true;
    const int error = errno;
    work(argument);
    errno = error;
    thread->in_libc = false;
    arch_restore_vectors(thread->vectors);
}

void hub_lock(Hub *hub)
{
    const int pid = system_pid();
    const struct timespec pause = {.tv_nsec = 1000};
    for (unsigned tries = 0;; tries++) {
        int holder = atomic_load_explicit(&hub->lock, memory_order_relaxed);
        /* A holder with another pid is the parent that forked us, unless we share its memory. */
        const bool inherited = holder != pid && !hub->session->pulse->alive;
        if ((!holder || inherited) && atomic_compare_exchange_weak(&hub->lock, &holder, pid))
            return;
        if (tries > 2000)
            SYSTEM_CALL(SYS_nanosleep, &pause, 0);
    }
}

bool hub_try_lock(Hub *hub)
{
    int holder = 0;
    return atomic_compare_exchange_strong(&hub->lock, &holder, system_pid());
}

void hub_unlock(Hub *hub)
{
    atomic_store_explicit(&hub->lock, 0, memory_order_release);
}
