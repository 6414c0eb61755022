#include "wrapgen/parameters.h"

#include "lib/basics/debug.h"
#include "runtime/common/picks.h"
#include "wrapgen/target.h"

#include <dwarf.h>
#include <gelf.h>
#include <glib.h>
#include <string.h>

typedef enum { BY_VALUE, BY_REFERENCE, BY_UNKNOWN } Passing;

/* The holder's type without typedefs and qualifiers; nullptr for void. */
static Dwarf_Die *type_of(Dwarf_Die *holder, Dwarf_Die *type)
{
    return debug_follow(holder, DW_AT_type, type) && dwarf_peel_type(type, type) == 0 ? type
                                                                                      : nullptr;
}

static Dwarf_Word encoding_of(Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    Dwarf_Word encoding = DW_ATE_signed;
    dwarf_formudata(dwarf_attr(type, DW_AT_encoding, &attribute), &encoding);
    return encoding;
}

static bool is_pointer(Dwarf_Die *type)
{
    const int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

/* Unknown unless a value of the type fills one register. */
static WrapValueType letter_of(Dwarf_Die *type)
{
    const int tag = dwarf_tag(type), size = dwarf_bytesize(type);
    const Dwarf_Word encoding = encoding_of(type);
    if (is_pointer(type))
        return WRAP_VALUE_POINTER;
    if ((tag != DW_TAG_base_type && tag != DW_TAG_enumeration_type) ||
        encoding == DW_ATE_complex_float || encoding >= DW_ATE_packed_decimal)
        return WRAP_VALUE_UNKNOWN;
    if (encoding == DW_ATE_float)
        return size == 4 ? WRAP_VALUE_FLOAT : size == 8 ? WRAP_VALUE_DOUBLE : WRAP_VALUE_UNKNOWN;
    if (size == 1)
        return g_strcmp0(dwarf_diename(type), "char") == 0 ? WRAP_VALUE_CHAR : WRAP_VALUE_BYTE;
    if (size == 4)
        return encoding == DW_ATE_unsigned ? WRAP_VALUE_UNSIGNED : WRAP_VALUE_INT;
    return size == 2 ? WRAP_VALUE_SHORT : size == 8 ? WRAP_VALUE_LONG : WRAP_VALUE_UNKNOWN;
}

/* A Fortran parameter's type is the same either way. Where it starts out tells: in memory that a
 * register or the stack points at, or else in the register or on the stack itself. */
static Passing fortran_passing(Dwarf_Die *parameter)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr base = 0, start = 0, end = 0;
    Dwarf_Op *steps = nullptr;
    size_t count = 0;
    if (!dwarf_attr(parameter, DW_AT_location, &attribute) ||
        dwarf_getlocations(&attribute, 0, &base, &start, &end, &steps, &count) <= 0 || !count)
        return BY_UNKNOWN;
    const unsigned first = steps[0].atom, last = steps[count - 1].atom;
    if (last == DW_OP_deref || (count == 1 && first >= DW_OP_breg0 && first <= DW_OP_breg31))
        return BY_REFERENCE;
    return count == 1 ? BY_VALUE : BY_UNKNOWN;
}

