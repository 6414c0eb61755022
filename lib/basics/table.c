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

json_t *json_text(const char *text)
{
    g_autofree char *printable = text ? words_printable(text) : nullptr;
    return text ? json_string(printable) : json_null();
}

json_t *json_words(const GPtrArray *words)
{
    json_t *array = json_array();
    for (guint i = 0; i < words->len; i++)
        json_array_append_new(array, json_text(words->pdata[i]));
    return array;
}

/* A spreadsheet runs a cell that starts like a formula, even in quotes; an apostrophe stops it. */
static void print_csv_text(const char *text)
{
    const bool quoted = strpbrk(text, ",\";");
    if (quoted)
        putchar('"');
    if (*text && strchr("=+-@", *text))
        putchar('\'');
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        printf("%.*s\"\"", (int)(quote - text), text);
    fputs(text, stdout);
    if (quoted)
        putchar('"');
}

static const json_t *value_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    const char *dot = strchr(key, '.');
    if (value || !dot)
        return value;
    g_autofree char *outer = g_strndup(key, (gsize)(dot - key));
    return value_at(json_object_get(object, outer), dot + 1);
}

void print_csv_line(const char *const *cells)
{
    for (; *cells; cells++) {
        print_csv_text(*cells);
        putchar(cells[1] ? ',' : '\n');
    }
}

void print_csv(json_t *rows, const char *const *keys)
{
    print_csv_line(keys);
    for (size_t i = 0; i < json_array_size(rows); i++)
        for (const char *const *key = keys; *key; key++) {
            const json_t *value = value_at(json_array_get(rows, i), *key);
            if (json_is_string(value))
                print_csv_text(json_string_value(value));
            else if (json_is_real(value))
                printf("%.9f", json_real_value(value));
            else if (value && !json_is_null(value))
                json_dumpf(value, stdout, JSON_ENCODE_ANY);
            putchar(key[1] ? ',' : '\n');
        }
    json_decref(rows);
}

/* jansson hands over a few bytes at a time, for which fwrite is slow. */
static int print_piece(const char *piece, size_t size, void *)
{
    for (size_t i = 0; i < size; i++)
        putchar_unlocked(piece[i]);
    return 0;
}

void print_json(json_t *value)
{
    json_dump_callback(value, print_piece, nullptr, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(value);
}
