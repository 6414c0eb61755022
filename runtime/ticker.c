#include "runtime/ticker.h"

#include "runtime/clock.h"
#include "runtime/message.h"
#include "runtime/system.h"

#include <linux/futex.h>
#include <sched.h>

enum { STACK_SIZE = 32 << 10, MEAN_STEP_NS = 1000000 };

static void advance(Session *session)
{
    const uint64_t now = clock_monotonic();
    const uint64_t step_us = (now - session->pulse->tick) / 1000;
    atomic_store_explicit(&session->pulse->tick, now, memory_order_relaxed);
    session->store.header->step_sum_us += step_us;
    session->store.header->step_squares_us += step_us * step_us;
}

/* The steps vary at random, so that they cannot lock on to a rhythm in the program. */
static void tick(void *argument)
{
    Session *session = argument;
    uint64_t random = session->start_unix_ns;
    while (!session->ticker.stop) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        const struct timespec step = {0, MEAN_STEP_NS / 2 + (long)(random >> 33) % MEAN_STEP_NS};
        SYSTEM_CALL(SYS_futex, &session->ticker.stop, FUTEX_WAIT_PRIVATE, 0, &step);
        advance(session);
    }
}

void ticker_start(Session *session)
{
    Ticker *ticker = &session->ticker;
    session->pulse->tick = clock_monotonic();
    ticker->owner = &this_copy;
    ticker->stop = 0;
    if (!ticker->stack)
        ticker->stack = arena_take(&session->arena, STACK_SIZE);
    const unsigned long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                                CLONE_SYSVSEM | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    if (!ticker->stack ||
        arch_start_thread(tick, session, ticker->stack + STACK_SIZE, &ticker->tid, flags) < 0)
        MESSAGE(this_copy.hub, "WRAP_MODE=light: cannot start the clock's thread; calls are "
                               "counted but not timed");
}

void ticker_stop(Session *session)
{
    Ticker *ticker = &session->ticker;
    ticker->stop = 1;
    SYSTEM_CALL(SYS_futex, &ticker->stop, FUTEX_WAKE_PRIVATE, 1);
    for (int tid; (tid = __atomic_load_n(&ticker->tid, __ATOMIC_ACQUIRE));)
        SYSTEM_CALL(SYS_futex, &ticker->tid, FUTEX_WAIT, tid, NULL);
    ticker->owner = NULL;
}
