/* What wrapgen must know of a processor. Each has a file under arch/. */
#ifndef WRAP_TARGET_H
#define WRAP_TARGET_H

#include "runtime/common/text.h"

#include <elf.h>

typedef enum {
    USE_CALL,     /* a direct call or jump */
    USE_ADDRESS,  /* an address is made */
    USE_CONTENTS, /* the symbol's bytes or its size are read */
} Use;

typedef struct {
    Use use;
    bool exact;           /* `displacement` is known */
    bool is_jump;         /* a USE_CALL that does not come back */
    int64_t displacement; /* of the place referred to, from the symbol */
} Reference;

static inline Reference reference_at(Use use, int64_t displacement)
{
    return (Reference){use, true, false, displacement};
}

static inline Reference reference_of_call(bool is_jump, int64_t displacement)
{
    return (Reference){USE_CALL, true, is_jump, displacement};
}

/* An instruction that leads to a place by its distance. Both count from the start of the code. */
typedef struct {
    size_t field; /* where a relocation for it would be */
    uint64_t address;
    bool through; /* it goes to the address that is kept at `address` */
    bool is_call;
} Lead;

/* Finds the next such instruction from `*place` on, and moves `*place` past it. Where instructions
 * differ in length, it may take other bytes for one. */
typedef bool LeadFinder(Span code, size_t *place, Lead *lead);

/* The symbols of an object that a template's BODY, FUNCTION and DESCRIPTOR stand for. */
typedef struct {
    uint32_t body, function, descriptor;
    uint32_t section; /* the code that the copy is added to, or 0 for a section of its own */
} Blanks;

typedef struct Stamper Stamper;
/* Gives a function's public symbol and, as the body, where its unmeasured calls go; or zeros. */
typedef Blanks BlanksFinder(uint32_t symbol, void *context);
/* Sends a section's calls there, where no relocation shows them to be calls. */
typedef void CallRouter(Stamper *stamper, uint32_t section, BlanksFinder *find, void *context);

typedef struct {
    const char *name;              /* its folder under lib/wrapcc, and the start of its triple */
    const char *const *emulations; /* the linker's -m, up to a nullptr */
    const char *protection;        /* the compiler's option that marks code as fit for CET or BTI */
    uint16_t machine;
    uint32_t relative_32;       /* the relocation for a 32-bit distance */
    uint32_t slot_relocation;   /* that for a slot of the PLT */
    bool result_takes_argument; /* the address for a large result is the first argument */

    /* Says what a relocation does. `code` is its section, or empty if that is no code. */
    Reference (*classify)(const Elf64_Rela *relocation, Span code);
    LeadFinder *next_address; /* computes an address, and may have no relocation */
    LeadFinder *next_branch;  /* calls or jumps, on a condition or not */
    /* The slot that the PLT entry at the start of `code` jumps through, or 0. */
    uint64_t (*slot_of_entry)(Span code, uint64_t start);
    CallRouter *route_calls; /* nullptr if there are no such calls */
} Target;

extern const Target target_x86_64, target_aarch64;
#define TARGETS_IN_WORDS "64-bit x86-64 and AArch64 code"

/* The processor that the commands run on. */
const Target *target_of_host();
/* These return nullptr for any other processor or ABI. */
const Target *target_of_header(const Elf64_Ehdr *header);
const Target *target_of_emulation(const char *emulation);

/* A file of the target's runtime. Dies if that is not installed. The caller frees it. */
char *target_installed(const Target *target, const char *name);

#endif
