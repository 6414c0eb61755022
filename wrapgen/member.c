/* objcopy has turned every `f` into `f.real`. Here `f` comes back:
 *
 * - Where it was defined, as the trampoline, with its old binding and visibility; where it was
 *   undefined, as undefined. So a link pulls the same members, and overrides win as before.
 * - Each reference that makes an address goes to `f`: one function, one address.
 * - A call that is not to be measured goes to `f.real`. In the member that defines it, that is the
 *   code. Elsewhere it is a template that goes to whatever `f` is, around any trampoline; with
 *   direct calls it is weak, and the code's own hidden `f.real` replaces it. */
#include "wrapgen/member.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/symbols.h"
#include "runtime/layout.h"
#include "wrapgen/templates.h"

/* What became of one symbol of the renamed member. */
typedef struct {
    const char *original; /* nullptr if the symbol is of no concern */
    const Function *function;
    uint32_t public; /* `f` */
    uint32_t inside; /* where unmeasured calls go; 0 until one is met */
    bool defined;
} Fate;

typedef struct {
    const MemberContext *context;
    GHashTable *originals;
    Object *object;
    Stamper stamper;
    Fate *fates;         /* by symbol */
    GHashTable *entries; /* for each Function, the Symbol of its trampoline */
    uint32_t names, names_anchor, settings;
} Editor;

static void set_binding(Symbol *symbol, unsigned binding)
{
    symbol->entry.st_info = (unsigned char)ELF64_ST_INFO(binding, symbol_type(symbol));
    symbol->entry.st_other = binding == STB_LOCAL ? STV_DEFAULT : STV_HIDDEN;
}

static uint32_t add_descriptor(Editor *editor, const Function *function, uint32_t body)
{
    Object *object = editor->object;
    if (!editor->names) {
        editor->names = object_add_section(object, ".rodata.wrapcc", SHT_PROGBITS, SHF_ALLOC, 1);
        editor->names_anchor = template_anchor(object, editor->names);
        editor->settings = template_import(object, editor->context->settings_symbol);
    }
    const size_t names =
        object_append(object, editor->names, function->names->str, function->names->len + 1);
    const WrapDescriptor descriptor = {.flags = function->flags};
    const uint32_t section = object_add_section(object, ".data.wrapcc", SHT_PROGBITS,
                                                SHF_ALLOC | SHF_WRITE, alignof(WrapDescriptor));
    object_append(object, section, &descriptor, sizeof descriptor);
    const uint32_t type = object->target->relative_32;
    object_add_relocation(object, section, offsetof(WrapDescriptor, body), type, body, 0);
    object_add_relocation(object, section, offsetof(WrapDescriptor, names), type,
                          editor->names_anchor, (int64_t)names);
    object_add_relocation(object, section, offsetof(WrapDescriptor, library), type,
                          editor->settings, 0);
    return template_anchor(object, section);
}

static const Symbol *entry_for(Editor *editor, const Function *function, uint32_t body)
{
    Symbol *entry = g_hash_table_lookup(editor->entries, function);
    if (entry)
        return entry;
    if (function->indirect) {
        const Symbol jump =
            template_stamp(&editor->stamper, TEMPLATE_INDIRECT, (Blanks){.body = body});
        body = template_anchor(editor->object, jump.section);
    }
    const Blanks blanks = {.body = body, .descriptor = add_descriptor(editor, function, body)};
    entry = g_new(Symbol, 1);
    *entry = template_stamp(&editor->stamper, TEMPLATE_ENTRY, blanks);
    g_hash_table_insert(editor->entries, (void *)(uintptr_t)function, entry);
    return entry;
}

static void define(Editor *editor, uint32_t index, Fate *fate)
{
    const Symbol old = *object_symbol(editor->object, index);
    Symbol public = *entry_for(editor, fate->function, index);
    public.name = fate->original;
    public.entry.st_info = (unsigned char)ELF64_ST_INFO(symbol_binding(&old), STT_FUNC);
    public.entry.st_other = old.entry.st_other;
    fate->public = object_add_symbol(editor->object, public);

    const bool final = editor->context->direct_calls && symbol_binding(&old) == STB_GLOBAL;
    set_binding(object_symbol(editor->object, index), final ? STB_GLOBAL : STB_LOCAL);
    fate->inside = final ? index : 0;
}

