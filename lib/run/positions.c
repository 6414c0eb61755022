#include "lib/run/positions.h"

#include "lib/basics/debug.h"
#include "lib/basics/files.h"
#include "lib/basics/symbols.h"
#include "runtime/common/aliases.h"
#include "runtime/common/fields.h"

#include <dwarf.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Dwarf_Addr low, high, bias;
    const char *symbol;
    bool is_known, has_unit, has_scope; /* the first says that the others have been looked up */
    Dwarf_Die unit, scope;
} Caller;

struct Locator {
    Dwfl *session;
    Dwfl_Module *file;
    GArray *callers; /* one for each function symbol, by address; nullptr until it is needed */
};

static void position_clear(void *data)
{
    const Position *position = data;
    g_free(position->caller);
    g_free(position->file);
    g_free(position->path);
}

GArray *positions_new()
{
    GArray *positions = g_array_new(FALSE, FALSE, sizeof(Position));
    g_array_set_clear_func(positions, position_clear);
    return positions;
}

static bool is_same_build(Dwfl_Module *file, const struct stat *status, const Build *build)
{
    if (!*build->id)
        return (uint64_t)status->st_size == build->file_size &&
               file_modified_ns(status) == build->modified_unix_ns;
    const unsigned char *bytes = nullptr;
    GElf_Addr address = 0;
    const int size = dwfl_module_build_id(file, &bytes, &address);
    char buffer[BUILD_ID_ROOM];
    Text id = text_in(buffer, sizeof buffer);
    build_id_add(&id, (Span){(const char *)bytes, (size_t)MAX(size, 0)});
    return strcmp(buffer, build->id) == 0;
}

Locator *locator_open(const char *path, const Build *build)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return nullptr;
    Locator *locator = g_new0(Locator, 1);
    locator->session = debug_begin();
    locator->file = dwfl_report_elf(locator->session, path, path, -1, 0, true);
    dwfl_report_end(locator->session, nullptr, nullptr);
    if (!locator->file || !is_same_build(locator->file, &status, build))
        g_clear_pointer(&locator, locator_free);
    return locator;
}

void locator_free(Locator *locator)
{
    dwfl_end(locator->session);
    g_clear_pointer(&locator->callers, g_array_unref);
    g_free(locator);
}

const char *locator_path(const Locator *locator)
{
    return dwfl_module_info(locator->file, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                            nullptr);
}

static int compare_callers(const void *left, const void *right)
{
    const Caller *one = left, *other = right;
    return one->low != other->low ? (one->low > other->low) - (one->low < other->low)
                                  : alias_compare(other->symbol, one->symbol);
}

/* libdw would go through all symbols for each address. */
static void list_callers(Locator *locator)
{
    locator->callers = g_array_new(FALSE, FALSE, sizeof(Caller));
    for (int i = 1, count = dwfl_module_getsymtab(locator->file); i < count; i++) {
        GElf_Sym symbol;
        Caller caller = {};
        GElf_Word section = SHN_UNDEF;
        caller.symbol = dwfl_module_getsym_info(locator->file, i, &symbol, &caller.low, &section,
                                                nullptr, nullptr);
        if (!caller.symbol || !*caller.symbol || section == SHN_UNDEF || !symbol.st_size ||
            GELF_ST_TYPE(symbol.st_info) == STT_OBJECT || GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        caller.high = caller.low + symbol.st_size;
        g_array_append_val(locator->callers, caller);
    }
    g_array_sort(locator->callers, compare_callers);
}

/* Compilers add `.cold`, `.part.0` and the like to a name, as wrapgen adds `.real`. */
static char *name_of_symbol(const char *symbol)
{
    g_autofree char *stem = g_strndup(symbol, 1 + strcspn(symbol + 1, ".@"));
    return symbol_display_name(stem);
}

/* clang writes no .debug_aranges, which is all that libdw's own look-up goes by. */
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = nullptr; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

static int number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return (int)number;
}

/* The outermost entry with this tag under `scope` that holds the address. Only `everywhere` does
 * it look inside other functions, where GCC puts nested ones and OpenMP's regions. */
