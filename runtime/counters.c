#include "runtime/counters.h"

#include "runtime/clock.h"
#include "runtime/events.h"
#include "runtime/message.h"
#include "runtime/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Sentences, each with its NUL, from counters_choose for counters_explain. */
static char complaints[2048];

/* The program may have closed the descriptor, and opened a file of its own under that number. */
static bool is_still_ours(const Counter *counter)
{
    uint64_t id = 0;
    return counter->file >= 0 &&
           SYSTEM_CALL(SYS_ioctl, counter->file, PERF_EVENT_IOC_ID, &id) == 0 && id == counter->id;
}

/* Programs get the lowest free numbers, so ours keep to the top quarter of those allowed. */
static long move_out_of_the_way(long file)
{
    constexpr int HIGHEST_START = 16384;
    struct rlimit limit = {0, 0};
    SYSTEM_CALL(SYS_prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
    const rlim_t start = limit.rlim_cur - limit.rlim_cur / 4;
    const long moved = SYSTEM_CALL(SYS_fcntl, file, F_DUPFD_CLOEXEC,
                                   start < HIGHEST_START ? start : HIGHEST_START);
    SYSTEM_CALL(SYS_close, file);
    return moved;
}

/* A pinned event is never shared out in time: it counts all, or fails to be read. */
static long open_counter(Counter *counter, const Event *event)
{
    static struct perf_event_attr attributes = {
        .size = sizeof attributes, .pinned = 1, .exclude_hv = 1};
    attributes.type = event->type;
    attributes.config = event->config;
    attributes.exclude_user = !event->user;
    attributes.exclude_kernel = !event->kernel;
    *counter = (Counter){.file = -1};
    long file = SYSTEM_CALL(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (file < 0 || (file = move_out_of_the_way(file)) < 0)
        return file;
    counter->file = (int)file;
    SYSTEM_CALL(SYS_ioctl, file, PERF_EVENT_IOC_ID, &counter->id);
    const long page = event->type == PERF_TYPE_SOFTWARE
                          ? -1
                          : SYSTEM_CALL(SYS_mmap, 0, PAGE, PROT_READ, MAP_SHARED, file, 0);
    counter->page = page < 0 ? nullptr : (const void *)page;
    return SYSTEM_CALL(SYS_read, file, &counter->last, sizeof counter->last) > 0 ? 0 : -EBUSY;
}

static void close_counter(Counter *counter, bool mapped)
{
    if (is_still_ours(counter))
        SYSTEM_CALL(SYS_close, counter->file);
    if (counter->page && mapped)
        SYSTEM_CALL(SYS_munmap, counter->page, PAGE);
    *counter = (Counter){.file = -1};
}

/* As linux/perf_event.h describes it. */
static bool read_in_place(const volatile struct perf_event_mmap_page *page, uint64_t *value)
{
    for (;;) {
        const uint32_t lock = page->lock, index = page->index;
        uint64_t raw = 0;
        if (!page->cap_user_rdpmc || !index || !arch_read_event_counter(index - 1, &raw))
            return false;
        const unsigned unused_bits = 64U - page->pmc_width;
        const int64_t count = (int64_t)(raw << unused_bits) >> unused_bits;
        *value = (uint64_t)(page->offset + count);
        if (page->lock == lock)
            return true;
    }
}

static bool read_counter(const Counter *counter, uint64_t *value)
{
    return (counter->page && read_in_place(counter->page, value)) ||
           (is_still_ours(counter) &&
            SYSTEM_CALL(SYS_read, counter->file, value, sizeof *value) > 0);
}

static const char *explain(long error)
{
    switch (-error) {
    case ENOENT:
    case ENODEV:
    case EINVAL:
    case EOPNOTSUPP:
        return "this machine cannot count it";
    case EACCES:
    case EPERM:
        return "the kernel does not allow it; see /proc/sys/kernel/perf_event_paranoid";
    case ENOSYS:
        return "this kernel has no perf events";
    case EBUSY:
        return "the processor has no counter left for it";
    default:
        return message_for_error(error);
    }
}

/* Returns nullptr, or why not. Where only user code may be counted, that will do, except for events
 * that happen in the kernel alone. */
static const char *try_event(Span name, Event *event, Counter *counter)
{
    if (!events_parse(name, event))
        return "no such counter; use perf's names, such as cycles or page-faults";
    long result = open_counter(counter, event);
    const bool in_kernel_alone =
        event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                              event->config == PERF_COUNT_SW_CPU_MIGRATIONS);
    if (result == -EACCES && event->user && !in_kernel_alone) {
        event->kernel = false;
        result = open_counter(counter, event);
    }
    if (result < 0)
        close_counter(counter, true);
    return result < 0 ? explain(result) : nullptr;
}

static bool is_chosen(const Hub *hub, Span name)
{
    Span fields = {hub->fields.data, hub->fields.size};
    for (const char *chosen; (chosen = fields_next(&fields, "counter"));)
        if (span_is(name, chosen))
            return true;
    return false;
}

static void choose(Hub *hub, Span name, Counter *trials, Text *sentences)
{
    const char *why =
        hub->mode < WRAP_MODE_PROFILE ? "counters need WRAP_MODE=profile"
        : hub->event_count == WRAP_MAX_COUNTERS
            ? "there can be " WRAP_NAME_OF(WRAP_MAX_COUNTERS) " counters at most"
            : try_event(name, &hub->events[hub->event_count], &trials[hub->event_count]);
    Text *text = why ? sentences : &hub->fields;
    text_add(text, why ? "WRAP_COUNTERS: " : "counter=");
    text_add_span(text, name);
    text_add(text, why ? " is left out: " : "");
    text_add_whole(text, why ? why : "");
    hub->event_count += !why;
}

void counters_choose(Hub *hub)
{
    static Counter trials[WRAP_MAX_COUNTERS];
    Text sentences = text_in(complaints, sizeof complaints - 1);
    for (const char *next = hub->counter_names; next && *next; next += !!*next) {
        Span name = {next, 0};
        for (; *next && *next != ',' && *next != ' '; next++)
            name.size++;
        if (name.size && !is_chosen(hub, name))
            choose(hub, name, trials, &sentences);
    }
    for (uint32_t i = 0; i < hub->event_count; i++)
        close_counter(&trials[i], true);
}

void counters_explain(const Hub *hub)
{
    for (const char *sentence = complaints; *sentence; sentence += span_of(sentence).size + 1)
        message_note(hub, sentence);
    complaints[0] = '\0';
}

static void stop(const Hub *hub, Thread *thread, bool mapped)
{
    for (uint32_t i = 0; thread->counting && i < hub->event_count; i++)
        close_counter(&thread->counters[i], mapped);
    thread->counting = false;
}

void counters_stop_all(const Hub *hub)
{
    for (Thread *thread = hub->session->threads; thread; thread = thread->next)
        stop(hub, thread, false);
}

static void measure_cost(const Hub *hub, Thread *thread)
{
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < 4; round++) {
        const uint64_t start = clock_now(hub);
        counters_charge(hub, thread, thread->root->node);
        const uint64_t ticks = clock_now(hub) - start;
        least = ticks < least ? ticks : least;
    }
    hub->session->store.header->counter_cost = least;
}

