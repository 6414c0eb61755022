#include "lib/trace/clocks.h"

#include "lib/basics/progress.h"

#include <math.h>

constexpr int MOST_MEETINGS = 256;

typedef struct {
    double enter, leave;
} Meeting;

typedef struct Clock {
    GHashTable *slack; /* for another Clock: the least time that anything took from here to there */
    GArray *meetings;
    double offset;
    bool placed;
} Clock;

typedef struct {
    GHashTable *by_rank;
    GPtrArray *clocks;
    uint64_t *meeting; /* for each track: the one that it is in, from 1; or 0 */
} Survey;

static void clock_free(void *data)
{
    Clock *clock = data;
    g_hash_table_unref(clock->slack);
    g_array_unref(clock->meetings);
    g_free(clock);
}

static Clock *clock_of(const Survey *survey, uint32_t rank)
{
    Clock *clock = g_hash_table_lookup(survey->by_rank, GUINT_TO_POINTER(rank));
    if (!clock) {
        clock = g_new(Clock, 1);
        *clock = (Clock){g_hash_table_new_full(nullptr, nullptr, nullptr, g_free),
                         g_array_new(FALSE, FALSE, sizeof(Meeting)), 0, false};
        g_hash_table_insert(survey->by_rank, GUINT_TO_POINTER(rank), clock);
        g_ptr_array_add(survey->clocks, clock);
    }
    return clock;
}

static double *slack_of(const Clock *from, Clock *to)
{
    double *slack = g_hash_table_lookup(from->slack, to);
    if (!slack) {
        slack = g_new(double, 1);
        *slack = INFINITY;
        g_hash_table_insert(from->slack, to, slack);
    }
    return slack;
}

static void bound(Clock *from, Clock *to, double took)
{
    double *slack = slack_of(from, to);
    *slack = MIN(*slack, took);
    slack_of(to, from);
}

static void note_bounds(const Event *event, void *context)
{
    const Survey *survey = context;
    uint64_t *meeting = &survey->meeting[event->track->number];
    const bool meets = event->kind == EVENT_COLLECTIVE && event->synchronises;
    const bool arrives = event->kind == EVENT_RECEIVE && event->message;
    Clock *clock =
        meets || arrives || *meeting ? clock_of(survey, event->track->member.rank) : nullptr;
    if (arrives)
        bound(clock_of(survey, event->peer), clock,
              (double)event->measured - (double)event->sent_at);
    if (*meeting && event->kind == EVENT_LEAVE) {
        g_array_index(clock->meetings, Meeting, *meeting - 1).leave = (double)event->measured;
        *meeting = 0;
    }
    if (meets && clock->meetings->len < MOST_MEETINGS) {
        g_array_append_vals(clock->meetings, &(Meeting){(double)event->measured, INFINITY}, 1);
        *meeting = clock->meetings->len;
    }
}

static void bound_by_meetings(const Survey *survey)
{
    Clock *first = survey->clocks->pdata[0];
    for (guint i = 1; i < survey->clocks->len; i++) {
        Clock *other = survey->clocks->pdata[i];
        for (guint j = 0; j < MIN(first->meetings->len, other->meetings->len); j++) {
            const Meeting *one = &g_array_index(first->meetings, Meeting, j),
                          *two = &g_array_index(other->meetings, Meeting, j);
            bound(first, other, two->leave - one->enter);
            bound(other, first, one->leave - two->enter);
        }
    }
}

/* By all its neighbours that are placed. It stays where it is if it may, or else goes with `guide`,
 * which may be on its node; or else midway, as if both ways took equally long. */
static void place(Clock *clock, const Clock *guide)
{
    double least = -INFINITY, most = INFINITY;
    GHashTableIter next;
    g_hash_table_iter_init(&next, clock->slack);
    for (void *key, *slack; g_hash_table_iter_next(&next, &key, &slack);) {
        const Clock *other = key;
        if (other->placed) {
            least = fmax(least, other->offset - *slack_of(other, clock));
            most = fmin(most, other->offset + *(const double *)slack);
        }
    }
    clock->offset = least <= 0 && most >= 0                           ? 0
                    : least <= guide->offset && most >= guide->offset ? guide->offset
                    : isfinite(least) && isfinite(most)               ? (least + most) / 2
                    : isfinite(least)                                 ? least
                                                                      : most;
    clock->placed = true;
}

static void place_all(const Survey *survey)
{
    GQueue placed = G_QUEUE_INIT;
    for (guint i = 0; i < survey->clocks->len; i++) {
        Clock *clock = survey->clocks->pdata[i];
        if (clock->placed)
            continue;
        for (clock->placed = true; clock; clock = g_queue_pop_head(&placed)) {
            GHashTableIter next;
            g_hash_table_iter_init(&next, clock->slack);
            for (void *other; g_hash_table_iter_next(&next, &other, nullptr);)
                if (!((Clock *)other)->placed) {
                    place(other, clock);
                    g_queue_push_tail(&placed, other);
                }
        }
    }
}

static void start_at_zero(const Trace *trace)
{
    double earliest = INFINITY;
    for (guint i = 0; i < trace->tracks->len; i++)
        earliest = MIN(earliest, ((const Track *)trace->tracks->pdata[i])->start);
    for (guint i = 0; i < trace->tracks->len; i++)
        ((Track *)trace->tracks->pdata[i])->start -= earliest;
}

typedef struct {
    uint64_t events, time;
    GArray *delays;
} Progress;

static void note_delay(const Event *event, void *context)
{
    Progress *progress = (Progress *)context + event->track->number;
    if (event->time > MAX(event->measured, progress->time))
        g_array_append_vals(progress->delays, &(Delay){progress->events, event->time}, 1);
    progress->time = event->time;
    progress->events++;
}

static void find_delays(const Trace *trace)
{
    g_autofree Progress *progress = g_new0(Progress, trace->tracks->len);
    for (guint i = 0; i < trace->tracks->len; i++)
        progress[i].delays = g_array_new(FALSE, FALSE, sizeof(Delay));
    trace_replay(trace, note_delay, progress);
    for (guint i = 0; i < trace->tracks->len; i++) {
        Track *track = trace->tracks->pdata[i];
        g_array_unref(track->delays);
        track->delays = progress[i].delays;
    }
}

void clocks_align(Trace *trace)
{
    start_at_zero(trace);
    bool has_mpi = false;
    for (guint i = 0; i < trace->run->libraries->len; i++)
        has_mpi |= ((const Library *)trace->run->libraries->pdata[i])->observed;
    if (!has_mpi || trace->run->ranks < 2 || trace->tracks->len < 2)
        return;

    g_autoptr(GHashTable) by_rank = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GPtrArray) clocks = g_ptr_array_new_with_free_func(clock_free);
    g_autofree uint64_t *meeting = g_new0(uint64_t, trace->tracks->len);
    Survey survey = {by_rank, clocks, meeting};
    for (guint i = 0; i < trace->tracks->len; i++)
        clock_of(&survey, ((const Track *)trace->tracks->pdata[i])->member.rank);
    progress_start("Setting the clocks", 2 * trace->size);
    trace_replay(trace, note_bounds, &survey);
    bound_by_meetings(&survey);
    place_all(&survey);
    for (guint i = 0; i < trace->tracks->len; i++) {
        Track *track = trace->tracks->pdata[i];
        track->start += clock_of(&survey, track->member.rank)->offset;
    }
    start_at_zero(trace);
    find_delays(trace);
    progress_end();
}
