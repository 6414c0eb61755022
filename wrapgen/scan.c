#include "wrapgen/scan.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"

#include <string.h>

constexpr int SECTION_COMPACT_RELOCATIONS = 0x40000014;

static const char lto_trouble[] =
    "hold LTO code only; rebuild them with -ffat-lto-objects or without -flto";
static const char format_trouble[] =
    "have relocations in a compact form; rebuild them without --crel";

static bool starts_with(Span bytes, const char *magic)
{
    return bytes.size >= strlen(magic) && memcmp(bytes.data, magic, strlen(magic)) == 0;
}

static const Target *find_target(const Archive *archive)
{
    const Target *found = nullptr;
    for (guint i = 0; i < archive->members->len; i++) {
        const Member *member = archive_member(archive, i);
        const Span bytes = span_of_bytes(member->bytes);
        if (!starts_with(bytes, ELFMAG) || bytes.size < sizeof(Elf32_Ehdr))
            continue;
        Elf64_Ehdr header = {};
        memcpy(&header, bytes.data, MIN(sizeof header, bytes.size));
        const Target *target = target_of_header(&header);
        if (!target)
            die("%s(%s): built for another processor or ABI; wrapcc wraps " TARGETS_IN_WORDS
                " only",
                archive->path, member->name);
        if (found && target != found)
            die("%s(%s): built for %s, and earlier members for %s; rebuild the archive",
                archive->path, member->name, target->name, found->name);
        found = target;
    }
    return found ? found : target_of_host();
}

static void add_by_symbol(const Scan *scan, const char *symbol, Function *function)
{
    GPtrArray *functions = g_hash_table_lookup(scan->by_symbol, symbol);
    if (!functions) {
        functions = g_ptr_array_new();
        g_hash_table_insert(scan->by_symbol, g_strdup(symbol), functions);
    }
    g_ptr_array_add(functions, function);
}

static void add_alias(const Scan *scan, Function *function, const Symbol *symbol)
{
    words_add(function->symbols, symbol->name);
    g_hash_table_insert(scan->members[function->member].defined, g_strdup(symbol->name), function);
    add_by_symbol(scan, symbol->name, function);
    if (strstr(symbol->name, "@@")) {
        g_autofree char *plain = symbol_without_version(symbol->name);
        add_by_symbol(scan, plain, function);
    }
    if (!*symbol->name || *symbol->name == '@' || strpbrk(symbol->name, " \t\r\n#"))
        function_skip(function, "objcopy cannot be given its name");
}

static bool is_function(const Symbol *symbol)
{
    return symbol_type(symbol) == STT_FUNC || symbol_type(symbol) == STT_GNU_IFUNC;
}

static int compare_places(const Symbol *left, const Symbol *right)
{
    const bool left_indirect = symbol_type(left) == STT_GNU_IFUNC;
    if (left->section != right->section)
        return left->section < right->section ? -1 : 1;
    if (left->entry.st_value != right->entry.st_value)
        return left->entry.st_value < right->entry.st_value ? -1 : 1;
    return left_indirect - (symbol_type(right) == STT_GNU_IFUNC);
}

static int compare_symbols(const void *left, const void *right)
{
    const Symbol *one = *(const Symbol *const *)left, *other = *(const Symbol *const *)right;
    const int order = compare_places(one, other);
    return order ? order : is_function(other) - is_function(one);
}

/* Symbols at one address are one function, if any of them says so. */
static void add_functions(const Scan *scan, guint member, GPtrArray *symbols)
{
    const Object *object = scan->members[member].object;
    g_ptr_array_sort(symbols, compare_symbols);
    Function *function = nullptr;
    for (guint i = 0; i < symbols->len; i++) {
        const Symbol *symbol = symbols->pdata[i];
        const Section *section = object_section(object, symbol->section);
        if (!function || compare_places(symbol, symbols->pdata[i - 1]) != 0) {
            function = function_new();
            function->member = member;
            function->section = symbol->section;
            function->value = symbol->entry.st_value;
            function->indirect = symbol_type(symbol) == STT_GNU_IFUNC;
            g_ptr_array_add(scan->functions, function);
            if (!is_function(symbol))
                function_skip(function, "its symbol is not typed as a function, and may be data");
            if (section->is_comdat || g_str_has_prefix(section->name, ".gnu.linkonce."))
                function_skip(function, "inline or template code, which any object may define");
        } else if (!is_function(symbol)) {
            function_skip(function, "a label that is no function shares its address");
        }
        add_alias(scan, function, symbol);
    }
}