void counters_start(const Hub *hub, Thread *thread)
{
    if (!hub->event_count)
        return;
    for (Thread *other = hub->session->threads; other; other = other->next)
        if (other->counting && other->tid && !system_thread_exists(hub->session->pid, other->tid))
            stop(hub, other, true);
    for (uint32_t i = 0; i < hub->event_count; i++)
        if (open_counter(&thread->counters[i], &hub->events[i]) < 0) {
            close_counter(&thread->counters[i], true);
            message_note(
                hub, "WRAP_COUNTERS: some threads have none, for lack of descriptors or counters");
        }
    thread->probed = thread->counting = true;
    thread->probed_node = thread->root->node;
    if (!hub->session->store.header->counter_cost)
        measure_cost(hub, thread);
}

void counters_charge(const Hub *hub, Thread *thread, WrapNode *node)
{
    uint64_t *sums = (uint64_t *)(node + 1);
    for (uint32_t i = 0; i < hub->event_count; i++) {
        Counter *counter = &thread->counters[i];
        uint64_t value = 0;
        if (read_counter(counter, &value)) {
            counter->growth = value - counter->last;
            sums[i] += counter->growth;
            counter->last = value;
        } else {
            counter->growth = 0;
            hub->session->store.header->flags |= WRAP_FILE_COUNTERS_LOST;
        }
    }
}
