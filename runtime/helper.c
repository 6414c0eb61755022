#include "runtime/helper.h"

#include "runtime/clock.h"
#include "runtime/system.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>

constexpr int STACK_SIZE = 32 << 10;

bool helper_start(Session *session, Helper *helper, void (*body)(void *), bool shares_descriptors)
{
    helper->owner = &this_copy;
    helper->stop = 0;
    if (!helper->stack)
        helper->stack = arena_take(&session->arena, STACK_SIZE);
    const unsigned long flags = CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                                CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID |
                                (shares_descriptors ? CLONE_FILES : 0);
    return helper->stack &&
           arch_start_thread(body, session, helper->stack + STACK_SIZE, &helper->tid, flags) >= 0;
}

static void close_inherited(const char *name, void *folder)
{
    uint64_t number = 0;
    if (string_to_number(name, 10, &number) && (long)number != *(const long *)folder)
        SYSTEM_CALL(SYS_close, number);
}

void helper_close_descriptors()
{
    for (int low = 0; low < 64; low++) /* makes room, and does for most programs without /proc */
        SYSTEM_CALL(SYS_close, low);
    long folder = SYSTEM_CALL(SYS_openat, AT_FDCWD, "/proc/thread-self/fd", O_RDONLY | O_DIRECTORY);
    system_each_name(folder, close_inherited, &folder);
    SYSTEM_CALL(SYS_close, folder);
}

bool helper_sleep(Helper *helper, uint64_t nanoseconds)
{
    const struct timespec length = {(time_t)(nanoseconds / NANOSECONDS),
                                    (long)(nanoseconds % NANOSECONDS)};
    SYSTEM_CALL(SYS_futex, &helper->stop, FUTEX_WAIT_PRIVATE, 0, &length);
    return !helper->stop;
}

void helper_stop_if_own(Helper *helper)
{
    if (helper->owner != &this_copy)
        return;
    helper->stop = 1;
    SYSTEM_CALL(SYS_futex, &helper->stop, FUTEX_WAKE_PRIVATE, 1);
    for (int tid; (tid = __atomic_load_n(&helper->tid, __ATOMIC_ACQUIRE));)
        SYSTEM_CALL(SYS_futex, &helper->tid, FUTEX_WAIT, tid, 0);
    helper->owner = nullptr;
}
