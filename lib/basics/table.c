#include "lib/basics/table.h"

#include "lib/basics/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

constexpr int GAP = 2;
constexpr int LEAST_ELASTIC = 12;
constexpr int COMFORTABLE_ELASTIC = 32;

typedef struct {
    char *text;
    unsigned style;
} Cell;

struct Table {
    const Column *columns;
    size_t count;
    GArray *cells;
};

Terminal terminal_detect()
{
    const bool is_terminal = isatty(STDOUT_FILENO);
    const char *no_colour = getenv("NO_COLOR"), *columns = getenv("COLUMNS");
    Terminal terminal = {
        .colour = is_terminal && !(no_colour && *no_colour) && g_strcmp0(getenv("TERM"), "dumb"),
        .unicode = g_get_charset(nullptr),
    };
    struct winsize size;
    guint64 width = 0;
    if (columns && g_ascii_string_to_unsigned(columns, 10, 1, G_MAXUINT16, &width, nullptr))
        terminal.width = (unsigned)width;
    else if (is_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        terminal.width = size.ws_col;
    return terminal;
}

void terminal_print(const Terminal *terminal, unsigned style, const char *text)
{
    static const char *const fixed[] = {"", "1", "2", "33"};
    static const char *const series[] = {"36", "35", "32", "34", "33", "31"};
    if (!terminal->colour || style == STYLE_PLAIN || !*text) {
        fputs(text, stdout);
        return;
    }
    printf("\033[%sm%s\033[0m",
           style < STYLE_SERIES ? fixed[style]
                                : series[(style - STYLE_SERIES) % G_N_ELEMENTS(series)],
           text);
}

static unsigned letter_width(const char *place)
{
    const gunichar letter = g_utf8_get_char(place);
    return g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
}

static unsigned width_of(const char *text)
{
    unsigned width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += letter_width(text);
    return width;
}

/* Where the part of `text` that fits in `width` ends. */
static const char *end_of_fit(const char *text, unsigned width)
{
    for (unsigned used = 0; *text && (used += letter_width(text)) <= width;)
        text = g_utf8_next_char(text);
    return text;
}

void terminal_paragraph(const Terminal *terminal, unsigned style, const char *label,
                        const char *text)
{
    const unsigned indent = width_of(label);
    const unsigned room = terminal->width ? MAX(terminal->width, indent + 8) - indent : G_MAXUINT;
    terminal_print(terminal, style, label);
    while (true) {
        const char *end = end_of_fit(text, room);
        const char *space = *end ? memrchr(text, ' ', (size_t)(end - text) + 1) : nullptr;
        end = space && space > text ? space : end;
        printf("%.*s\n", (int)(end - text), text);
        text = end + strspn(end, " ");
        if (!*text)
            return;
        printf("%*s", (int)indent, "");
    }
}

Table *table_new(const Column *columns, size_t count)
{
    Table *table = g_new(Table, 1);
    *table = (Table){columns, count, g_array_new(FALSE, FALSE, sizeof(Cell))};
    for (size_t i = 0; i < count; i++)
        table_add(table, STYLE_BOLD, g_strdup(columns[i].title));
    return table;
}

void table_add(Table *table, unsigned style, char *text)
{
    const Cell cell = {text ? text : g_strdup(""), style};
    g_array_append_val(table->cells, cell);
}

/* The table's width, were no elastic column wider than `cap`. */
static unsigned total_width(const Table *table, const unsigned *widths, unsigned cap)
{
    unsigned total = 0;
    for (size_t i = 0; i < table->count; i++)
        if (widths[i])
            total += (table->columns[i].elastic ? MIN(widths[i], cap) : widths[i]) + GAP;
    return total - GAP;
}

static bool drop_a_column(const Table *table, unsigned *widths)
{
    size_t chosen = 0;
    unsigned highest = 0;
    for (size_t i = 0; i < table->count; i++)
        if (widths[i] && table->columns[i].drop_rank > highest) {
            highest = table->columns[i].drop_rank;
            chosen = i;
        }
    if (highest)
        widths[chosen] = 0;
    return highest;
}

static void fit(const Table *table, unsigned *widths, unsigned room)
{
    while (total_width(table, widths, COMFORTABLE_ELASTIC) > room && drop_a_column(table, widths))
        continue;
    unsigned cap = room;
    while (cap > LEAST_ELASTIC && total_width(table, widths, cap) > room)
        cap--;
    for (size_t i = 0; i < table->count; i++)
        if (table->columns[i].elastic)
            widths[i] = MIN(widths[i], cap);
}

static char *cut(const Terminal *terminal, const char *text, unsigned width)
{
    if (width_of(text) <= width)
        return g_strdup(text);
    return g_strdup_printf("%.*s%s", (int)(end_of_fit(text, width - 1) - text), text,
                           terminal->unicode ? "…" : "~");
}

static void print_row(const Table *table, const Cell *cells, const unsigned *widths,
                      const Terminal *terminal)
{
    unsigned owed = 0; /* spaces, printed only if something follows them */
    for (size_t i = 0; i < table->count; i++) {
        if (!widths[i])
            continue;
        g_autofree char *text = cut(terminal, cells[i].text, widths[i]);
        const unsigned slack = widths[i] - width_of(text);
        const unsigned before = table->columns[i].right_aligned ? slack : 0;
        owed += before;
        if (*text) {
            printf("%*s", (int)owed, "");
            terminal_print(terminal, cells[i].style, text);
            owed = 0;
        }
        owed += slack - before + GAP;
    }
    putchar('\n');
}

void table_print_section(Table *table, const Terminal *terminal, unsigned left_out)
{
    if (table->cells->len > table->count)
        putchar('\n');
    table_print(table, terminal);
    if (left_out)
        printf("and %u more; --limit=0 shows all\n", left_out);
}

void table_print(Table *table, const Terminal *terminal)
{
    const Cell *cells = &g_array_index(table->cells, Cell, 0);
    g_autofree unsigned *widths = g_new0(unsigned, table->count);
    for (size_t column = 0; column < table->count; column++) {
        for (size_t i = table->count + column; i < table->cells->len; i += table->count)
            widths[column] = MAX(widths[column], width_of(cells[i].text));
        if (widths[column])
            widths[column] = MAX(widths[column], width_of(cells[column].text));
    }
    const bool has_rows = table->cells->len > table->count;
    if (terminal->width && has_rows)
        fit(table, widths, terminal->width);
    for (size_t i = 0; has_rows && i < table->cells->len; i += table->count)
        print_row(table, cells + i, widths, terminal);
    for (size_t i = 0; i < table->cells->len; i++)
        g_free(cells[i].text);
    g_array_unref(table->cells);
    g_free(table);
}
