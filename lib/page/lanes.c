#include "lib/page/lanes.h"

#include "lib/basics/progress.h"
#include "lib/export/names.h"

constexpr int MOST_BARS = 256;
constexpr int MOST_CELLS = 128;
constexpr int MOST_LANES = 64;
constexpr int ALL_STEPS = 160000;
constexpr int MOST_STEPS = 40000;

typedef struct {
    Participant member;
    unsigned process, count;
    double seconds[];
} Bar;

void lanes_keep_thread(const Run *run, const ThreadView *thread, void *context)
{
    const unsigned count = run->libraries->len + 1;
    Bar *bar = g_malloc0(sizeof *bar + count * sizeof(double));
    *bar = (Bar){thread->member, run->processes - 1, count};
    for (const ThreadNode *node = thread->first; node; node = node->next) {
        const Library *owner = node->node->owner;
        bar->seconds[owner == run->program ? 0 : owner->number + 1] +=
            node->values[run->mode == WRAP_MODE_COUNT ? MEASURE_CALLS : MEASURE_EXCLUSIVE];
    }
    g_ptr_array_add(context, bar);
}

static char *label_of(const Run *run, Participant member, unsigned process)
{
    g_autofree char *name = name_of_process(run, member, process);
    return run->processes == 1             ? g_strdup_printf("thread %u", member.thread)
           : run->threads > run->processes ? g_strdup_printf("%s, thread %u", name, member.thread)
                                           : g_steal_pointer(&name);
}

json_t *lanes_to_json(const Run *run, const GPtrArray *threads)
{
    json_t *lanes = json_array();
    const guint each = (threads->len + MOST_BARS - 1) / MOST_BARS;
    for (guint first = 0; first < threads->len; first += each) {
        const guint count = MIN(each, threads->len - first);
        const Bar *head = threads->pdata[first];
        g_autofree char *name = label_of(run, head->member, head->process);
        g_autofree char *label =
            count > 1 ? g_strdup_printf("%s and the next %u, on average", name, count - 1)
                      : g_strdup(name);
        json_t *lane = json_pack("[s]", label);
        for (guint place = 0; place <= run->libraries->len; place++) {
            double sum = 0;
            for (guint i = first; i < first + count; i++) {
                const Bar *bar = threads->pdata[i];
                sum += place < bar->count ? bar->seconds[place] : 0;
            }
            json_array_append_new(lane, json_real(sum / count));
        }
        json_array_append_new(lanes, lane);
    }
    return lanes;
}

json_t *lanes_matrix(const Run *run)
{
    if (!run->flows->len)
        return json_null();
    const Flow *flows = (const void *)run->flows->data;
    guint ranks = MAX(run->ranks, 1);
    for (guint i = 0; i < run->flows->len; i++)
        ranks = MAX(ranks, MAX(flows[i].from, flows[i].to) + 1);
    const guint each = (ranks + MOST_CELLS - 1) / MOST_CELLS, side = (ranks + each - 1) / each;
    g_autofree Flow *sums = g_new0(Flow, (gsize)side * side);
    for (guint i = 0; i < run->flows->len; i++) {
        Flow *sum = &sums[flows[i].from / each * side + flows[i].to / each];
        sum->messages += flows[i].messages;
        sum->bytes += flows[i].bytes;
    }
    json_t *cells = json_array();
    for (guint i = 0; i < side * side; i++)
        if (sums[i].messages)
            json_array_append_new(cells, json_pack("[iiII]", (int)(i / side), (int)(i % side),
                                                   (json_int_t)sums[i].messages,
                                                   (json_int_t)sums[i].bytes));
    return json_pack("{sisiso}", "ranks", (int)ranks, "each", (int)each, "cells", cells);
}

/* Functions are numbered from 1 here, after the program's own code; NOTHING is outside the trace.
 */
constexpr int NOTHING = -1;

typedef struct {
    uint64_t step, steps, time;
    int current;
    uint64_t *shares; /* of this step, by function */
    GArray *present;  /* those that have one */
    json_t *runs;     /* pairs of a function and its number of steps */
    int run;
    json_int_t length;
} Summary;

static void add_steps(Summary *summary, int function, uint64_t steps)
{
    if (summary->length && (function != summary->run || !steps)) {
        json_array_append_new(summary->runs, json_integer(summary->run));
        json_array_append_new(summary->runs, json_integer(summary->length));
        summary->length = 0;
    }
    summary->run = function;
    summary->length += (json_int_t)steps;
}

static void end_step(Summary *summary)
{
    int best = NOTHING;
    uint64_t most = 0;
    for (guint i = 0; i < summary->present->len; i++) {
        const int function = g_array_index(summary->present, int, i);
        if (summary->shares[function] > most) {
            most = summary->shares[function];
            best = function;
        }
        summary->shares[function] = 0;
    }
    g_array_set_size(summary->present, 0);
    add_steps(summary, best, 1);
}

static void summarise(const Event *event, void *context)
{
    Summary *summary = context;
    for (const uint64_t time = MIN(event->time, summary->step * summary->steps);
         summary->time < time;) {
        const uint64_t border = (summary->time / summary->step + 1) * summary->step,
                       end = MIN(border, time);
        if (summary->current != NOTHING) {
            if (!summary->shares[summary->current])
                g_array_append_val(summary->present, summary->current);
            summary->shares[summary->current] += end - summary->time;
        }
        summary->time = end;
        if (end == border)
            end_step(summary);
    }
    summary->current = event->inside ? (int)event->inside->function->number + 1 : 0;
}

json_t *lanes_timeline(const Trace *trace)
{
    const Run *run = trace->run;
    const guint count = trace->tracks->len, shown = MIN(count, MOST_LANES);
    if (!count)
        return json_null();
    double length = 1;
    for (guint i = 0; i < count; i++) {
        const Track *track = trace->tracks->pdata[i];
        length = MAX(length, MIN(track->start + (double)track->end_ticks * track->tick, 4e18));
    }
    const uint64_t steps = MIN(ALL_STEPS / shown, MOST_STEPS), step = (uint64_t)length / steps + 1;
    g_autofree uint64_t *shares = g_new0(uint64_t, run->functions->len + 1);
    g_autoptr(GArray) present = g_array_new(FALSE, FALSE, sizeof(int));
    json_t *lanes = json_array();
    progress_start("Summarising the trace", trace->size / count * shown);
    for (guint i = 0; i < shown; i++) {
        const Track *track = trace->tracks->pdata[(guint64)i * count / shown];
        g_autofree char *label = label_of(run, track->member, track->process);
        Summary summary = {step, steps, 0, NOTHING, shares, present, json_array(), NOTHING, 0};
        trace_replay_track(track, summarise, &summary);
        end_step(&summary);
        add_steps(&summary, NOTHING, 0);
        json_array_append_new(lanes, json_pack("{ssso}", "label", label, "runs", summary.runs));
    }
    progress_end();
    return json_pack("{sfsIsiso}", "step", 1e-9 * (double)step, "steps", (json_int_t)steps,
                     "threads", (int)count, "lanes", lanes);
}
