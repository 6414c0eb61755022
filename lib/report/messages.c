#include "lib/report/messages.h"

#include "lib/report/figures.h"

/* The time of a non-blocking message is spent in these. */
static bool completes_messages(const Line *line)
{
    return g_str_has_prefix(line->name, "MPI_Wait") || g_str_has_prefix(line->name, "MPI_Test");
}

static char *format_sizes(const Traffic *traffic)
{
    g_autofree char *smallest = format_bytes(traffic->smallest),
                    *largest = format_bytes(traffic->largest);
    return !traffic_exists(traffic)                ? nullptr
           : traffic->smallest == traffic->largest ? g_strdup(largest)
                                                   : g_strdup_printf("%s to %s", smallest, largest);
}

static void add_amount(Table *table, uint64_t messages, uint64_t bytes)
{
    table_add(table, STYLE_PLAIN, messages ? format_count(messages) : nullptr);
    table_add(table, STYLE_PLAIN, messages ? format_bytes(bytes) : nullptr);
}

static void print_sites(const Run *run, const Terminal *terminal, SortKey sort, Quota quota)
{
    static const Column columns[] = {
        LINE_COLUMNS("Messages"),
        {.title = "time", .right_aligned = true},
        {.title = "sent", .right_aligned = true},
        {.title = "bytes", .right_aligned = true},
        {.title = "received", .right_aligned = true},
        {.title = "bytes", .right_aligned = true},
        {.title = "each", .right_aligned = true, .drop_rank = 1},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GArray) lines = lines_of_sites(run, sort);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = line_at(lines, i);
        const Traffic *traffic = &line->figures->traffic;
        if (!(traffic_exists(traffic) || completes_messages(line)) || !quota_admits(&quota))
            continue;
        line_add_cells(table, line);
        table_add(table, STYLE_PLAIN, format_seconds(terminal, line->figures->inclusive));
        add_amount(table, traffic->messages_sent, traffic->bytes_sent);
        add_amount(table, traffic->messages_received, traffic->bytes_received);
        table_add(table, STYLE_DIM, format_sizes(traffic));
    }
    table_print_section(table, terminal, quota.left_out);
}

static int compare_bytes(const void *left, const void *right)
{
    const Flow *one = *(const Flow *const *)left, *other = *(const Flow *const *)right;
    return (one->bytes < other->bytes) - (one->bytes > other->bytes);
}

static void print_flows(const Run *run, const Terminal *terminal, Quota quota)
{
    static const Column columns[] = {
        {.title = "From rank", .right_aligned = true},
        {.title = "to", .right_aligned = true},
        {.title = "messages", .right_aligned = true},
        {.title = "bytes", .right_aligned = true},
        {.title = "", .drop_rank = 1},
    };
    Table *table = table_new(columns, G_N_ELEMENTS(columns));
    g_autoptr(GPtrArray) flows = g_ptr_array_new();
    for (guint i = 0; i < run->flows->len; i++)
        g_ptr_array_add(flows, &g_array_index(run->flows, Flow, i));
    g_ptr_array_sort(flows, compare_bytes);
    for (guint i = 0; i < flows->len; i++) {
        const Flow *flow = flows->pdata[i], *largest = flows->pdata[0];
        if (!quota_admits(&quota))
            continue;
        table_add(table, STYLE_PLAIN, g_strdup_printf("%u", flow->from));
        table_add(table, STYLE_PLAIN, g_strdup_printf("%u", flow->to));
        add_amount(table, flow->messages, flow->bytes);
        table_add(table, STYLE_DIM,
                  format_bar(terminal, (double)flow->bytes / (double)MAX(largest->bytes, 1)));
    }
    table_print_section(table, terminal, quota.left_out);
}

void messages_print(const Run *run, const Terminal *terminal, const ViewOptions *options,
                    unsigned limit)
{
    if (!traffic_exists(&run->traffic))
        return;
    print_sites(run, terminal, options->sort, (Quota){.limit = limit});
    print_flows(run, terminal, (Quota){.limit = limit});
}

json_t *messages_flows_to_json(const Run *run)
{
    json_t *rows = json_array();
    for (guint i = 0; i < run->flows->len; i++) {
        const Flow *flow = &g_array_index(run->flows, Flow, i);
        json_array_append_new(rows, json_pack("{sIsIsIsI}", "from", (json_int_t)flow->from, "to",
                                              (json_int_t)flow->to, "messages",
                                              (json_int_t)flow->messages, "bytes",
                                              (json_int_t)flow->bytes));
    }
    return rows;
}
