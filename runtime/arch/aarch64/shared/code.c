/* All instructions are as long as a branch, so only one is ever moved. A branch reaches 128 MiB. */
#include "runtime/shared/code.h"

#include "runtime/modules.h"

#include "instructions.h"

#include <sys/auxv.h>
#include <sys/mman.h>

constexpr int X16 = 16;
constexpr int X17 = 17;

/* Code being written. A distance that does not fit clears `fits`. */
typedef struct {
    uint32_t *next;
    bool fits;
} Writer;

static void put(Writer *writer, uint32_t instruction)
{
    *writer->next++ = instruction;
}

static uint32_t jump_from(Writer *writer, uintptr_t place, uintptr_t target)
{
    const uint32_t jump =
        0x14000000 | ((uint32_t)((target - place) / INSTRUCTION_SIZE) & 0x3ffffff);
    writer->fits &= instruction_decode(jump, place).target == target;
    return jump;
}

static void put_jump(Writer *writer, uintptr_t target)
{
    put(writer, jump_from(writer, (uintptr_t)writer->next, target));
}

/* movz and movk. */
static void put_address(Writer *writer, uint32_t into, uintptr_t address)
{
    for (uint32_t part = 0; part < 4 && (!part || address >> 16 * part); part++)
        put(writer, (part ? 0xf2800000 : 0xd2800000) | part << 21 |
                        (uint32_t)(address >> 16 * part & 0xffff) << 5 | into);
}

/* adrp, and the low bits in `second`: an add, or a load that scales them. */
static void put_near(Writer *writer, uint32_t into, const void *address, uint32_t second,
                     unsigned scale)
{
    const uint32_t pages = (uint32_t)(((uintptr_t)address >> 12) - ((uintptr_t)writer->next >> 12));
    put(writer, 0x90000000 | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5 | into);
    put(writer, second | ((uint32_t)(uintptr_t)address & 0xfff) / scale << 10 | into << 5 | into);
}

#define ADD 0x91000000, 1
#define LOAD 0xf9400000, sizeof(uintptr_t)
#define BRANCH_TO_X17 0xd61f0220

uint8_t *code_write_entry(uint8_t *code, const SharedDescriptor *shared, const void *const *entry)
{
    static_assert(INNER_SITES == 1 << 10);
    Writer writer = {(void *)code, true};
    if (shared->inner_sites) {
        put_near(&writer, X17, shared->inner_sites, ADD);
        put(&writer, 0xd3422fd0); /* ubfx x16, x30, #2, #10 */
        put(&writer, 0xf8707a31); /* ldr x17, [x17, x16, lsl #3] */
        put(&writer, 0xca1e0231); /* eor x17, x17, x30 */
        put(&writer, 0xb4000131); /* cbz x17, to the end */
    }
    put_near(&writer, X16, &shared->descriptor, ADD);
    put(&writer, 0x39400211 | DESCRIPTOR_BYPASS << 10); /* ldrb w17, [x16, #bypass] */
    put(&writer, 0x350000b1);                           /* cbnz w17, to the end */
    put_near(&writer, X17, entry, LOAD);
    put(&writer, 0xb4000051); /* cbz x17, to the end */
    put(&writer, BRANCH_TO_X17);
    return (uint8_t *)writer.next;
}

/* The loader tells by x16 which function is to be bound. */
void code_write_jump_through(uint8_t *code, const uintptr_t *target, uintptr_t slot)
{
    Writer writer = {(void *)code, true};
    put_address(&writer, X16, slot);
    put_near(&writer, X17, target, LOAD);
    put(&writer, BRANCH_TO_X17);
}

static void put_moved(Writer *writer, const uint32_t *old)
{
    const Instruction instruction = instruction_decode(*old, (uintptr_t)old);
    const uint32_t distance = instruction.kind == INSTRUCTION_BRANCH ? 0x7ffff << 5 : 0x3fff << 5;
    switch (instruction.kind) {
    case INSTRUCTION_OTHER:
        put(writer, *old);
        break;
    case INSTRUCTION_ADDRESS:
    case INSTRUCTION_PAGE:
        put_address(writer, *old & 31, instruction.target);
        break;
    case INSTRUCTION_BRANCH:
    case INSTRUCTION_TEST_BIT:
        put(writer, (*old & ~distance) | 2 << 5);
        put_jump(writer, (uintptr_t)(old + 1));
        put_jump(writer, instruction.target);
        break;
    case INSTRUCTION_JUMP:
        put_jump(writer, instruction.target);
        break;
    default:
        writer->fits = false;
    }
    put_jump(writer, (uintptr_t)(old + 1));
}

