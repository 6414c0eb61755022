#include "lib/run/kept.h"

#include "lib/basics/files.h"
#include "lib/basics/words.h"
#include "lib/choice/choice.h"
#include "runtime/common/fields.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void kept_add_module(GString *fields, const char *key)
{
    fields_add(fields, "module", key);
}

void kept_add_site(GString *fields, uint32_t return_address, const GArray *positions)
{
    g_string_append_printf(fields, "site=%u%c", return_address, '\0');
    for (guint i = 0; i < positions->len; i++) {
        const Position *position = &g_array_index(positions, Position, i);
        fields_add(fields, "caller", position->caller ? position->caller : "");
        if (!position->file)
            continue;
        fields_add(fields, "file", position->file);
        fields_add(fields, "path", position->path);
        g_string_append_printf(fields, "line=%d%c", position->line, '\0');
    }
}

typedef struct {
    GHashTable *modules, *sites;
    GArray *positions;
    const char *file, *path;
} Parser;

static void take_field(Parser *parser, const char *field)
{
    constexpr int DEEPEST = 1000;
    const char *equals = strchr(field, '='), *value = equals ? equals + 1 : "";
    const guint64 number = g_ascii_strtoull(value, nullptr, 10);
    const guint depth = parser->positions ? parser->positions->len : 0;
    if (words_after(field, "module=")) {
        parser->sites =
            g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref);
        parser->positions = nullptr;
        g_hash_table_insert(parser->modules, g_strdup(value), parser->sites);
    } else if (words_after(field, "site=") && parser->sites) {
        parser->positions = positions_new();
        g_hash_table_insert(parser->sites, GUINT_TO_POINTER((guint)number), parser->positions);
    } else if (words_after(field, "caller=") && parser->positions && depth < DEEPEST) {
        g_array_append_vals(parser->positions,
                            &(Position){.caller = *value ? g_strdup(value) : nullptr}, 1);
    } else if (words_after(field, "file=")) {
        parser->file = value;
    } else if (words_after(field, "path=")) {
        parser->path = value;
    } else if (words_after(field, "line=") && depth && number && number <= G_MAXINT) {
        Position *position = &g_array_index(parser->positions, Position, depth - 1);
        if (!position->file)
            *position = (Position){position->caller, g_strdup(parser->file), g_strdup(parser->path),
                                   (int)number};
    }
}

GHashTable *kept_parse(Span fields)
{
    Parser parser = {.modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                      (GDestroyNotify)g_hash_table_unref),
                     .file = "",
                     .path = ""};
    for (const char *field; (field = fields_take(&fields));)
        take_field(&parser, field);
    return parser.modules;
}

bool kept_is_due(const char *folder, uint64_t end_unix_ns)
{
    g_autofree char *path = g_build_filename(folder, KEPT_FILE, nullptr);
    struct stat status;
    if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        access(folder, W_OK) != 0)
        return false;
    return stat(path, &status) != 0 || file_modified_ns(&status) < end_unix_ns;
}

/* The folder keeps its time, by which the newest run is found. */
void kept_write(const char *folder, const GString *fields)
{
    g_autofree char *path = g_build_filename(folder, KEPT_FILE, nullptr);
    struct stat before;
    if (stat(folder, &before) != 0)
        return;
    g_file_set_contents(path, fields->str, (gssize)fields->len, nullptr);
    utimensat(AT_FDCWD, folder, (const struct timespec[]){before.st_atim, before.st_mtim}, 0);
}
