/* Figures as people and programs read them. Returned strings are the caller's. */
#ifndef WRAP_REPORT_FIGURES_H
#define WRAP_REPORT_FIGURES_H

#include "lib/basics/table.h"
#include "lib/report/view.h"

/* Three digits and a unit. */
char *format_seconds(const Terminal *terminal, double seconds);
char *format_count(uint64_t count);
char *format_bytes(uint64_t bytes);
/* Three digits, and k, M, G or T. */
char *format_number(double number);
/* `file.c:12`, or else the caller; nullptr for no site. */
char *format_site(const Site *site);
/* Sorted ranks, as `2, 5-9, and 3 more`. */
char *format_ranks(const GArray *ranks);
char *format_share(double share);
char *format_bar(const Terminal *terminal, double share);

/* Of the run's time or, in count mode, of its calls. */
double share_of(const Run *run, const Figures *figures, double seconds);
bool is_timed(const Run *run, const Figures *figures);
/* These give nullptr for a figure that was not measured. */
char *cell_seconds(const Run *run, const Terminal *terminal, const Figures *figures,
                   double seconds);
char *cell_per_call(const Run *run, const Terminal *terminal, const Figures *figures);
char *cell_error(const Run *run, const Terminal *terminal, const Figures *figures, double seconds);

/* Orders rows by `key`, the largest first; ties by calls and then by name. */
int figures_compare(SortKey key, const Figures *left, const char *left_name, const Figures *right,
                    const char *right_name);

/* The standard error of one of its times in light mode. */
double error_of(const Run *run, const Figures *figures, double seconds);

#endif
