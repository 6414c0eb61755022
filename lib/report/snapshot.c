#include "lib/report/snapshot.h"

#include "lib/basics/words.h"
#include "lib/report/view.h"

#include <string.h>

static void process_clear(void *data)
{
    g_free(((Process *)data)->host);
}

static void crowd_clear(void *data)
{
    g_array_unref(((Crowd *)data)->ranks);
}

static void add_process(Snapshot *snapshot, const ThreadView *thread)
{
    const WrapHeader *header = thread->header;
    const bool finished = header->flags & WRAP_FILE_FINISHED, copied = header->copied_unix_ns;
    const bool running = snapshot->folder->is_live;
    const Process process = {
        header->pid,
        header->start_unix_ns,
        thread->member.rank,
        words_printable(thread->host),
        finished  ? "finished"
        : running ? "running"
        : copied  ? "unknown"
                  : "ended",
        (double)(header->end - MIN(header->end, header->start)) / (double)header->ticks_per_second,
        1e-9 * (double)header->processor_ns,
        -1,
        running || (copied && !finished) ? header->resident_bytes : 0,
        copied && !finished
            ? MAX(1e-6 * (double)g_get_real_time() - 1e-9 * (double)header->copied_unix_ns, 1e-3)
            : 0};
    snapshot->any_running |= running || process.age > 0;
    g_array_append_val(snapshot->processes, process);
}

static void join_crowd(const Snapshot *snapshot, const char *name, uint32_t rank, double seconds)
{
    guint i = 0;
    while (i < snapshot->crowds->len &&
           strcmp(g_array_index(snapshot->crowds, Crowd, i).name, name) != 0)
        i++;
    if (i == snapshot->crowds->len)
        g_array_append_vals(
            snapshot->crowds,
            &(Crowd){name, g_array_new(FALSE, FALSE, sizeof rank), seconds, seconds}, 1);
    Crowd *crowd = &g_array_index(snapshot->crowds, Crowd, i);
    g_array_append_val(crowd->ranks, rank);
    crowd->shortest = MIN(crowd->shortest, seconds);
    crowd->longest = MAX(crowd->longest, seconds);
}

/* A thread outside any call may have ended, unless it is the main one. */
static void add_thread(const Run *, const ThreadView *thread, void *context)
{
    Snapshot *snapshot = context;
    const Process *last = snapshot->processes->len ? &g_array_index(snapshot->processes, Process,
                                                                    snapshot->processes->len - 1)
                                                   : nullptr;
    if (!last || last->pid != thread->header->pid ||
        last->start_unix_ns != thread->header->start_unix_ns)
        add_process(snapshot, thread);
    const ThreadNode *innermost = thread->innermost;
    if (thread->header->flags & WRAP_FILE_FINISHED || thread->header->mode == WRAP_MODE_COUNT ||
        !(thread->is_in_call || thread->record->tid == thread->header->pid))
        return;
    const uint64_t since =
        thread->is_in_call ? innermost->record->opened : thread->record->start + thread->ticks;
    join_crowd(snapshot, thread->is_in_call ? innermost->node->function->name : OWN_CODE,
               thread->member.rank,
               (double)(thread->end - MIN(thread->end, since)) /
                   (double)thread->header->ticks_per_second);
}

static int compare_crowds(const void *left, const void *right)
{
    return (int)((const Crowd *)right)->ranks->len - (int)((const Crowd *)left)->ranks->len;
}

static int compare_activities(const void *left, const void *right)
{
    const Activity *one = left, *other = right;
    return one->share != other->share ? (one->share < other->share) - (one->share > other->share)
                                      : (one->rate < other->rate) - (one->rate > other->rate);
}

static void find_activities(const Snapshot *snapshot, const Run *old)
{
    const Run *run = snapshot->run;
    g_autoptr(GHashTable) earlier = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; old && i < old->functions->len; i++)
        g_hash_table_insert(earlier, run_function_key(old->functions->pdata[i]),
                            old->functions->pdata[i]);
    const double passed = run_wall_seconds(run) - (old ? run_wall_seconds(old) : 0);
    const double spent =
        run_root(run)->figures.inclusive - (old ? run_root(old)->figures.inclusive : 0);
    for (guint i = 0; i < run->functions->len; i++) {
        const RunFunction *function = run->functions->pdata[i];
        g_autofree char *key = run_function_key(function);
        const RunFunction *then = g_hash_table_lookup(earlier, key);
        const double calls =
            (double)function->figures.calls - (then ? (double)then->figures.calls : 0);
        const double time = function->figures.exclusive - (then ? then->figures.exclusive : 0);
        const Activity activity = {function, passed > 0 ? MAX(calls, 0) / passed : 0,
                                   spent > 0 ? CLAMP(time / spent, 0, 1) : 0};
        if (activity.rate > 0 || activity.share >= 0.0005)
            g_array_append_val(snapshot->activities, activity);
    }
    g_array_sort(snapshot->activities, compare_activities);
}

/* Both lists are in the same order, and no process leaves it. */
static void find_loads(const Snapshot *snapshot, const Snapshot *before)
{
    for (guint i = 0, j = 0; i < snapshot->processes->len; i++) {
        Process *process = &g_array_index(snapshot->processes, Process, i);
        const Process *then = before && j < before->processes->len
                                  ? &g_array_index(before->processes, Process, j)
                                  : nullptr;
        then = then && then->pid == process->pid && then->start_unix_ns == process->start_unix_ns
                   ? then
                   : nullptr;
        j += then != nullptr;
        const double passed = process->seconds - (then ? then->seconds : 0);
        if (process->resident && passed > 0)
            process->load = MAX(process->processor - (then ? then->processor : 0), 0) / passed;
        else if (process->resident && then)
            process->load = then->load;
    }
}

Snapshot *snapshot_take(const char *path, const ReadOptions *options, const Snapshot *before)
{
    Snapshot *snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){folder_open(path),
                           nullptr,
                           g_array_new(FALSE, FALSE, sizeof(Process)),
                           g_array_new(FALSE, FALSE, sizeof(Crowd)),
                           g_array_new(FALSE, FALSE, sizeof(Activity)),
                           false};
    g_array_set_clear_func(snapshot->processes, process_clear);
    g_array_set_clear_func(snapshot->crowds, crowd_clear);
    snapshot->run =
        run_read(snapshot->folder, &(ReadOptions){options->rank, options->thread, SITES_OBSERVED,
                                                  add_thread, snapshot});
    const bool has_moved = before && snapshot->run->end_unix_ns > before->run->end_unix_ns;
    g_array_sort(snapshot->crowds, compare_crowds);
    find_activities(snapshot, has_moved && snapshot->any_running ? before->run : nullptr);
    find_loads(snapshot, before);
    return snapshot;
}

void snapshot_free(Snapshot *snapshot)
{
    g_array_unref(snapshot->processes);
    g_array_unref(snapshot->crowds);
    g_array_unref(snapshot->activities);
    run_free(snapshot->run);
    folder_free(snapshot->folder);
    g_free(snapshot);
}
