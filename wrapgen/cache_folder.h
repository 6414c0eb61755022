/* The cache's folder: its entries and its size. It touches no file that is not named like one. */
#ifndef WRAP_CACHE_FOLDER_H
#define WRAP_CACHE_FOLDER_H

#include <glib.h>

/* Makes the entry's folder if need be, marks it as just used, and returns its path. */
char *cache_open_entry(const char *digest);
/* Removes the entries unused for longest while the cache is over its limit, but none that a link
 * may be using. */
void cache_trim();
void cache_clear();
void cache_print();

#endif
