/* TAU's profiles: a file for each thread and metric, with a line for each function and call path.
 * The format has no escapes, so a name's quotes and arrows are replaced. */
#include "lib/export/export.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/draft.h"
#include "lib/basics/progress.h"
#include "lib/export/names.h"

#include <errno.h>
#include <string.h>

constexpr int METRICS = 1 + WRAP_MAX_COUNTERS;
constexpr int LONGEST_NAME = 4000;
constexpr int LONGEST_PATH = 60000;

typedef struct {
    char *name, *groups;
    double calls, calls_made;
    double exclusive[METRICS], inclusive[METRICS];
} Timer;

typedef struct {
    Draft *draft;
    guint metrics; /* as many as the first process has */
    int process, node, thread;
} Writer;

static void timer_free(void *data)
{
    Timer *timer = data;
    g_free(timer->name);
    g_free(timer->groups);
    g_free(timer);
}

static char *clean(const char *text)
{
    char *name = g_strdelimit(name_in_ascii(text), "\"", '\'');
    name[MIN(strlen(name), LONGEST_NAME)] = '\0';
    for (char *arrow; (arrow = strstr(name, "=>"));)
        *arrow = '-';
    return name;
}

/* One for each node, in the thread's order, named by its whole path. */
static GPtrArray *time_nodes(const Run *run, const ThreadView *thread, guint metrics)
{
    GPtrArray *timers = g_ptr_array_new_with_free_func(timer_free);
    g_autoptr(GHashTable) by_node = g_hash_table_new(nullptr, nullptr);
    for (const ThreadNode *node = thread->first; node; node = node->next) {
        Timer *timer = g_new0(Timer, 1), *parent = g_hash_table_lookup(by_node, node->parent);
        g_autofree char *name = clean(parent ? node->node->function->name : run->program_name);
        const char *above = parent ? parent->name : nullptr;
        while (above && strlen(above) > LONGEST_PATH - LONGEST_NAME)
            above = strstr(above, " => ") + 4;
        timer->name = above ? g_strconcat(above, " => ", name, nullptr) : g_strdup(name);
        timer->groups = g_strdelimit(
            clean(parent ? node->node->function->library->name : "TAU_DEFAULT"), "| ", '_');
        timer->calls = parent ? node->values[MEASURE_CALLS] : 1;
        timer->exclusive[0] = 1e6 * node->values[MEASURE_EXCLUSIVE];
        timer->inclusive[0] = 1e6 * node->values[MEASURE_INCLUSIVE];
        g_hash_table_insert(by_node, (void *)(uintptr_t)node, timer);
        g_ptr_array_add(timers, timer);
        if (parent)
            parent->calls_made += timer->calls;
        for (guint i = 1; i < metrics; i++) {
            timer->exclusive[i] = (double)thread_node_count(node, i - 1);
            for (const ThreadNode *up = node; up; up = up->parent)
                ((Timer *)g_hash_table_lookup(by_node, up))->inclusive[i] += timer->exclusive[i];
        }
    }
    return timers;
}

static void add_to(GPtrArray *lines, GHashTable *by_name, const char *name, const Timer *part,
                   bool outermost)
{
    Timer *line = g_hash_table_lookup(by_name, name);
    if (!line) {
        line = g_new0(Timer, 1);
        line->name = g_strdup(name);
        line->groups =
            g_strconcat(strstr(name, " => ") ? "TAU_CALLPATH|" : "", part->groups, nullptr);
        g_hash_table_insert(by_name, line->name, line);
        g_ptr_array_add(lines, line);
    }
    line->calls += part->calls;
    line->calls_made += part->calls_made;
    for (int i = 0; i < METRICS; i++) {
        line->exclusive[i] += part->exclusive[i];
        line->inclusive[i] += outermost ? part->inclusive[i] : 0;
    }
}

static GPtrArray *make_lines(const Run *run, const ThreadView *thread, guint metrics)
{
    g_autoptr(GPtrArray) timers = time_nodes(run, thread, metrics);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *lines = g_ptr_array_new_with_free_func(timer_free);
    guint i = 0;
    for (const ThreadNode *node = thread->first; node; node = node->next) {
        const Timer *timer = timers->pdata[i++];
        const char *arrow = g_strrstr(timer->name, " => ");
        if (timer->calls > 0)
            add_to(lines, by_name, timer->name, timer, true);
        if (timer->calls > 0 && arrow)
            add_to(lines, by_name, arrow + 4, timer, node->node->opens_function);
    }
    return lines;
}

static void write_file(const Writer *writer, const char *metric, const GPtrArray *lines,
                       guint number)
{
    g_autofree char *name = g_strdelimit(name_in_ascii(metric), " /\\?%*:|\"<>=&'", '_');
    g_autofree char *folder =
        g_strdup_printf("%s/%s%.60s", draft_folder(writer->draft),
                        writer->metrics > 1 ? "MULTI__" : "", writer->metrics > 1 ? name : "");
    g_autofree char *path =
        g_strdup_printf("%s/profile.%d.0.%d", folder, writer->node, writer->thread);
    FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "we") : nullptr;
    if (!file)
        draft_abandon(writer->draft, g_strerror(errno));
    fprintf(
        file,
        "%u templated_functions_MULTI_%.60s\n# Name Calls Subrs Excl Incl ProfileCalls # <metadata>"
        "<attribute><name>Metric Name</name><value>%s</value></attribute></metadata>\n",
        lines->len, name, name);
    for (guint i = 0; i < lines->len; i++) {
        const Timer *line = lines->pdata[i];
        fprintf(file, "\"%s\" %.0f %.0f %.16G %.16G 0 GROUP=\"%s\"\n", line->name, line->calls,
                line->calls_made, line->exclusive[number], line->inclusive[number], line->groups);
    }
    fputs("0 aggregates\n", file);
    if (ferror(file) || fclose(file) != 0)
        draft_abandon(writer->draft, g_strerror(errno));
}

static void write_thread(const Run *run, const ThreadView *thread, void *context)
{
    Writer *writer = context;
    const bool is_first = writer->process != (int)run->processes;
    writer->metrics = writer->metrics ? writer->metrics : 1 + run->counters->len;
    writer->process = (int)run->processes;
    writer->node += is_first;
    writer->thread = is_first ? 0 : writer->thread + 1;
    g_autoptr(GPtrArray) lines = make_lines(run, thread, writer->metrics);
    for (guint i = 0; i < writer->metrics; i++)
        write_file(writer, i ? run->counters->pdata[i - 1] : "TIME", lines, i);
    progress_add(is_first);
}

void export_tau(Folder *folder, const ReadOptions *options, const char *output)
{
    Writer writer = {.draft = draft_open_folder(output), .node = -1};
    progress_start("Writing", folder->parts->len);
    run_free(run_read(
        folder, &(ReadOptions){options->rank, options->thread, SITES_ALL, write_thread, &writer}));
    progress_end();
    draft_commit(writer.draft, nullptr);
}
