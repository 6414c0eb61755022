#include "wrapgen/rewrite.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "runtime/layout.h"
#include "wrapgen/digest.h"
#include "wrapgen/member.h"
#include "wrapgen/notes.h"
#include "wrapgen/signatures.h"

GString *rewrite_settings(const RewriteOptions *options, const char *digest)
{
    GString *fields = g_string_new(nullptr);
    fields_add(fields, "name", options->name);
    fields_add(fields, "release", WRAP_VERSION);
    choice_describe(options->choice, options->recipe, fields);
    if (options->default_mode)
        fields_add(fields, "default-mode", options->default_mode);
    if (options->direct_calls)
        fields_add(fields, "calls", "direct");
    fields_add(fields, "original", digest);

    g_auto(Rules) rules = choice_rules(options->choice, options->recipe);
    GString *all = rules.counted;
    g_string_append_len(g_string_append_c(all, '\0'), rules.seen_inside->str,
                        (gssize)rules.seen_inside->len);
    g_string_append_len(g_string_append_c(all, '\0'), rules.watched->str,
                        (gssize)rules.watched->len);
    g_autofree char *rules_digest = digest_of((Span){all->str, all->len});
    fields_add(fields, "rules", rules_digest);
    return fields;
}

static GString *list_functions(const Scan *scan, const char *name)
{
    GString *fields = g_string_new(nullptr);
    fields_add(fields, "name", name);
    for (guint i = 0; i < scan->functions->len; i++) {
        const Function *function = scan->functions->pdata[i];
        for (const char *symbol = nullptr;
             function_is_counted(function) && (symbol = function_next_symbol(function, symbol));)
            fields_add(fields, symbol == function->names->str ? "function" : "alias", symbol);
    }
    return fields;
}

static void add_settings(const Scan *scan, const GString *fields, const char *name,
                         const char *symbol)
{
    Archive *archive = scan->archive;
    g_autoptr(Object) object = object_load_installed(scan->target, "blank.o");
    g_autoptr(GString) functions = list_functions(scan, name);
    notes_add(object, WRAP_NOTE_INTERFACE, functions);
    if (scan_has_debug_information(scan)) {
        g_autoptr(GHashTable) signatures = signatures_read(archive->path);
        g_autofree char *lines = signatures_list_parameters(signatures, scan->functions);
        notes_add_parameters(object, name, lines);
    }
    const Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_WEAK, STT_OBJECT),
                             .st_other = STV_HIDDEN};
    object_add_symbol(object,
                      (Symbol){symbol, entry, notes_add(object, WRAP_NOTE_SETTINGS, fields)});
    archive_add_to_index(archive, symbol, archive_add(archive, NOTES_MEMBER, object_save(object)));
}

static void add_runtime(Archive *archive, const Target *target)
{
    g_autofree char *path = target_installed(target, "runtime.o");
    const guint member = archive_add(archive, "wrapcc-runtime.o", file_map(path));
    archive_add_to_index(archive, WRAP_NAME_OF(WRAP_ACTIVE), member);
    archive_add_to_index(archive, WRAP_NAME_OF(WRAP_ENTRY), member);
}

static uint32_t mark_of(const char *name)
{
    g_autofree char *digest = digest_of(span_of(name));
    digest[8] = '\0';
    return (uint32_t)g_ascii_strtoull(digest, nullptr, 16) | 1;
}

/* Every global name stays in the member that had it, so the index stays as it is. */
Rewritten rewrite_archive(Archive *archive, const RewriteOptions *options, const char *digest)
{
    if (!archive->members->len)
        die("%s: the archive is empty; name the library that holds the code", archive->path);
    g_autoptr(Scan) scan = scan_archive(archive, options->choice, options->recipe);
    Rewritten result = {.functions = scan->functions->len, .warning = scan_describe_trouble(scan)};
    for (guint i = 0; i < scan->functions->len; i++)
        result.wrapped += ((const Function *)scan->functions->pdata[i])->verdict != VERDICT_SKIPPED;
    if (!result.wrapped && !result.warning)
        result.warning = g_strdup("no function in it is measured; `wrapgen scan` says why");

    g_autoptr(GString) settings = rewrite_settings(options, digest);
    g_autofree char *settings_digest = digest_of((Span){settings->str, settings->len});
    g_autofree char *symbol = g_strdup_printf("wrapcc.settings.%.16s", settings_digest);
    g_autoptr(Object) templates = object_load_installed(scan->target, "templates.o");
    rename_functions(
        scan, member_rewrite,
        &(MemberContext){scan, templates, symbol, mark_of(options->name), options->direct_calls});
    add_settings(scan, settings, options->name, symbol);
    add_runtime(archive, scan->target);
    result.bytes = archive_bytes(archive);
    return result;
}

void rewritten_clear(Rewritten *rewritten)
{
    g_bytes_unref(rewritten->bytes);
    g_free(rewritten->warning);
}
