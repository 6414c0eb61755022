/* Adding a run up: from nodes to call sites, functions and libraries. model.h declares it. */
#include "lib/run/model.h"

#include <math.h>
#include <string.h>

void traffic_add(Traffic *sum, const Traffic *part)
{
    if (!traffic_exists(part))
        return;
    sum->smallest = traffic_exists(sum) ? MIN(sum->smallest, part->smallest) : part->smallest;
    sum->largest = MAX(sum->largest, part->largest);
    sum->messages_sent += part->messages_sent;
    sum->bytes_sent += part->bytes_sent;
    sum->messages_received += part->messages_received;
    sum->bytes_received += part->bytes_received;
}

static void add_inclusive(Figures *sum, double seconds, const uint64_t *counts)
{
    sum->inclusive += seconds;
    for (int i = 0; i < WRAP_MAX_COUNTERS; i++)
        sum->inclusive_counts[i] += counts[i];
}

static void add_part(Figures *sum, const Figures *part, bool with_calls, bool with_inclusive)
{
    sum->calls += with_calls ? part->calls : 0;
    sum->untimed_calls += with_calls ? part->untimed_calls : 0;
    sum->exclusive += part->exclusive;
    for (int i = 0; i < WRAP_MAX_COUNTERS; i++)
        sum->exclusive_counts[i] += part->exclusive_counts[i];
    if (with_inclusive) {
        add_inclusive(sum, part->inclusive, part->inclusive_counts);
        sum->helpers += part->helpers;
    }
    if (part->longest > 0)
        sum->shortest = sum->longest > 0 ? MIN(sum->shortest, part->shortest) : part->shortest;
    sum->longest = MAX(sum->longest, part->longest);
    sum->flags |= part->flags;
    traffic_add(&sum->traffic, &part->traffic);
}

void figures_add(Figures *sum, const Figures *part)
{
    add_part(sum, part, true, true);
}

static bool is_call_into_owner(const Node *node)
{
    return node->function && node->owner == node->function->library;
}

static void add_to_spread(Spread *spread, GPtrArray *touched, const double *values, bool with_calls,
                          bool with_inclusive)
{
    spread_add(spread, touched,
               (const double[]){with_calls ? values[MEASURE_CALLS] : 0,
                                with_inclusive ? values[MEASURE_INCLUSIVE] : 0,
                                values[MEASURE_EXCLUSIVE]});
}

void run_end_member(Run *run, GPtrArray *touched, uint32_t rank)
{
    for (guint i = 0, nodes = touched->len; i < nodes; i++) {
        Node *node = (void *)((char *)touched->pdata[i] - offsetof(Node, spread));
        const double *values = node->spread.pending;
        add_to_spread(&node->owner->spread, touched, values, is_call_into_owner(node),
                      node->opens_library);
        if (node->function) {
            add_to_spread(&node->function->spread, touched, values, true, node->opens_function);
            add_to_spread(&node->call_site->spread, touched, values, true, node->opens_site);
        }
    }
    for (guint i = 0; i < touched->len; i++)
        spread_fill(touched->pdata[i], (const void *)run->members->data, run->members->len);
    const Participant member = {rank, 0};
    spreads_commit(touched, member);
    g_array_append_val(run->members, member);
}

static int compare_flows(const void *left, const void *right)
{
    const Flow *one = left, *other = right;
    const uint64_t first = (uint64_t)one->from << 32 | one->to,
                   second = (uint64_t)other->from << 32 | other->to;
    return (first > second) - (first < second);
}

static void join_flows(GArray *flows)
{
    g_array_sort(flows, compare_flows);
    Flow *all = (void *)flows->data;
    guint kept = 0;
    for (guint i = 0; i < flows->len; i++)
        if (kept && compare_flows(&all[kept - 1], &all[i]) == 0) {
            all[kept - 1].messages += all[i].messages;
            all[kept - 1].bytes += all[i].bytes;
        } else {
            all[kept++] = all[i];
        }
    g_array_set_size(flows, kept);
}

void run_add_up(Run *run)
{
    const Participant *members = (const void *)run->members->data;
    for (guint i = run->nodes->len; i--;) {
        Node *node = run->nodes->pdata[i];
        Figures *figures = &node->figures;
        add_inclusive(figures, figures->exclusive, figures->exclusive_counts);
        add_part(&node->owner->figures, figures, is_call_into_owner(node), node->opens_library);
        spread_fill(&node->spread, members, run->members->len);
        spread_fill(&node->owner->spread, members, run->members->len);
        if (!node->function)
            continue;
        traffic_add(&run->traffic, &figures->traffic);
        add_inclusive(&node->parent->figures, figures->inclusive, figures->inclusive_counts);
        add_part(&node->function->figures, figures, true, node->opens_function);
        add_part(&node->call_site->figures, figures, true, node->opens_site);
        spread_fill(&node->function->spread, members, run->members->len);
        spread_fill(&node->call_site->spread, members, run->members->len);
    }
    join_flows(run->flows);
}

/* A call shorter than the step catches a tick or none, so the variance is at most its length times
 * the step; a longer one is off only at its two ends. A sum that caught no tick is not exact. */
double run_error(const Run *run, double seconds, uint64_t calls)
{
    return sqrt(
        MIN(MAX(seconds, run->tick) * run->tick, (double)calls * run->tick * run->tick / 2));
}
