#include "wrapgen/signatures.h"

#include "lib/basics/debug.h"
#include "lib/basics/symbols.h"
#include "lib/basics/words.h"
#include "wrapgen/parameters.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

/* Damaged types can lead in a circle. */
constexpr int MOST_STEPS = 512;
constexpr int DEEPEST_SCOPE = 64;

static char *declare(Dwarf_Die *holder, const char *inner, int *steps);

static char *join(const char *type, const char *inner)
{
    return g_strconcat(type, *inner && *inner != '[' ? " " : "", inner, nullptr);
}

/* Fortran passes by reference without a pointer in the type, so its parameters are listed as they
 * are declared. */
static char *with_parameters(Dwarf_Die *function, const char *name, int *steps)
{
    g_autoptr(GPtrArray) parameters = words_new();
    Dwarf_Die child;
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child)) {
        const char *label = debug_text(&child, DW_AT_name);
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            g_ptr_array_add(parameters, declare(&child, label ? label : "", steps));
        else if (dwarf_tag(&child) == DW_TAG_unspecified_parameters)
            words_add(parameters, "...");
    }
    g_autofree char *list = words_join(parameters, ", ");
    return g_strdup_printf("%s(%s)", name,
                           *list || !debug_flag(function, DW_AT_prototyped) ? list : "void");
}

static char *with_bounds(Dwarf_Die *array, const char *inner)
{
    GString *text = g_string_new(inner);
    Dwarf_Die range;
    for (int end = dwarf_child(array, &range); !end; end = dwarf_siblingof(&range, &range)) {
        Dwarf_Attribute attribute;
        Dwarf_Word count = 0;
        const bool counted = !dwarf_formudata(dwarf_attr(&range, DW_AT_count, &attribute), &count);
        if (counted || !dwarf_formudata(dwarf_attr(&range, DW_AT_upper_bound, &attribute), &count))
            g_string_append_printf(text, "[%" PRIu64 "]", count + !counted);
        else
            g_string_append(text, "[]");
    }
    return g_string_free(text, FALSE);
}

static char *declare_qualified(Dwarf_Die *type, const char *qualifier, const char *inner,
                               int *steps)
{
    Dwarf_Die target;
    if (debug_follow(type, DW_AT_type, &target) && dwarf_tag(&target) == DW_TAG_pointer_type) {
        g_autofree char *qualified = join(qualifier, inner);
        return declare(type, qualified, steps);
    }
    g_autofree char *plain = declare(type, inner, steps);
    return join(qualifier, plain);
}

static char *name_of(Dwarf_Die *type)
{
    const int tag = dwarf_tag(type);
    const char *name = debug_text(type, DW_AT_name);
    const char *keyword = tag == DW_TAG_structure_type     ? "struct "
                          : tag == DW_TAG_union_type       ? "union "
                          : tag == DW_TAG_enumeration_type ? "enum "
                                                           : "";
    return g_strconcat(keyword,
                       name                        ? name
                       : tag == DW_TAG_string_type ? "character"
                                                   : "?",
                       nullptr);
}

/* Declares `inner` as of the holder's type, from the inside out. */
static char *declare(Dwarf_Die *holder, const char *inner, int *steps)
{
    Dwarf_Die type;
    if (!debug_follow(holder, DW_AT_type, &type) || ++*steps > MOST_STEPS)
        return join(*steps > MOST_STEPS ? "?" : "void", inner);
    const int tag = dwarf_tag(&type);
    g_autofree char *bound = g_strdup_printf(*inner == '*' || *inner == '&' ? "(%s)" : "%s", inner);
    g_autofree char *outer = nullptr;
    switch (tag) {
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
        return declare_qualified(&type, tag == DW_TAG_const_type ? "const" : "volatile", inner,
                                 steps);
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type:
        return declare(&type, inner, steps);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        outer = g_strconcat(tag == DW_TAG_pointer_type     ? "*"
                            : tag == DW_TAG_reference_type ? "&"
                                                           : "&&",
                            inner, nullptr);
        break;
    case DW_TAG_array_type:
        outer = with_bounds(&type, bound);
        break;
    case DW_TAG_subroutine_type:
        outer = with_parameters(&type, bound, steps);
        break;
    default:
        outer = name_of(&type);
        return join(outer, inner);
    }
    return declare(&type, outer, steps);
}