static Fate settle(Editor *editor, const ScannedMember *member, uint32_t index)
{
    const Symbol *symbol = object_symbol(editor->object, index);
    Fate fate = {.original = g_hash_table_lookup(editor->originals, symbol->name)};
    if (!fate.original)
        return fate;
    fate.defined = symbol->entry.st_shndx != SHN_UNDEF;
    if (symbol_binding(symbol) != STB_LOCAL)
        fate.function = fate.defined ? g_hash_table_lookup(member->defined, fate.original)
                                     : scan_find_wrapped(editor->context->scan, fate.original);
    if (fate.defined && fate.function && fate.function->verdict != VERDICT_SKIPPED) {
        define(editor, index, &fate);
        return fate;
    }
    object_rename_symbol(editor->object, index, fate.original);
    fate.public = index;
    return fate.defined ? (Fate){} : fate;
}

static uint32_t inside_of(Editor *editor, Fate *fate)
{
    if (fate->inside)
        return fate->inside;
    Symbol inside =
        template_stamp(&editor->stamper, TEMPLATE_INSIDE, (Blanks){.function = fate->public});
    const bool replaceable = editor->context->direct_calls && !fate->defined;
    g_autofree char *name =
        rename_with(fate->original, replaceable ? SYMBOL_REAL_SUFFIX : ".inside");
    inside.name = name;
    set_binding(&inside, replaceable ? STB_WEAK : STB_LOCAL);
    return fate->inside = object_add_symbol(editor->object, inside);
}

/* Calls within a member are never measured, in any scope. */
static bool hides_calls(const Fate *fate)
{
    return fate->original && (fate->defined || !fate->function->seen_inside);
}

static Blanks blanks_for_call(uint32_t symbol, void *context)
{
    Editor *editor = context;
    Fate *fate = &editor->fates[symbol];
    return hides_calls(fate) ? (Blanks){.body = inside_of(editor, fate), .function = fate->public}
                             : (Blanks){};
}

static void redirect(Editor *editor, uint32_t section)
{
    Object *object = editor->object;
    size_t count = 0, with_added = 0;
    object_relocations(object, section, &count);
    if (object->target->route_calls)
        object->target->route_calls(&editor->stamper, section, blanks_for_call, editor);
    Elf64_Rela *relocation = object_relocations(object, section, &with_added);
    const Span code = object_code(object, section);
    for (; count--; relocation++) {
        Fate *fate = &editor->fates[ELF64_R_SYM(relocation->r_info)];
        if (!fate->original)
            continue;
        const bool unmeasured =
            object->target->classify(relocation, code).use == USE_CALL && hides_calls(fate);
        const uint32_t target = unmeasured ? inside_of(editor, fate) : fate->public;
        relocation->r_info = ELF64_R_INFO(target, ELF64_R_TYPE(relocation->r_info));
    }
}

void member_rewrite(const Renamed *renamed, void *data)
{
    const MemberContext *context = data;
    const guint member = renamed->member;
    const Archive *archive = context->scan->archive;
    const char *why = nullptr;
    g_autoptr(Object) object = object_load(renamed->bytes, &why);
    if (!object)
        die("%s(%s): after objcopy, %s", archive->path, archive_member(archive, member)->name, why);
    g_autoptr(GHashTable) entries = g_hash_table_new_full(nullptr, nullptr, nullptr, g_free);
    Editor editor = {
        .context = context, .originals = renamed->originals, .object = object, .entries = entries};
    editor.stamper =
        (Stamper){.templates = context->templates, .object = object, .mark = context->mark};

    const guint section_count = object->sections->len, symbol_count = object->symbols->len;
    g_autofree Fate *fates = g_new0(Fate, symbol_count);
    editor.fates = fates;
    for (guint i = 1; i < symbol_count; i++)
        fates[i] = settle(&editor, &context->scan->members[member], i);
    for (guint i = 1; i < section_count; i++)
        if (!section_describes_code(object_section(object, i)))
            redirect(&editor, i);
    g_bytes_unref(archive_member(archive, member)->bytes);
    archive_member(archive, member)->bytes = object_save(object);
}
