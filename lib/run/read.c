#include "lib/run/read.h"

#include "lib/basics/diagnostics.h"
#include "lib/run/kept.h"
#include "lib/run/profile_check.h"

#include <stdlib.h>

static const Part *part_at(const Folder *folder, guint index)
{
    return &g_array_index(folder->parts, Part, index);
}

/* Without a launcher, processes are numbered in the order of their start. */
static uint32_t rank_of(const Folder *folder, guint index)
{
    return part_at(folder, 0)->header.rank == WRAP_NO_RANK ? index
                                                           : part_at(folder, index)->header.rank;
}

static uint32_t count_ranks(const Folder *folder)
{
    uint32_t ranks = 0;
    for (guint i = 0; i < folder->parts->len && part_at(folder, i)->header.rank != WRAP_NO_RANK;
         i++)
        ranks =
            MAX(ranks, MAX(part_at(folder, i)->header.ranks, part_at(folder, i)->header.rank + 1));
    return ranks;
}

static void check_selection(Run *run, const ReadOptions *options)
{
    if (options->rank != ANY && !run->processes)
        die("--rank=%d: %s has no such rank; leave the option out to see which it has",
            options->rank, run->path);
    if (options->thread != ANY && !run->threads)
        die("--thread=%d: %s has no such thread; they are numbered from 0 in each process",
            options->thread, run->path);
    if (options->rank != ANY && options->thread != ANY)
        run->selection = g_strdup_printf("thread %d of rank %d", options->thread, options->rank);
    else if (options->rank != ANY || options->thread != ANY)
        run->selection = g_strdup_printf(options->rank != ANY ? "rank %d" : "thread %d",
                                         MAX(options->rank, options->thread));
}

/* A function that only other threads called, or only a label for rows, has no row. */
static void drop_unused_functions(Run *run)
{
    g_autofree bool *used = g_new0(bool, run->functions->len + 1);
    for (guint i = 0; i < run->call_sites->len; i++)
        used[((const CallSite *)run->call_sites->pdata[i])->function->number] = true;
    guint kept = 0;
    for (guint i = 0; i < run->functions->len; i++) {
        RunFunction *function = run->functions->pdata[i];
        if (!used[i])
            continue;
        run->functions->pdata[i] = run->functions->pdata[kept];
        function->number = kept;
        run->functions->pdata[kept++] = function;
    }
    g_ptr_array_set_size(run->functions, (int)kept);
}

/* A merged run has them in its first profile. */
static void take_kept_sites(const Run *run, Span profile)
{
    for (const WrapRecord *record = nullptr;
         profile.size && (record = profile_next(profile, record));)
        if (record->type == WRAP_RECORD_SITES)
            sites_take_kept(run->sites,
                            (Span){(const char *)(record + 1), record->size - sizeof *record});
}

/* A running job is always newer than what was kept, and top reads it again and again. */
static void keep_sites(const Run *run, const Folder *folder)
{
    if (run->selection || !kept_is_due(folder->path, folder->is_live ? 0 : run->end_unix_ns))
        return;
    g_autoptr(GString) fields = sites_to_keep(run->sites);
    if (fields->len)
        kept_write(folder->path, fields);
}

Run *run_read(Folder *folder, const ReadOptions *options)
{
    g_autoptr(Run) run = run_new(folder->path);
    g_autoptr(Reader) reader = reader_new(run, options);
    bool has_data = false;
    for (guint i = 0; i < folder->parts->len; i++) {
        const uint32_t rank = rank_of(folder, i);
        const bool is_selected = options->rank == ANY || rank == (uint32_t)options->rank;
        const bool may_have_sites = !i && part_at(folder, i)->header.flags & WRAP_FILE_PACKED;
        const Span profile =
            is_selected || may_have_sites ? folder_read(folder, part_at(folder, i)) : span_of("");
        if (may_have_sites)
            take_kept_sites(run, profile);
        if (!is_selected)
            continue;
        if (profile.size)
            reader_add(reader, profile, rank);
        has_data |= profile.size && rank != WRAP_NO_RANK;
        if (has_data && (i + 1 == folder->parts->len || rank_of(folder, i + 1) != rank)) {
            reader_end_rank(reader, rank);
            has_data = false;
        }
    }
    run->unreadable = folder->unreadable;
    if (!run->processes && run->unreadable)
        exit(EXIT_FAILURE);
    check_selection(run, options);
    run->ranks = count_ranks(folder);
    run->missing_ranks = run->ranks && options->rank == ANY ? run->ranks - run->members->len : 0;
    drop_unused_functions(run);
    run_add_up(run);
    keep_sites(run, folder);
    return g_steal_pointer(&run);
}
