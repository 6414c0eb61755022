#include "runtime/probe.h"

#include "runtime/counters.h"
#include "runtime/system.h"

/* A signal handler that interrupts the probe goes unprobed. One that left it by longjmp is known by
 * the stack, which is then back at or above the probe. */
void probe_event(void)
{
    Thread *thread = this_thread;
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (thread->probing && (here < thread->probing || system_on_signal_stack()))
        return;
    thread->probing = here;
    atomic_signal_fence(memory_order_seq_cst);
    if (thread->counting)
        counters_charge(this_copy.hub, thread, thread->probed_node);
    thread->probed_node = thread->top->node;
    atomic_signal_fence(memory_order_seq_cst);
    thread->probing = 0;
}
