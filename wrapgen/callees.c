/* A call within a section, or in a shared library, has no relocation. Those are found by their
 * bytes, and believed if they lead exactly to the start of a function or to a slot. */
#include "wrapgen/callees.h"

#include "lib/basics/binary.h"
#include "lib/basics/files.h"
#include "runtime/common/aliases.h"

#include <string.h>

/* A place is an address, or in an object a section's number and an offset. */
typedef struct {
    uint64_t place;
    Span code;
    const char *symbol;    /* nullptr for a local function */
    GPtrArray *callees;    /* of Piece; nullptr until they are needed */
    const Function *asker; /* the last to have reached it */
} Piece;

struct Callees {
    const Target *target;
    const Object *object;
    GBytes *bytes;
    Elf *elf;
    GArray *segments;        /* a shared library's */
    GHashTable *pieces;      /* by place */
    GHashTable *slots;       /* the Piece for each slot's address */
    GHashTable *relocations; /* an object's, by their place */
    GHashTable *by_symbol;   /* Pieces that are only a name */
};

constexpr int OFFSET_BITS = 40;

static uint64_t place_in(uint32_t section, uint64_t offset)
{
    return (uint64_t)section << OFFSET_BITS | offset % (UINT64_C(1) << OFFSET_BITS);
}

static void piece_free(void *data)
{
    Piece *piece = data;
    g_clear_pointer(&piece->callees, g_ptr_array_unref);
    g_free(piece);
}

static Callees *callees_new(const Target *target)
{
    Callees *callees = g_new(Callees, 1);
    *callees =
        (Callees){.target = target,
                  .pieces = g_hash_table_new_full(nullptr, nullptr, nullptr, piece_free),
                  .slots = g_hash_table_new(nullptr, nullptr),
                  .relocations = g_hash_table_new(nullptr, nullptr),
                  .by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, piece_free)};
    return callees;
}

void callees_free(Callees *callees)
{
    g_hash_table_unref(callees->pieces);
    g_hash_table_unref(callees->slots);
    g_hash_table_unref(callees->relocations);
    g_hash_table_unref(callees->by_symbol);
    g_clear_pointer(&callees->segments, g_array_unref);
    elf_end(callees->elf);
    g_bytes_unref(callees->bytes);
    g_free(callees);
}

static Piece *named(const Callees *callees, const char *symbol)
{
    Piece *piece = g_hash_table_lookup(callees->by_symbol, symbol);
    if (!piece) {
        piece = g_new0(Piece, 1);
        piece->symbol = symbol;
        g_hash_table_insert(callees->by_symbol, (void *)(uintptr_t)symbol, piece);
    }
    return piece;
}

static void add_piece(const Callees *callees, uint64_t place, Span code, const char *symbol)
{
    Piece *piece = g_hash_table_lookup(callees->pieces, (void *)place);
    if (!piece) {
        piece = g_new0(Piece, 1);
        piece->place = place;
        g_hash_table_insert(callees->pieces, (void *)place, piece);
    }
    piece->code = piece->code.size ? piece->code : code;
    if (symbol && (!piece->symbol || alias_compare(symbol, piece->symbol) < 0))
        piece->symbol = symbol;
}

Callees *callees_in_object(const Object *object)
{
    Callees *callees = callees_new(object->target);
    callees->object = object;
    for (guint i = 1; i < object->symbols->len; i++) {
        const Symbol *symbol = object_symbol(object, i);
        if (symbol->section && symbol_type(symbol) == STT_FUNC)
            add_piece(callees, place_in(symbol->section, symbol->entry.st_value),
                      span_part(object_code(object, symbol->section), symbol->entry.st_value,
                                symbol->entry.st_size),
                      symbol_binding(symbol) == STB_LOCAL ? nullptr : symbol->name);
    }
    for (guint i = 1; i < object->sections->len; i++) {
        size_t count = 0;
        const Elf64_Rela *next =
            object_code(object, i).size ? object_relocations(object, i, &count) : nullptr;
        for (; count--; next++)
            g_hash_table_insert(callees->relocations, (void *)place_in(i, next->r_offset),
                                (void *)(uintptr_t)next);
    }
    return callees;
}

static Span loaded_at(const Callees *callees, uint64_t address, uint64_t size)
{
    return span_part(binary_code_at(callees->segments, address), 0, size);
}

/* A stripped library's local functions are in the sorted table of its unwind entries. */
static void add_unwound(const Callees *callees, const GElf_Phdr *segment)
{
    static const char usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
    constexpr int HEAD = 12;
    constexpr int ENTRY = 8;
    const Span table =
        span_part(span_of_bytes(callees->bytes), segment->p_offset, segment->p_filesz);
    if (table.size < HEAD || memcmp(table.data, usual_encodings, sizeof usual_encodings) != 0)
        return;
    for (size_t offset = HEAD; offset + ENTRY + sizeof(int32_t) <= table.size; offset += ENTRY) {
        int32_t start, next;
        memcpy(&start, table.data + offset, sizeof start);
        memcpy(&next, table.data + offset + ENTRY, sizeof next);
        const uint64_t address = segment->p_vaddr + (uint64_t)start;
        add_piece(callees, address,
                  loaded_at(callees, address, next > start ? (uint64_t)next - (uint64_t)start : 0),
                  nullptr);
    }
}

