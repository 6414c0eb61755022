/* objcopy refuses thin archives and LTO members, and is slow. So it is given only the members that
 * need it, as plain archives, one for each processor. */
#include "wrapgen/rename.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { LEAST_MEMBERS_IN_JOB = 32, MOST_JOBS = 16 };

typedef struct {
    guint first, count; /* in the list of members to rename */
    char *output, *log;
    pid_t child;
} Job;

static char *scratch;

static void remove_scratch(void)
{
    if (scratch)
        file_remove_tree(scratch);
    g_clear_pointer(&scratch, g_free);
}

/* To a linker, an @ would start a version. */
char *rename_with(const char *symbol, const char *suffix)
{
    return g_strdelimit(g_strconcat(symbol, suffix, NULL), "@", '.');
}

static GString *list_names(const Scan *scan, GHashTable *originals)
{
    GString *list = g_string_new(NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, scan->by_symbol);
    for (void *symbol; g_hash_table_iter_next(&iterator, &symbol, NULL);) {
        if (!scan_find_wrapped(scan, symbol))
            continue;
        char *real = rename_with(symbol, SYMBOL_REAL_SUFFIX);
        g_string_append_printf(list, "%s %s\n", (const char *)symbol, real);
        g_hash_table_insert(originals, real, symbol);
    }
    return list;
}

static bool names_wrapped_function(const Scan *scan, const Object *object)
{
    for (guint i = 1; object && i < object->symbols->len; i++) {
        const Symbol *symbol = object_symbol(object, i);
        if (symbol_binding(symbol) != STB_LOCAL && scan_find_wrapped(scan, symbol->name))
            return true;
    }
    return false;
}

static void start_job(Job *job, const Scan *scan, const GArray *chosen, const char *names)
{
    g_autofree char *input = g_strdup_printf("%s/%u.a", scratch, job->first);
    g_autoptr(Archive) archive = archive_new(input);
    for (guint i = job->first; i < job->first + job->count; i++) {
        const Member *member = archive_member(scan->archive, g_array_index(chosen, guint, i));
        g_autofree char *name = g_strdup_printf("%u-%.100s", i, member->name);
        archive_add(archive, g_strdelimit(name, "\n\\", '_'), g_bytes_ref(member->bytes));
    }
    g_autoptr(GBytes) bytes = archive_bytes(archive);
    file_write(input, span_of_bytes(bytes), NULL);

    job->output = g_strconcat(input, ".out", NULL);
    job->log = g_strconcat(input, ".log", NULL);
    g_autoptr(GPtrArray) command = words_new();
    const char *objcopy = getenv("WRAP_OBJCOPY");
    if (objcopy && *objcopy)
        words_add(command, objcopy);
    else if (scan->target == target_of_host())
        words_add(command, "objcopy");
    else
        g_ptr_array_add(command, g_strconcat(scan->target->name, "-linux-gnu-objcopy", NULL));
    g_ptr_array_add(command, g_strconcat("--redefine-syms=", names, NULL));
    /* LTO code would be compiled again under the old names, and LLVM's tables of symbol numbers
     * would go stale. */
    words_add_split(command,
                    "-R .gnu.lto_* -R .gnu.debuglto_* -R .llvm.lto -R .llvm_addrsig "
                    "-R .llvm.call-graph-profile",
                    " ");
    words_add(command, input);
    words_add(command, job->output);
    job->child = command_start(command, job->log);
}

static void collect(const Job *job, const Scan *scan, const GArray *chosen, GPtrArray *members)
{
    g_autoptr(Archive) archive = archive_read(job->output);
    if (archive->members->len != job->count)
        die("%s: objcopy lost some of its members; set WRAP_OBJCOPY to GNU objcopy",
            scan->archive->path);
    for (guint i = 0; i < job->count; i++)
        members->pdata[g_array_index(chosen, guint, job->first + i)] =
            g_bytes_ref(archive_member(archive, i)->bytes);
}

/* Returns objcopy's complaint, or NULL. */
static char *run_jobs(const Scan *scan, const GArray *chosen, const char *names, GPtrArray *members)
{
    const guint count =
        CLAMP(chosen->len / LEAST_MEMBERS_IN_JOB, 1, MIN(g_get_num_processors(), (guint)MOST_JOBS));
    Job jobs[MOST_JOBS];
    for (guint i = 0; i < count; i++) {
        jobs[i].first = i * chosen->len / count;
        jobs[i].count = (i + 1) * chosen->len / count - jobs[i].first;
        start_job(&jobs[i], scan, chosen, names);
    }
    char *complaint = NULL;
    for (guint i = 0; i < count; i++) {
        if (command_wait(jobs[i].child) != 0 && !complaint)
            complaint = g_string_free(file_read(jobs[i].log, G_MAXINT), FALSE);
        if (!complaint)
            collect(&jobs[i], scan, chosen, members);
        g_free(jobs[i].output);
        g_free(jobs[i].log);
    }
    return complaint;
}

Renamed rename_functions(const Scan *scan)
{
    const Renamed renamed = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref)};
    g_ptr_array_set_size(renamed.members, (int)scan->member_count);
    g_autoptr(GString) list = list_names(scan, renamed.originals);
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < scan->member_count; i++)
        if (names_wrapped_function(scan, scan->members[i].object))
            g_array_append_val(chosen, i);
    if (!chosen->len)
        return renamed;

    sigset_t before;
    interrupts_hold(&before);
    g_autoptr(GError) error = NULL;
    scratch = g_dir_make_tmp("wrapgen-XXXXXX", &error);
    if (!scratch)
        die("%s; set TMPDIR to a folder that you can write", error->message);
    atexit(remove_scratch);
    g_autofree char *names = g_build_filename(scratch, "names", NULL);
    file_write(names, (Span){list->str, list->len}, NULL);
    char *complaint = run_jobs(scan, chosen, names, renamed.members);
    remove_scratch();
    interrupts_release(&before);
    if (complaint)
        die("%s: objcopy failed on it: %s", scan->archive->path,
            *complaint ? g_strdelimit(g_strchomp(complaint), "\n", ' ') : "no message");
    return renamed;
}

void renamed_clear(Renamed *renamed)
{
    g_hash_table_unref(renamed->originals);
    g_ptr_array_unref(renamed->members);
}
