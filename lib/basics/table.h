/* Tables for the terminal. Cells hold text that is already printable. */
#ifndef WRAP_TABLE_H
#define WRAP_TABLE_H

#include <glib.h>

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_WARNING, STYLE_SERIES } Style;
/* STYLE_SERIES + n is the nth of a few colours, which repeat. */

typedef struct {
    bool colour, unicode;
    unsigned width; /* 0 for no limit */
} Terminal;

/* Describes standard output. */
Terminal terminal_detect();
void terminal_print(const Terminal *terminal, unsigned style, const char *text);
/* Prints `label` and then `text`, broken at spaces and indented to fit. */
void terminal_paragraph(const Terminal *terminal, unsigned style, const char *label,
                        const char *text);

typedef struct {
    const char *title;
    bool right_aligned;
    bool elastic;       /* its cells may be cut short */
    unsigned drop_rank; /* if not 0, it goes when room is short, the highest first */
} Column;

typedef struct Table Table;

/* The columns must outlive the table. One whose cells are all empty is not printed. */
Table *table_new(const Column *columns, size_t count);
/* Takes the text. Cells fill the table row by row. */
void table_add(Table *table, unsigned style, char *text);
/* Prints the table, if it has rows, and frees it. */
void table_print(Table *table, const Terminal *terminal);
/* The same after an empty line, and says how many rows a limit has left out. */
void table_print_section(Table *table, const Terminal *terminal, unsigned left_out);

#endif
