#include "lib/run/arguments.h"

#include "lib/basics/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int MOST_ROWS = 16384;

static json_t *text_to_json(const char *bytes, size_t size)
{
    g_autofree char *text = g_strndup(bytes, size), *printable = words_printable(text);
    return json_string(printable);
}

/* JSON has no number for an infinity or a NaN. */
static json_t *real_to_json(double value)
{
    return isfinite(value) ? json_real(value) : json_sprintf("%g", value);
}

static json_t *value_to_json(const WrapValue *value)
{
    const union {
        uint64_t bits;
        double wide;
        float narrow;
    } real = {value->bits};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    switch (value->type) {
    case WRAP_VALUE_INT:
        return json_integer((int32_t)value->bits);
    case WRAP_VALUE_SHORT:
        return json_integer((int16_t)value->bits);
    case WRAP_VALUE_UNSIGNED:
    case WRAP_VALUE_BYTE:
    case WRAP_VALUE_LONG:
        return json_integer((int64_t)value->bits);
    case WRAP_VALUE_POINTER:
        return json_sprintf("0x%" PRIx64, value->bits);
    case WRAP_VALUE_DOUBLE:
        return real_to_json(real.wide);
    case WRAP_VALUE_FLOAT: /* 0.1f is to read as 0.1 */
        return real_to_json(g_ascii_strtod(
            g_ascii_formatd(digits, sizeof digits, "%.7g", (double)real.narrow), nullptr));
    case WRAP_VALUE_CHAR:
    case WRAP_VALUE_STRING:
        return text_to_json(value->text, sizeof value->text);
    default:
        return json_null();
    }
}

static void row_free(void *data)
{
    ArgumentRow *row = data;
    json_decref(row->labels);
    json_decref(row->values);
    g_free(row);
}

/* Rows are known by the record's values, or for the others by its labels alone. */
static GBytes *key_of(const WrapArguments *record, bool other)
{
    WrapValue *values =
        memcpy(g_new(WrapValue, record->count), record + 1, record->count * sizeof *values);
    for (uint32_t i = 0; other && i < record->count; i++) {
        values[i].type = WRAP_VALUE_UNKNOWN;
        memset(values[i].text, 0xff, sizeof values[i].text);
    }
    return g_bytes_new_take(values, record->count * sizeof *values);
}

static ArgumentRow *find_or_add(RunFunction *function, const WrapArguments *record, bool other)
{
    g_autoptr(GBytes) key = key_of(record, other);
    ArgumentRow *row = g_hash_table_lookup(function->by_arguments, key);
    if (row || (!other && g_hash_table_size(function->by_arguments) >= MOST_ROWS))
        return row;
    row = g_new(ArgumentRow, 1);
    *row = (ArgumentRow){
        .function = function, .labels = json_array(), .values = other ? nullptr : json_array()};
    const WrapValue *values = (const void *)(record + 1);
    for (uint32_t i = 0; i < record->count; i++) {
        json_array_append_new(row->labels, text_to_json(values[i].label, sizeof values[i].label));
        if (!other)
            json_array_append_new(row->values, value_to_json(&values[i]));
    }
    g_hash_table_insert(function->by_arguments, g_steal_pointer(&key), row);
    return row;
}

ArgumentRow *arguments_row(RunFunction *function, const WrapArguments *record)
{
    if (!function->by_arguments)
        function->by_arguments = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                       (GDestroyNotify)g_bytes_unref, row_free);
    ArgumentRow *row = find_or_add(function, record, record->record.flags & WRAP_ARGUMENTS_OTHER);
    return row ? row : find_or_add(function, record, true);
}

char *arguments_describe(const ArgumentRow *row)
{
    GString *text = g_string_new(row->values ? nullptr : "(other values)");
    for (size_t i = 0; i < json_array_size(row->values); i++) {
        const json_t *value = json_array_get(row->values, i);
        g_string_append_printf(text, "%s%s=", i ? " " : "",
                               json_string_value(json_array_get(row->labels, i)));
        if (json_is_integer(value))
            g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        else if (json_is_real(value))
            g_string_append_printf(text, "%.15g", json_real_value(value));
        else
            g_string_append(text,
                            json_is_string(value) ? json_string_value(value) : "(unreadable)");
    }
    return g_string_free(text, FALSE);
}
