#include "lib/report/sources.h"

#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/report/figures.h"
#include "lib/report/lines.h"

#include <string.h>

constexpr int LARGEST_FILE = 64 << 20;
constexpr int LONGEST_LINE = 1000;
constexpr int TAB = 8;

static void file_free(void *data)
{
    SourceFile *file = data;
    g_array_unref(file->marks);
    g_ptr_array_unref(file->lines);
    g_free(file->trouble);
    g_free(file);
}

/* In a given folder, the longest end of the old path that exists is taken. */
static char *locate(const char *path, const GPtrArray *folders)
{
    for (guint i = 0; folders && i < folders->len; i++)
        for (const char *end = path; end; end = strchr(end + 1, '/')) {
            g_autofree char *moved = g_build_filename(folders->pdata[i], end, nullptr);
            if (g_file_test(moved, G_FILE_TEST_IS_REGULAR))
                return g_steal_pointer(&moved);
        }
    return g_strdup(path);
}

static char *make_printable(const char *start, size_t size)
{
    g_autoptr(GString) line = g_string_new(nullptr);
    size -= size && start[size - 1] == '\r';
    for (size_t i = 0; i < MIN(size, LONGEST_LINE); i++)
        do
            g_string_append_c(line, start[i] && start[i] != '\t' ? start[i] : ' ');
        while (start[i] == '\t' && line->len % TAB);
    return words_printable(line->str);
}

static void read_lines(SourceFile *file, const Run *run, const char *path)
{
    const char *why = "it is too large";
    struct stat status = {};
    stat(path, &status);
    g_autoptr(GBytes) bytes = status.st_size > LARGEST_FILE ? nullptr : file_try_map(path, &why);
    g_autofree char *shown = words_printable(path);
    if (!bytes) {
        file->trouble =
            g_strdup_printf("%s: %s; --source-path=FOLDER says where it has gone.", shown, why);
        return;
    }
    if ((uint64_t)status.st_mtime > run->start_unix_ns / 1000000000U)
        file->trouble =
            g_strdup_printf("%s is newer than the run, so its lines may have moved.", shown);
    const Span text = span_of_bytes(bytes);
    const char *next =
        text.data + (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    for (const char *last = text.data + text.size, *end; next < last; next = end + (end < last)) {
        end = memchr(next, '\n', (size_t)(last - next));
        end = end ? end : last;
        g_ptr_array_add(file->lines, make_printable(next, (size_t)(end - next)));
    }
}

typedef struct {
    const Run *run;
    const ViewOptions *options;
    GPtrArray *files;
    GHashTable *by_path;
} Gathering;

static SourceFile *file_of(const Gathering *gathering, const Site *site)
{
    SourceFile *file = g_hash_table_lookup(gathering->by_path, site->path);
    if (file)
        return file;
    file = g_new(SourceFile, 1);
    *file =
        (SourceFile){site->file, g_array_new(FALSE, FALSE, sizeof(Mark)), words_new(), nullptr, 0};
    g_autofree char *path = locate(site->path, gathering->options->source_folders);
    read_lines(file, gathering->run, path);
    g_hash_table_insert(gathering->by_path, site->path, file);
    g_ptr_array_add(gathering->files, file);
    return file;
}

static void add_mark(const Gathering *gathering, const Mark *mark)
{
    SourceFile *file = file_of(gathering, mark->site);
    g_array_append_vals(file->marks, mark, 1);
    file->weight =
        MAX(file->weight, share_of(gathering->run, &mark->figures, mark->figures.inclusive));
}

/* The calls of an inlined function also show at the lines that call it. */
static void mark_inlined(const Gathering *gathering, GHashTable *shown)
{
    g_autoptr(GHashTable) marks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 1; i < gathering->run->nodes->len; i++) {
        const Node *node = gathering->run->nodes->pdata[i];
        if (!node->opens_site || !g_hash_table_contains(shown, &node->call_site->figures))
            continue;
        for (const Site *site = node->site; site->inlined_at && site->inlined_at->file;
             site = site->inlined_at) {
            char *key =
                g_strdup_printf("%p %s", (const void *)site->inlined_at->anywhere, site->caller);
            Mark *mark = g_hash_table_lookup(marks, key);
            if (!mark) {
                mark = g_new(Mark, 1);
                *mark = (Mark){.line = site->inlined_at->line,
                               .name = site->caller,
                               .site = site->inlined_at->anywhere};
                g_ptr_array_add(all, mark);
            }
            g_hash_table_replace(marks, key, mark);
            figures_add(&mark->figures, &node->figures);
        }
    }
    for (guint i = 0; i < all->len; i++)
        add_mark(gathering, all->pdata[i]);
}

static int compare_marks(const void *left, const void *right)
{
    return ((const Mark *)left)->line - ((const Mark *)right)->line;
}

static int compare_files(const void *left, const void *right)
{
    const double one = (*(SourceFile *const *)left)->weight,
                 other = (*(SourceFile *const *)right)->weight;
    return (one < other) - (one > other);
}

GPtrArray *sources_gather(const Run *run, const ViewOptions *options)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) shown = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GArray) lines = lines_of_sites(run, options->sort);
    const Gathering gathering = {run, options, g_ptr_array_new_with_free_func(file_free), by_path};
    Quota quota = {.limit = options->limit};
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        if (!line->site || !line->site->file || !quota_admits(&quota))
            continue;
        add_mark(&gathering, &(Mark){line->site->line, line->name, line->function, line->site,
                                     line->spread, *line->figures});
        g_hash_table_add(shown, (void *)(uintptr_t)line->figures);
    }
    mark_inlined(&gathering, shown);
    for (guint i = 0; i < gathering.files->len; i++)
        g_array_sort(((SourceFile *)gathering.files->pdata[i])->marks, compare_marks);
    g_ptr_array_sort(gathering.files, compare_files);
    return gathering.files;
}

int sources_next_line(const SourceFile *file, int line, unsigned context, guint *mark)
{
    const Mark *marks = (const void *)file->marks->data;
    const int64_t reach = file->lines->len ? context : 0, next = (int64_t)line + 1;
    while (*mark < file->marks->len && marks[*mark].line < next)
        ++*mark;
    if (*mark && next <= marks[*mark - 1].line + reach && next <= file->lines->len)
        return (int)next;
    if (*mark == file->marks->len)
        return 0;
    const int64_t first = MAX(next, marks[*mark].line - reach);
    return first > file->lines->len ? marks[*mark].line : (int)first;
}

const char *sources_text(const SourceFile *file, int line)
{
    return line >= 1 && (guint)line <= file->lines->len ? file->lines->pdata[line - 1] : "";
}
