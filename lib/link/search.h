/* Finding a library's file as the linker does. Returned strings are the caller's. */
#ifndef WRAP_SEARCH_H
#define WRAP_SEARCH_H

#include <glib.h>
#include <stdint.h>

typedef enum { FILE_OTHER, FILE_ARCHIVE, FILE_SHARED, FILE_SCRIPT } FileKind;

typedef struct {
    GPtrArray *folders;
    const char *sysroot; /* "" if there is none */
    uint16_t machine;
    const GPtrArray *linker; /* the command that knows the built-in folders; nullptr once asked */
} Search;

FileKind search_kind_of(const char *path);
/* `fftw3` for `/x/libfftw3.so.3`, `libfftw3.a`, `-lfftw3` and `-l:libfftw3.a`. */
char *search_short_name(const char *word);

/* A leading `=` or `$SYSROOT` stands for the sysroot. */
void search_add_folder(Search *search, const char *folder);
/* Adds the folders that GNU ld searches unasked. That takes a run of it. */
void search_add_built_in_folders(Search *search);

/* The file for `-lNAME` or `-l:FILE`, given what follows the `-l`; or nullptr. */
char *search_library(const Search *search, const char *name, bool static_only);
/* The file for a word in the script at `script`; or nullptr. */
char *search_for_script(const Search *search, const char *script, const char *word,
                        bool static_only);

#endif
