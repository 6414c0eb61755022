/* The loaded address may be compared or kept too, so the load must stay as it is. It is the call
 * that changes: it goes to a template, which looks at the register. So following the registers in
 * the order of the code is good enough, and a wrong guess can only misplace a count. */
#include "wrapgen/arch/aarch64/loaded_calls.h"

#include "runtime/arch/aarch64/instructions.h"

#include <string.h>

constexpr int REGISTERS = 32;
constexpr int FIRST_KEPT = 19;

/* For each register, the symbol whose address it was loaded with, or 0. */
typedef struct {
    uint32_t symbols[REGISTERS];
} Holders;

typedef struct {
    size_t place;
    uint32_t word, symbol;
} LoadedCall;

static bool is_through_register(uint32_t word)
{
    return (word & 0xffdffc1f) == 0xd61f0000; /* br and blr */
}

/* What a function keeps for its caller may be restored before code that still uses it. */
static void follow(Holders *holders, uint32_t word)
{
    const uint32_t first = word & 31, second = word >> 10 & 31;
    const InstructionKind kind = instruction_decode(word, 0).kind;
    const bool is_transfer = (word & 0x0a000000) == 0x08000000;
    const bool is_pair = (word & 0x3a000000) == 0x28000000;
    const bool is_vector = (word & 0x0c000000) == 0x0c000000;
    const bool stores =
        is_transfer && (is_pair ? !(word >> 22 & 1) : (word & 0x30c00000) == 0x30000000);
    const bool restores = is_transfer && (word >> 5 & 31) == 31 && first >= FIRST_KEPT;
    if (kind == INSTRUCTION_CALL || kind == INSTRUCTION_JUMP ||
        word >> 25 == 0x6b /* br, blr, ret */) {
        memset(holders->symbols, 0, FIRST_KEPT * sizeof *holders->symbols);
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0) { /* mov */
        holders->symbols[first] = holders->symbols[word >> 16 & 31];
    } else if ((word & 0x1c000000) != 0x14000000 /* other branches, and hints */ && !stores &&
               !restores && !(is_transfer && is_vector)) {
        holders->symbols[first] = 0;
        if (is_pair)
            holders->symbols[second] = 0;
    }
    holders->symbols[REGISTERS - 1] = 0;
}

/* For each instruction, the symbol that it loads, or 0. nullptr if none loads any. */
static uint32_t *find_loads(const Object *object, uint32_t section)
{
    const size_t length = object_code(object, section).size / INSTRUCTION_SIZE;
    uint32_t *loads = nullptr;
    size_t count = 0;
    for (const Elf64_Rela *next = object_relocations(object, section, &count); count--; next++) {
        const uint32_t type = ELF64_R_TYPE(next->r_info);
        if ((type != R_AARCH64_LD64_GOT_LO12_NC && type != R_AARCH64_LD64_GOTPAGE_LO15) ||
            next->r_offset / INSTRUCTION_SIZE >= length)
            continue;
        loads = loads ? loads : g_new0(uint32_t, length);
        loads[next->r_offset / INSTRUCTION_SIZE] = (uint32_t)ELF64_R_SYM(next->r_info);
    }
    return loads;
}

/* A jump to a case of a switch may not change x16 or x17, and a tail call is always through one. */
static GArray *find_calls(Span code, const uint32_t *loads)
{
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(LoadedCall));
    Holders holders = {};
    for (size_t i = 0; i < code.size / INSTRUCTION_SIZE; i++) {
        LoadedCall call = {.place = i * INSTRUCTION_SIZE};
        memcpy(&call.word, code.data + call.place, sizeof call.word);
        const uint32_t through = call.word >> 5 & 31;
        call.symbol = holders.symbols[through];
        if (call.symbol && is_through_register(call.word) &&
            (call.word >> 21 & 1 || through == 16 || through == 17))
            g_array_append_val(calls, call);
        follow(&holders, call.word);
        if (loads[i])
            holders.symbols[call.word & 31] = loads[i];
    }
    return calls;
}

static bool holds_data(const Object *object, uint32_t section)
{
    for (guint i = 1; i < object->symbols->len; i++)
        if (object_symbol(object, i)->section == section &&
            g_str_has_prefix(object_symbol(object, i)->name, "$d"))
            return true;
    return false;
}

static void put_word(const Object *object, uint32_t section, size_t place, uint32_t word)
{
    memcpy(object_section(object, section)->edited->data + place, &word, sizeof word);
}

/* The template goes at the end of the same section: a linker's veneer on the way would change x16.
 */
void loaded_calls_route(Stamper *stamper, uint32_t section, BlanksFinder *find, void *context)
{
    Object *object = stamper->object;
    g_autofree uint32_t *loads = find_loads(object, section);
    if (!loads || !g_str_has_prefix(object_section(object, section)->name, ".text"))
        return;
    g_autoptr(GArray) calls = find_calls(object_code(object, section), loads);
    if (!calls->len || object_code(object, section).size % INSTRUCTION_SIZE ||
        holds_data(object, section))
        return;
    g_autoptr(GHashTable) places = g_hash_table_new(nullptr, nullptr); /* by symbol and register */
    for (guint i = 0; i < calls->len; i++) {
        const LoadedCall *call = &g_array_index(calls, LoadedCall, i);
        Blanks blanks = find(call->symbol, context);
        if (!blanks.body)
            continue;
        const uint32_t through = call->word >> 5 & 31;
        void *key = GSIZE_TO_POINTER((size_t)call->symbol * REGISTERS + through);
        size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, key));
        if (!place) {
            blanks.section = section;
            place = template_stamp(stamper, TEMPLATE_LOADED, blanks).entry.st_value;
            put_word(object, section, place, 0xaa0003f0 | through << 16); /* mov x16 */
            g_hash_table_insert(places, key, GSIZE_TO_POINTER(place));
        }
        const uint32_t distance = (uint32_t)((place - call->place) / INSTRUCTION_SIZE);
        if (distance < 1 << 25)
            put_word(object, section, call->place,
                     (call->word >> 21 & 1) << 31 | 0x14000000 | distance);
    }
}