static bool is_fortran(int language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

/* How many integer registers the result takes from the arguments, or -1 if that is not certain. Of
 * C++'s small classes, some come back in memory. */
static int words_for_result(Dwarf_Die *function, int language)
{
    GElf_Ehdr header;
    const Target *target = gelf_getehdr(dwarf_getelf(dwarf_cu_getdwarf(function->cu)), &header)
                               ? target_of_header(&header)
                               : nullptr;
    Dwarf_Die type;
    if (!target || !target->result_takes_argument || !type_of(function, &type) || letter_of(&type))
        return target ? 0 : -1;
    const bool is_c = language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
    if (dwarf_tag(&type) == DW_TAG_base_type)
        return dwarf_bytesize(&type) <= 16 ? 0 : -1;
    return dwarf_tag(&type) == DW_TAG_array_type ? -1
           : dwarf_bytesize(&type) > 16          ? 1
           : is_c                                ? 0
                                                 : -1;
}

static void add(GString *words, const char *star, const char *name, bool indirect, int number,
                WrapValueType letter)
{
    if (name && *name && !strpbrk(name, " \n=") && letter && number <= PICKS_LAST_WORD)
        g_string_append_printf(words, "%s%s%s=%s%d%c", words->len ? " " : "", star, name,
                               indirect ? "*" : "", number, (int)letter);
}

static void add_pointer(GString *words, const char *name, int number, Dwarf_Die *pointer)
{
    Dwarf_Die type;
    const WrapValueType letter = type_of(pointer, &type) ? letter_of(&type) : WRAP_VALUE_UNKNOWN;
    add(words, "", name, false, number,
        letter == WRAP_VALUE_CHAR ? WRAP_VALUE_STRING : WRAP_VALUE_POINTER);
    add(words, "*", name, true, number, letter);
}

/* An inlined function's own copy may list its parameters in another order, or not all. */
static Dwarf_Die *copy_of(Dwarf_Die *parameter, Dwarf_Die *function, Dwarf_Die *copy)
{
    Dwarf_Die origin;
    for (int end = dwarf_child(function, copy); !end; end = dwarf_siblingof(copy, copy))
        if (debug_follow(copy, DW_AT_abstract_origin, &origin) && origin.addr == parameter->addr)
            return copy;
    return parameter;
}

/* The registers that are taken so far. */
typedef struct {
    int integers, reals;
} Taken;

/* Returns false if its place, and so that of all later ones, is not certain. */
static bool add_parameter(GString *words, Taken *taken, Dwarf_Die *parameter, Passing passing)
{
    Dwarf_Die type;
    if (passing == BY_UNKNOWN || !type_of(parameter, &type))
        return false;
    const char *name = debug_text(parameter, DW_AT_name);
    const WrapValueType letter = letter_of(&type);
    const bool is_real = letter == WRAP_VALUE_DOUBLE || letter == WRAP_VALUE_FLOAT;
    if (passing == BY_REFERENCE && dwarf_tag(&type) == DW_TAG_string_type)
        add(words, "", name, true, ++taken->integers, WRAP_VALUE_CHAR);
    else if (passing == BY_REFERENCE)
        add(words, "", name, letter, ++taken->integers, letter ? letter : WRAP_VALUE_POINTER);
    else if (!letter || (is_real && taken->reals == PICKS_LAST_REAL))
        return false;
    else if (is_pointer(&type))
        add_pointer(words, name, ++taken->integers, &type);
    else
        add(words, "", name, false, is_real ? ++taken->reals : ++taken->integers, letter);
    return true;
}

/* GCC lists hidden parameters of a constructor that only some of its forms have. */
static Passing passing_of(Dwarf_Die *parameter, Dwarf_Die *function, int language)
{
    Dwarf_Die copy;
    if (is_fortran(language))
        return fortran_passing(copy_of(parameter, function, &copy));
    return debug_flag(parameter, DW_AT_artificial) &&
                   g_strcmp0(debug_text(parameter, DW_AT_name), "this") != 0
               ? BY_UNKNOWN
               : BY_VALUE;
}

char *parameters_describe(Dwarf_Die *function)
{
    GString *words = g_string_new(nullptr);
    Dwarf_Die unit, origin, parameter;
    const int language = dwarf_srclang(dwarf_diecu(function, &unit, nullptr, nullptr));
    Taken taken = {words_for_result(function, language), 0};
    Dwarf_Die *holder = debug_follow(function, DW_AT_abstract_origin, &origin) ? &origin : function;
    for (int end = taken.integers < 0 || dwarf_child(holder, &parameter); !end;
         end = dwarf_siblingof(&parameter, &parameter))
        if (dwarf_tag(&parameter) == DW_TAG_formal_parameter &&
            !add_parameter(words, &taken, &parameter, passing_of(&parameter, function, language)))
            break;
    return g_string_free(words, FALSE);
}
