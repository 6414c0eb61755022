/* objcopy refuses thin archives and LTO members, and is slow. So it is given only the members that
 * need it, in batches, on all processors. */
#include "wrapgen/rename.h"

#include "lib/basics/command.h"
#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/progress.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

constexpr int LEAST_MEMBERS_IN_JOB = 32;
constexpr int JOBS_IN_TURN = 4;
constexpr int MOST_AT_ONCE = 16;

typedef struct {
    guint first, count; /* in the list of members to rename */
    char *output, *log;
    GHashTable *originals;
    pid_t child;
} Job;

typedef struct {
    const Scan *scan;
    const GArray *chosen;
    RenamedVisitor *visit;
    void *context;
} Work;

static char *scratch;

static void remove_scratch()
{
    if (scratch)
        file_remove_tree(scratch);
    g_clear_pointer(&scratch, g_free);
}

/* To a linker, an @ would start a version. */
char *rename_with(const char *symbol, const char *suffix)
{
    return g_strdelimit(g_strconcat(symbol, suffix, nullptr), "@", '.');
}

/* Adds the object's wrapped names that are new to the job. */
static void list_names(const Scan *scan, const Object *object, GHashTable *originals, GString *list)
{
    for (guint i = 1; i < object->symbols->len; i++) {
        const char *symbol = object_symbol(object, i)->name;
        char *real =
            scan_find_wrapped(scan, symbol) ? rename_with(symbol, SYMBOL_REAL_SUFFIX) : nullptr;
        if (real && !g_hash_table_contains(originals, real))
            g_string_append_c(
                g_string_append(g_string_append_c(g_string_append(list, symbol), ' '), real), '\n');
        if (real)
            g_hash_table_insert(originals, real, (void *)(uintptr_t)symbol);
    }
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

static void start_job(Job *job, const Scan *scan, const GArray *chosen)
{
    g_autofree char *names = g_strdup_printf("%s/%u.names", scratch, job->first);
    g_autoptr(GString) list = g_string_new(nullptr);
    job->originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autofree char *input = g_strdup_printf("%s/%u.a", scratch, job->first);
    g_autoptr(Archive) archive = archive_new(input);
    for (guint i = job->first; i < job->first + job->count; i++) {
        const Member *member = archive_member(scan->archive, g_array_index(chosen, guint, i));
        list_names(scan, scan->members[g_array_index(chosen, guint, i)].object, job->originals,
                   list);
        g_autofree char *name = g_strdup_printf("%u-%.100s", i, member->name);
        archive_add(archive, g_strdelimit(name, "\n\\", '_'), g_bytes_ref(member->bytes));
    }
    g_autoptr(GBytes) bytes = archive_bytes(archive);
    file_write(input, span_of_bytes(bytes), nullptr);
    file_write(names, (Span){list->str, list->len}, nullptr);

    job->output = g_strconcat(input, ".out", nullptr);
    job->log = g_strconcat(input, ".log", nullptr);
    g_autoptr(GPtrArray) command = words_new();
    const char *objcopy = getenv("WRAP_OBJCOPY");
    if (objcopy && *objcopy)
        words_add(command, objcopy);
    else if (scan->target == target_of_host())
        words_add(command, "objcopy");
    else
        g_ptr_array_add(command, g_strconcat(scan->target->name, "-linux-gnu-objcopy", nullptr));
    g_ptr_array_add(command, g_strconcat("--redefine-syms=", names, nullptr));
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

static void collect(const Job *job, const Work *work)
{
    g_autoptr(Archive) archive = archive_read(job->output);
    if (archive->members->len != job->count)
        die("%s: objcopy lost some of its members; set WRAP_OBJCOPY to GNU objcopy",
            work->scan->archive->path);
    for (guint i = 0; i < job->count; i++) {
        work->visit(&(Renamed){g_array_index(work->chosen, guint, job->first + i),
                               span_of_bytes(archive_member(archive, i)->bytes), job->originals},
                    work->context);
        progress_add(1);
    }
}

/* Returns objcopy's complaint, or nullptr. */
static char *run_jobs(const Work *work)
{
    const guint members = work->chosen->len,
                at_once = MIN(g_get_num_processors(), (guint)MOST_AT_ONCE);
    const guint count = CLAMP(members / LEAST_MEMBERS_IN_JOB, 1, JOBS_IN_TURN * at_once);
    g_autofree Job *jobs = g_new0(Job, count);
    char *complaint = nullptr;
    for (guint started = 0, ended = 0, collected = 0; collected < (complaint ? started : count);) {
        if (!complaint && started < count && started < ended + at_once) {
            Job *job = &jobs[started];
            job->first = started * members / count;
            job->count = ++started * members / count - job->first;
            start_job(job, work->scan, work->chosen);
        } else if (collected < ended) {
            Job *job = &jobs[collected++];
            if (!complaint)
                collect(job, work);
            g_free(job->output);
            g_free(job->log);
            g_hash_table_unref(job->originals);
        } else if (command_wait(jobs[ended++].child) != 0 && !complaint) {
            complaint = g_string_free(file_read(jobs[ended - 1].log, G_MAXINT), FALSE);
        }
    }
    return complaint;
}

void rename_functions(const Scan *scan, RenamedVisitor *visit, void *context)
{
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < scan->member_count; i++)
        if (names_wrapped_function(scan, scan->members[i].object))
            g_array_append_val(chosen, i);
    if (!chosen->len)
        return;

    sigset_t before;
    interrupts_hold(&before);
    g_autoptr(GError) error = nullptr;
    scratch = g_dir_make_tmp("wrapgen-XXXXXX", &error);
    if (!scratch)
        die("%s; set TMPDIR to a folder that you can write", error->message);
    atexit(remove_scratch);
    g_autofree char *file = words_printable(string_basename(scan->archive->path));
    g_autofree char *label = g_strconcat("Wrapping ", file, nullptr);
    progress_start(label, chosen->len);
    char *complaint = run_jobs(&(Work){scan, chosen, visit, context});
    progress_end();
    remove_scratch();
    interrupts_release(&before);
    if (complaint)
        die("%s: objcopy failed on it: %s", scan->archive->path,
            *complaint ? g_strdelimit(g_strchomp(complaint), "\n", ' ') : "no message");
}