Callees *callees_in_shared_library(const char *path)
{
    Callees *callees = callees_new(nullptr);
    callees->bytes = file_map(path);
    callees->elf = binary_open(span_of_bytes(callees->bytes));
    callees->segments = binary_code(callees->elf, span_of_bytes(callees->bytes));
    GElf_Ehdr header;
    callees->target = gelf_getehdr(callees->elf, &header) ? target_of_header(&header) : nullptr;
    g_autoptr(GArray) symbols = binary_symbols(callees->elf, SHT_DYNSYM);
    for (guint i = 0; callees->target && i < symbols->len; i++) {
        const BinarySymbol *symbol = &g_array_index(symbols, BinarySymbol, i);
        if (binary_defines_function(symbol))
            add_piece(callees, symbol->entry.st_value,
                      loaded_at(callees, symbol->entry.st_value, symbol->entry.st_size),
                      symbol->name);
    }
    GElf_Phdr segment;
    for (int i = 0; callees->target && gelf_getphdr(callees->elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_EH_FRAME)
            add_unwound(callees, &segment);
    g_autoptr(GArray) relocations = binary_named_relocations(callees->elf);
    for (guint i = 0; i < relocations->len; i++) {
        const BinaryRelocation *relocation = &g_array_index(relocations, BinaryRelocation, i);
        g_hash_table_insert(callees->slots, (void *)relocation->entry.r_offset,
                            named(callees, relocation->name));
    }
    return callees;
}

static Piece *follow_relocation(const Callees *callees, const Elf64_Rela *relocation, Span code)
{
    const Symbol *symbol = object_symbol(callees->object, ELF64_R_SYM(relocation->r_info));
    const Reference reference = callees->target->classify(relocation, code);
    if (reference.use != USE_CALL)
        return nullptr;
    const uint64_t place =
        place_in(symbol->section, symbol->entry.st_value + (uint64_t)reference.displacement);
    return symbol_binding(symbol) == STB_LOCAL ? g_hash_table_lookup(callees->pieces, (void *)place)
                                               : named(callees, symbol->name);
}

/* A PLT has an unwind entry too, so that is tried first. */
static Piece *follow_branch(const Callees *callees, const Piece *caller, Lead lead)
{
    constexpr int LONGEST_ENTRY = 16;
    const uint64_t place = caller->place + lead.address;
    if (lead.through)
        return g_hash_table_lookup(callees->slots, (void *)place);
    if (lead.address < caller->code.size && lead.address)
        return nullptr;
    Piece *piece = g_hash_table_lookup(callees->pieces, (void *)place);
    Piece *imported =
        callees->elf && !(piece && piece->symbol)
            ? g_hash_table_lookup(callees->slots,
                                  (void *)callees->target->slot_of_entry(
                                      loaded_at(callees, place, LONGEST_ENTRY), place))
            : nullptr;
    return imported ? imported : piece;
}

static void find_callees(const Callees *callees, Piece *piece)
{
    piece->callees = g_ptr_array_new();
    const uint32_t section = (uint32_t)(piece->place >> OFFSET_BITS);
    Lead lead;
    for (size_t place = 0; callees->target->next_branch(piece->code, &place, &lead);) {
        const Elf64_Rela *relocation =
            g_hash_table_lookup(callees->relocations, (void *)(piece->place + lead.field));
        Piece *callee =
            callees->object && relocation
                ? follow_relocation(callees, relocation, object_code(callees->object, section))
                : follow_branch(callees, piece, lead);
        if (callee)
            g_ptr_array_add(piece->callees, callee);
    }
}

GPtrArray *callees_of(Callees *callees, const Function *function)
{
    GPtrArray *symbols = g_ptr_array_new();
    g_autoptr(GPtrArray) reached = g_ptr_array_new();
    Piece *first =
        g_hash_table_lookup(callees->pieces, (void *)place_in(function->section, function->value));
    if (first && !function->indirect)
        g_ptr_array_add(reached, first);
    for (guint i = 0; i < reached->len; i++) {
        Piece *piece = reached->pdata[i];
        if (!piece->callees)
            find_callees(callees, piece);
        for (guint j = 0; j < piece->callees->len; j++) {
            Piece *callee = piece->callees->pdata[j];
            callee = callee->symbol ? named(callees, callee->symbol) : callee;
            if (callee->asker != function)
                g_ptr_array_add(callee->symbol ? symbols : reached,
                                callee->symbol ? (void *)(uintptr_t)callee->symbol : callee);
            callee->asker = function;
        }
    }
    return symbols;
}