static const char *find_trouble(const Object *object)
{
    for (guint i = 0; i < object->symbols->len; i++)
        if (strcmp(object_symbol(object, i)->name, "__gnu_lto_slim") == 0)
            return lto_trouble;
    for (guint i = 1; i < object->sections->len; i++) {
        const uint32_t type = object_section(object, i)->header.sh_type;
        if (type == SECTION_COMPACT_RELOCATIONS)
            return format_trouble;
    }
    return nullptr;
}

static void scan_member(const Scan *scan, guint index, bool make_index)
{
    Archive *archive = scan->archive;
    Member *member = archive_member(archive, index);
    ScannedMember *scanned = &scan->members[index];
    const Span bytes = span_of_bytes(member->bytes);
    scanned->defined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    if (starts_with(bytes, "BC\xc0\xde"))
        scanned->trouble = lto_trouble;
    if (!starts_with(bytes, ELFMAG))
        return;
    const char *why = nullptr;
    g_autoptr(Object) object = object_load(bytes, &why);
    g_autoptr(GArray) exports = object ? member_exports(member) : nullptr;
    if (!exports || (exports->len && g_array_index(exports, Export, exports->len - 1).index >=
                                         object->symbols->len))
        die("%s(%s): %s; rebuild or reinstall the archive", archive->path, member->name,
            why ? why : "libbfd cannot read it");

    g_autoptr(GPtrArray) symbols = g_ptr_array_new();
    for (guint i = 0; i < exports->len; i++) {
        const Export *export = &g_array_index(exports, Export, i);
        Symbol *symbol = object_symbol(object, export->index);
        if (strcmp(symbol->name, "__libc_start_main") == 0)
            die("%s: this is the C library, which the measurement itself runs on; wrap the "
                "libraries above it",
                archive->path);
        if (make_index)
            archive_add_to_index(archive, symbol->name, index);
        if (export->in_code && symbol_type(symbol) != STT_OBJECT)
            g_ptr_array_add(symbols, symbol);
    }
    scanned->trouble = find_trouble(object);
    if (scanned->trouble)
        return;
    scanned->object = g_steal_pointer(&object);
    add_functions(scan, index, symbols);
}

Scan *scan_archive(Archive *archive, const Choice *choice, const Recipe *recipe)
{
    Scan *scan = g_new(Scan, 1);
    *scan = (Scan){
        .archive = archive,
        .target = find_target(archive),
        .members = g_new0(ScannedMember, archive->members->len),
        .functions = g_ptr_array_new_with_free_func(function_free),
        .by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                           (GDestroyNotify)g_ptr_array_unref),
    };
    scan->member_count = archive->members->len;
    const bool make_index = !archive->index->len;
    for (guint i = 0; i < archive->members->len; i++)
        scan_member(scan, i, make_index);

    g_auto(Rules) rules = choice_rules(choice, recipe);
    for (guint i = 0; i < scan->functions->len; i++)
        function_judge(scan->functions->pdata[i], &rules);
    scan_skip_hazards(scan);
    return scan;
}

void scan_free(Scan *scan)
{
    for (guint i = 0; i < scan->member_count; i++) {
        g_clear_pointer(&scan->members[i].object, object_free);
        g_hash_table_unref(scan->members[i].defined);
    }
    g_free(scan->members);
    g_ptr_array_unref(scan->functions);
    g_hash_table_unref(scan->by_symbol);
    g_free(scan);
}

const Function *scan_find_wrapped(const Scan *scan, const char *symbol)
{
    const GPtrArray *functions = g_hash_table_lookup(scan->by_symbol, symbol);
    for (guint i = 0; functions && i < functions->len; i++)
        if (((const Function *)functions->pdata[i])->verdict != VERDICT_SKIPPED)
            return functions->pdata[i];
    return nullptr;
}

bool scan_has_debug_information(const Scan *scan)
{
    for (guint i = 0; i < scan->member_count; i++)
        if (scan->members[i].object && object_find_section(scan->members[i].object, ".debug_info"))
            return true;
    return false;
}

char *scan_describe_trouble(const Scan *scan)
{
    constexpr int MOST_NAMED = 8;
    g_autoptr(GPtrArray) names = words_new();
    const char *trouble = nullptr;
    for (guint i = 0; i < scan->member_count; i++)
        if (scan->members[i].trouble) {
            trouble = trouble ? trouble : scan->members[i].trouble;
            words_add(names, archive_member(scan->archive, i)->name);
        }
    g_autofree char *list = words_sample(names, MOST_NAMED);
    return trouble ? g_strdup_printf("these members are not measured (%s): they %s", list, trouble)
                   : nullptr;
}
