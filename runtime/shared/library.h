/* A shared library that is to be measured, and its functions. */
#ifndef WRAP_SHARED_LIBRARY_H
#define WRAP_SHARED_LIBRARY_H

#include "runtime/shared/openers.h"
#include "runtime/shared/space.h"

/* How a function's calls are caught. It is one way for good, so no call is counted twice. */
typedef enum { ROUTE_NONE, ROUTE_SLOTS, ROUTE_ENTRY } Route;

/* Only those functions have one that were asked about. */
typedef struct {
    const Elf64_Sym *symbol;
    const char *names; /* as in a WrapDescriptor; nullptr until it is judged */
    uintptr_t bypass;  /* for ROUTE_ENTRY: goes on unmeasured */
    uint8_t route;
    uint8_t flags; /* of its descriptors */
    bool included, seen_inside;
    bool reported; /* as unseen */
} Function;

/* A function's symbol, in a hash table by address. Its aliases come later in the same run of
 * places. Start-up waits mostly for the cache, so this is small. */
typedef struct {
    uint32_t value;       /* the low half of the symbol's */
    uint32_t symbol : 31; /* 0 in a free place */
    uint32_t may_have_alias : 1;
} Listing;

/* The demangler of the C++ library, if one is loaded. */
typedef char *Demangler(const char *, char *, size_t *, int *);

typedef struct {
    const Dynamic *dynamic;
    Space *space; /* for its stubs, and all that their descriptors refer to */
    const char *rules, *watch_rules;
    const char *inner_globs; /* those that are no plain names, up to "" */
    bool sees_inside, has_ifuncs;
    const char *bindings; /* the field in the settings, or nullptr */
    Demangler *demangle;  /* nullptr unless some rule needs display names */
    Listing *listings;
    size_t places;
    Function **functions;   /* by the number of their first symbol */
    uintptr_t *inner_sites; /* for its SharedDescriptors */
    Openers openers;
    Elf64_Nhdr *note;
    size_t unseen_size;
    bool referred_to;          /* by another module */
    bool called_without_slots; /* by another module, as under -fno-plt */
} Library;

/* Says whether these settings (the fields of a note) ask for the module. */
bool library_is_wanted(const Dynamic *dynamic, Span settings);
/* Returns nullptr if space has run out. */
Library *library_open(const Dynamic *dynamic, Span settings, Demangler *demangle, bool filtering);

/* The function that starts at `address`, judged by the rules; nullptr if none does. */
Function *library_function_at(Library *library, uintptr_t address);
/* Says whether its calls to that function need no look, without judging it. */
bool library_ignores_own_calls(const Library *library, uintptr_t address);
/* Has the processor fetch what the two above will need first. */
void library_expect(const Library *library, uintptr_t address);
/* Notes for the report that calls through a pointer to the function are not seen. */
void library_report_unseen(Library *library, Function *function);

#endif
