#include "wrapgen/target.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/files.h"
#include "lib/basics/words.h"

static const Target *const targets[] = {&target_x86_64, &target_aarch64};

const Target *target_of_host()
{
    return &G_PASTE(target_, HOST_TARGET);
}

const Target *target_of_header(const Elf64_Ehdr *header)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB &&
            header->e_machine == targets[i]->machine)
            return targets[i];
    return nullptr;
}

const Target *target_of_emulation(const char *emulation)
{
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        if (words_index(targets[i]->emulations, emulation) >= 0)
            return targets[i];
    return nullptr;
}

char *target_installed(const Target *target, const char *name)
{
    g_autofree char *relative = g_build_filename("lib", "wrapcc", target->name, nullptr);
    g_autofree char *folder = file_installed(relative);
    if (!g_file_test(folder, G_FILE_TEST_IS_DIR))
        die("%s: this wrapcc has no runtime for %s; build it again with a cross compiler, as "
            "INSTALL says",
            folder, target->name);
    return g_build_filename(folder, name, nullptr);
}
