#include "runtime/ticker.h"

#include "runtime/clock.h"
#include "runtime/helper.h"
#include "runtime/message.h"

constexpr int MEAN_STEP_NS = 1000000;

static void advance(Session *session)
{
    const uint64_t now = clock_monotonic();
    const uint64_t step_us = (now - session->pulse->tick) / 1000;
    session->pulse->tick = now;
    for (Thread *thread = __atomic_load_n(&session->threads, __ATOMIC_ACQUIRE); thread;
         thread = thread->next)
        if (thread_hints(thread)->calm)
            thread_hints(thread)->calm = 0;
    session->store.header->step_sum_us += step_us;
    session->store.header->step_squares_us += step_us * step_us;
}

/* The steps vary at random, so that they cannot lock on to a rhythm in the program. */
static void tick(void *argument)
{
    Session *session = argument;
    uint64_t random = session->start_unix_ns;
    for (bool going = true; going; advance(session)) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        going = helper_sleep(&session->ticker, MEAN_STEP_NS / 2 + (random >> 33) % MEAN_STEP_NS);
    }
}

void ticker_start(const Hub *hub)
{
    Session *session = hub->session;
    session->pulse->tick = clock_monotonic();
    if (!helper_start(session, &session->ticker, tick, true))
        MESSAGE(hub, "WRAP_MODE=light: cannot start the clock's thread; calls are "
                     "counted but not timed");
}