static bool find_scope(Dwarf_Die *scope, Dwarf_Addr address, int wanted, bool everywhere,
                       Dwarf_Die *found)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const bool holds =
            (tag == wanted || dwarf_haschildren(&child)) && dwarf_haspc(&child, address) > 0;
        if (holds && tag == wanted) {
            *found = child;
            return true;
        }
        if ((holds || everywhere || tag == DW_TAG_namespace || tag == DW_TAG_module) &&
            find_scope(&child, address, wanted, everywhere, found))
            return true;
    }
    return false;
}

/* The last that starts at or before the address, if it holds it. */
static Caller *caller_at(const Locator *locator, Dwarf_Addr address)
{
    guint low = 0;
    for (guint high = locator->callers->len; low < high;) {
        const guint middle = (low + high) / 2;
        if (g_array_index(locator->callers, Caller, middle).low <= address)
            low = middle + 1;
        else
            high = middle;
    }
    Caller *caller = low ? &g_array_index(locator->callers, Caller, low - 1) : nullptr;
    return caller && address < caller->high ? caller : nullptr;
}

/* Searching the debug information is slow, and most functions have several sites. */
static Caller find_caller(const Locator *locator, Dwarf_Addr call)
{
    Caller nameless = {}, *named = caller_at(locator, call), *caller = named ? named : &nameless;
    const Dwarf_Die *unit =
        caller->is_known ? nullptr : unit_at(locator->file, call, &caller->bias);
    caller->is_known = true;
    if (unit) {
        const Dwarf_Addr address = call - caller->bias;
        caller->unit = *unit;
        caller->has_unit = true;
        caller->has_scope =
            find_scope(&caller->unit, address, DW_TAG_subprogram, false, &caller->scope) ||
            find_scope(&caller->unit, address, DW_TAG_subprogram, true, &caller->scope);
    }
    return *caller;
}

/* Takes the caller. `file` may be nullptr. */
static void add(GArray *positions, char *caller, Dwarf_Die *unit, const char *file, int line)
{
    Position position = {.caller = caller};
    if (file && line > 0) {
        const char *folder = *file != '/' ? debug_text(unit, DW_AT_comp_dir) : nullptr;
        position.file = g_strdup(file);
        position.path = g_build_filename(folder ? folder : "", file, nullptr);
        position.line = line;
    }
    g_array_append_val(positions, position);
}

/* The line table speaks of the innermost inlined function. */
GArray *locator_find(Locator *locator, uint32_t return_address)
{
    if (!locator->callers)
        list_callers(locator);
    GArray *positions = positions_new();
    Caller found = find_caller(locator, return_address - 1);
    const Dwarf_Addr call = return_address - 1 - found.bias;
    Dwarf_Die *unit = &found.unit;
    Dwarf_Line *line = found.has_unit ? dwarf_getsrc_die(unit, call) : nullptr;
    Dwarf_Files *files = nullptr;
    int number = 0;
    char *caller = found.symbol ? name_of_symbol(found.symbol) : nullptr;
    if (!line || dwarf_lineno(line, &number) != 0 ||
        dwarf_getsrcfiles(unit, &files, nullptr) != 0) {
        add(positions, caller, nullptr, nullptr, 0);
        return positions;
    }

    for (Dwarf_Die inner; found.has_scope &&
                          find_scope(&found.scope, call, DW_TAG_inlined_subroutine, false, &inner);
         found.scope = inner) {
        const char *name = debug_text(&inner, DW_AT_linkage_name);
        name = name ? name : debug_text(&inner, DW_AT_name);
        if (!name || !*name)
            continue;
        add(positions, caller, unit,
            dwarf_filesrc(files, (size_t)number_of(&inner, DW_AT_call_file), nullptr, nullptr),
            number_of(&inner, DW_AT_call_line));
        caller = name_of_symbol(name);
    }
    add(positions, caller, unit, dwarf_linesrc(line, nullptr, nullptr), number);
    return positions;
}
