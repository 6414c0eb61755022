#include "runtime/values.h"

#include "runtime/clock.h"
#include "runtime/names.h"
#include "runtime/system.h"

/* The live part of the thread's own stack, and the executable. */
static bool is_known_readable(uintptr_t address, size_t size, uintptr_t slot)
{
    const Range stack = this_thread->stack;
    if (range_holds(stack, slot) && address >= slot && address < stack.high &&
        size <= stack.high - address)
        return true;
    const Module *program = &this_copy.hub->program;
    for (size_t i = 0; i < program->segment_count; i++) {
        const Elf64_Phdr *segment = &program->segments[i];
        const uintptr_t offset = address - program->bias - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & (PF_R | PF_W)) == PF_R &&
            offset < segment->p_memsz && size <= segment->p_memsz - offset)
            return true;
    }
    return false;
}

/* Elsewhere the kernel copies, since a page may be gone or protected at any moment. That takes long
 * enough for the report to need its time. */
static bool fetch_by_kernel(void *place, uintptr_t address, size_t size)
{
    const Hub *hub = this_copy.hub;
    const uint64_t start = clock_now(hub);
    const bool read = system_read_memory(place, address, size);
    if (this_thread->pulse->alive)
        __atomic_fetch_add(&hub->session->store.header->fetch_cost, clock_now(hub) - start,
                           __ATOMIC_RELAXED);
    return read;
}

static bool fetch(void *place, uintptr_t address, size_t size, uintptr_t slot)
{
    typedef uint32_t LooseInt [[gnu::aligned(1), gnu::may_alias]];
    if (!is_known_readable(address, size, slot))
        return fetch_by_kernel(place, address, size);
    if (size == sizeof(LooseInt))
        *(LooseInt *)place = *(const volatile LooseInt *)address;
    else
        for (size_t i = 0; i < size; i++)
            ((char *)place)[i] = ((const volatile char *)address)[i];
    return true;
}

/* A string may end just before a page that cannot be read. */
static bool fetch_string(uint64_t *words, uintptr_t address, uintptr_t slot)
{
    constexpr int LONGEST = WRAP_VALUE_WORDS * sizeof *words - 1;
    char *text = (char *)words;
    const size_t in_page = PAGE - address % PAGE, first = in_page < LONGEST ? in_page : LONGEST;
    const bool readable = fetch(text, address, first, slot) &&
                          (span_of(text).size < first || first == LONGEST ||
                           fetch(text + first, address + first, LONGEST - first, slot));
    for (size_t i = readable ? span_of(text).size : 0; i < LONGEST; i++)
        ((volatile char *)text)[i] = '\0';
    return readable;
}

static size_t size_of(WrapValueType type)
{
    return type == WRAP_VALUE_INT || type == WRAP_VALUE_UNSIGNED || type == WRAP_VALUE_FLOAT
               ? sizeof(uint32_t)
           : type == WRAP_VALUE_CHAR || type == WRAP_VALUE_BYTE ? sizeof(char)
           : type == WRAP_VALUE_SHORT                           ? sizeof(uint16_t)
                                                                : sizeof(uint64_t);
}

static unsigned words_of(const Pick *pick)
{
    return pick->type == WRAP_VALUE_STRING ? WRAP_VALUE_WORDS : 1;
}

/* The upper bytes of a register or a stack word that holds a narrower value are left over from
 * other work. */
static bool read_pick(const Pick *pick, const ArchArguments *arguments, uint64_t *words)
{
    const uintptr_t slot = arguments->slot;
    const size_t size = size_of(pick->type);
    uint64_t word = 0;
    if (pick_is_real(pick))
        word = arguments->reals[pick->place];
    else if (pick->place < ARCH_WORD_REGISTERS)
        word = arguments->words[pick->place];
    else if (!fetch(&word, arch_stack_word(arguments, pick->place), sizeof word, slot))
        return false;
    if (pick->indirect && !fetch(&word, word, size, slot))
        return false;
    if (pick->type == WRAP_VALUE_STRING)
        return fetch_string(words, word, slot);
    *words = word & UINT64_MAX >> 8 * (sizeof word - size);
    return true;
}

void values_read(const Picks *picks, const ArchArguments *arguments, Values *values)
{
    values->count = values->unreadable = values->named = 0;
    for (unsigned i = 0; i < picks->count; i++) {
        const Pick *pick = &picks->picks[i];
        uint64_t *words = values->words + values->count;
        values->count += words_of(pick);
        for (unsigned j = 0; j < words_of(pick); j++)
            ((volatile uint64_t *)words)[j] = 0;
        if (!read_pick(pick, arguments, words))
            values->unreadable |= (uint16_t)(1U << i);
        const char *name =
            pick->type == WRAP_VALUE_POINTER ? names_of_object(this_copy.hub, *words) : nullptr;
        if (name) {
            values->named |= (uint16_t)(1U << i);
            *words = (uintptr_t)name;
        }
    }
}

void values_describe(const Picks *picks, const Values *values, WrapValue *records)
{
    const uint64_t *words = values ? values->words : nullptr;
    for (unsigned i = 0; i < picks->count; i++) {
        const Pick *pick = &picks->picks[i];
        WrapValue *record = &records[i];
        Text label = text_in(record->label, sizeof record->label);
        text_add_span(&label, pick->label);
        if (!values)
            continue;
        const bool named = values->named >> i & 1;
        record->type = (uint8_t)(values->unreadable >> i & 1 ? WRAP_VALUE_UNKNOWN
                                 : named                     ? WRAP_VALUE_STRING
                                                             : pick->type);
        if (record->type == WRAP_VALUE_STRING) {
            Text text = text_in(record->text, sizeof record->text);
            text_add(&text, named ? (const char *)*words : (const char *)words);
        } else {
            record->bits = *words;
        }
        words += words_of(pick);
    }
}

const Values *values_copy(Values *copy, const Values *values)
{
    for (size_t i = 0; i < values_size(values); i++)
        ((volatile char *)copy)[i] = ((const char *)values)[i];
    return copy;
}