static void signature_free(void *data)
{
    Signature *signature = data;
    g_free(signature->text);
    g_free(signature->file);
    g_free(signature->parameters);
    g_free(signature);
}

static char *key_of_address(uint64_t address)
{
    return g_strdup_printf(" %" PRIx64, address);
}

/* dwarf_decl_file takes file 0 for none, and in DWARF 5 that is clang's main file. */
static const char *file_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index = 0;
    Dwarf_Die unit;
    Dwarf_Files *files = nullptr;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) != 0 ||
        dwarf_getsrcfiles(
            dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr),
            &files, nullptr) != 0)
        return nullptr;
    return dwarf_filesrc(files, index, nullptr, nullptr);
}

/* Takes the key. An inlined function's own copy may lack parameters, so its origin is read. */
static void add(GHashTable *signatures, char *key, Dwarf_Die *function, const char *name)
{
    Dwarf_Die origin;
    int steps = 0;
    g_autofree char *call = with_parameters(
        debug_follow(function, DW_AT_abstract_origin, &origin) ? &origin : function, name, &steps);
    Signature *signature = g_new(Signature, 1);
    *signature = (Signature){declare(function, call, &steps), parameters_describe(function),
                             g_strdup(file_of(function)), 0};
    dwarf_decl_line(function, &signature->line);
    g_hash_table_insert(signatures, key, signature);
}

static void read_scope(GHashTable *signatures, Dwarf_Die *scope, int depth)
{
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < DEEPEST_SCOPE)
            read_scope(signatures, &die, depth + 1);
        const bool has_code = tag == DW_TAG_subprogram && (dwarf_hasattr(&die, DW_AT_low_pc) ||
                                                           dwarf_hasattr(&die, DW_AT_ranges));
        const char *name = has_code ? debug_text(&die, DW_AT_name) : nullptr;
        if (!name)
            continue;
        const char *symbol = debug_text(&die, DW_AT_linkage_name);
        Dwarf_Addr entry = 0;
        if (dwarf_entrypc(&die, &entry) == 0)
            add(signatures, key_of_address(entry), &die, name);
        if (debug_flag(&die, DW_AT_external) &&
            !g_hash_table_contains(signatures, symbol ? symbol : name))
            add(signatures, g_strdup(symbol ? symbol : name), &die, name);
    }
}

GHashTable *signatures_read(const char *path)
{
    GHashTable *signatures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, signature_free);
    Dwfl *session = debug_begin();
    dwfl_report_offline(session, path, path, -1);
    dwfl_report_end(session, nullptr, nullptr);
    Dwarf_Addr bias = 0;
    for (Dwarf_Die *unit = nullptr; (unit = dwfl_nextcu(session, unit, &bias));)
        read_scope(signatures, unit, 0);
    dwfl_end(session);
    return signatures;
}

/* An IFUNC's address is its resolver's, and in an archive no address is final. */
const Signature *signatures_find(GHashTable *signatures, const Function *function)
{
    g_autofree char *key = key_of_address(function->value);
    const Signature *found =
        function->section || function->indirect ? nullptr : g_hash_table_lookup(signatures, key);
    for (guint i = 0; !found && !function->indirect && i < function->symbols->len; i++) {
        g_autofree char *symbol = symbol_without_version(function->symbols->pdata[i]);
        found = g_hash_table_lookup(signatures, symbol);
    }
    return found;
}

char *signatures_list_parameters(GHashTable *signatures, const GPtrArray *functions)
{
    GString *lines = g_string_new(nullptr);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        const Signature *signature = signatures_find(signatures, function);
        if (signature && function->verdict != VERDICT_SKIPPED &&
            !(function->flags & WRAP_FUNCTION_BINDING))
            g_string_append_printf(lines, "%s %s\n", function->names->str, signature->parameters);
    }
    return g_string_free(lines, FALSE);
}