static bool is_jumped_to(Range function, uintptr_t place)
{
    for (uintptr_t next = function.low; next < function.high; next += INSTRUCTION_SIZE) {
        const Instruction instruction = instruction_decode(*(const uint32_t *)next, next);
        if (instruction.target == place &&
            (instruction.kind == INSTRUCTION_JUMP || instruction.kind == INSTRUCTION_BRANCH ||
             instruction.kind == INSTRUCTION_TEST_BIT))
            return true;
    }
    return false;
}

/* A landing pad must stay first. One that signs the return address is undone on the way to the
 * stub, and done again afterwards. */
bool code_move_start(Range function, Range, uint8_t *moved, const uint8_t *stub, CodeJump *jump)
{
    const uint32_t *first = (const uint32_t *)function.low;
    const bool signs = (*first & ~0x40U) == 0xd503233f; /* paciasp or pacibsp */
    const uint32_t *start = first + (signs || (*first & ~0xc0U) == 0xd503241f /* bti */);
    if ((uintptr_t)start >= function.high || is_jumped_to(function, (uintptr_t)start))
        return false;
    Writer writer = {(void *)moved, true};
    uintptr_t target = (uintptr_t)stub;
    if (signs)
        put(&writer, *first);
    put_moved(&writer, start);
    if (signs) {
        target = (uintptr_t)writer.next;
        put(&writer, *first | 0x80); /* autiasp or autibsp */
        put_jump(&writer, (uintptr_t)stub);
    }
    *jump = (CodeJump){(uintptr_t)start, jump_from(&writer, (uintptr_t)start, target),
                       INSTRUCTION_SIZE};
    return writer.fits;
}

/* A jump by a register is taken to use the last word that was loaded from the last page named. */
CodeExit code_next_exit(uintptr_t *next, uintptr_t end)
{
    uintptr_t page = 0, slot = 0;
    for (uint32_t base = 0; *next < end;) {
        const uint32_t word = *(const uint32_t *)*next;
        const Instruction found = instruction_decode(word, *next);
        *next += INSTRUCTION_SIZE;
        if (found.kind == INSTRUCTION_PAGE) {
            page = found.target;
            base = word & 31;
        } else if (page && (word & 0xffc003e0) == (0xf9400000 | base << 5)) { /* ldr */
            slot = page + (word >> 10 & 0xfff) * sizeof slot;
        } else if ((word & 0xfeff0000) == 0xd61f0000) { /* br */
            return (CodeExit){slot, true, true};
        } else if ((word & 0xffff0000) == 0xd65f0000) { /* ret */
            return (CodeExit){.is_last = true};
        } else if (found.kind == INSTRUCTION_JUMP || found.kind == INSTRUCTION_BRANCH ||
                   found.kind == INSTRUCTION_TEST_BIT) {
            return (CodeExit){found.target, false, found.kind == INSTRUCTION_JUMP};
        }
    }
    return (CodeExit){};
}

void code_publish(Range range)
{
    uint64_t caches;
    __asm__("mrs %0, ctr_el0" : "=r"(caches));
    const uintptr_t data_line = 4U << (caches >> 16 & 15), code_line = 4U << (caches & 15);
    for (uintptr_t line = range.low & -data_line; line < range.high; line += data_line)
        __asm__ volatile("dc cvau, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
    for (uintptr_t line = range.low & -code_line; line < range.high; line += code_line)
        __asm__ volatile("ic ivau, %0" : : "r"(line) : "memory");
    __asm__ volatile("dsb ish; isb" : : : "memory");
}

static void check_property(const Elf64_Nhdr *note, void *guarded)
{
    const uint32_t *words = (const void *)note_contents(note).data;
    for (size_t i = 0; i + 2 < note->n_descsz / sizeof *words; i += 2 + (words[i + 1] + 7) / 8 * 2)
        *(bool *)guarded |= words[i] == 0xc0000000 && words[i + 2] & 1;
}

/* The numbers are HWCAP2_BTI's and PROT_BTI's, which older headers lack. */
int code_protection(const Module *module)
{
    bool guarded = false;
    if (getauxval(AT_HWCAP2) & 1 << 17)
        module_each_note(module, "GNU", NT_GNU_PROPERTY_TYPE_0, check_property, &guarded);
    return PROT_EXEC | (guarded ? 0x10 : 0);
}
