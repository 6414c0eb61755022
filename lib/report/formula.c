#include "lib/report/formula.h"

#include "lib/basics/diagnostics.h"
#include "lib/basics/words.h"

#include <string.h>

constexpr int LONGEST = 500;
#define VARIABLES "calls", "seconds", "time", "bytes_sent", "bytes_received"
constexpr int VARIABLE_COUNT = 5;

/* In postfix order. */
typedef struct {
    char action; /* an operator, `n` for a number, or `v` for a variable */
    double number;
    guint variable; /* one of VARIABLES, or a counter after them */
} Step;

typedef struct {
    const char *next;
    const GPtrArray *names;
    GArray *steps;
} Parser;

static char peek(Parser *parser)
{
    parser->next += strspn(parser->next, " \t");
    return *parser->next;
}

static void add_step(const Parser *parser, Step step)
{
    g_array_append_val(parser->steps, step);
}

/* Counters have hyphens in their names, so the longest name that fits is meant. */
static bool read_name(Parser *parser)
{
    size_t longest = 0;
    Step step = {.action = 'v'};
    for (guint i = 0; i < parser->names->len; i++) {
        const char *rest = words_after(parser->next, parser->names->pdata[i]);
        if (rest && !g_ascii_isalnum(*rest) && *rest != '_' &&
            (size_t)(rest - parser->next) > longest) {
            longest = (size_t)(rest - parser->next);
            step.variable = i;
        }
    }
    parser->next += longest;
    add_step(parser, step);
    return longest;
}

static bool read_chain(Parser *parser, const char *operators);

static bool read_factor(Parser *parser)
{
    const char first = peek(parser);
    if (g_ascii_isdigit(first) || (first == '.' && g_ascii_isdigit(parser->next[1]))) {
        char *end = nullptr;
        add_step(parser, (Step){'n', g_ascii_strtod(parser->next, &end), 0});
        parser->next = end;
        return true;
    }
    if (first != '(' && first != '-')
        return read_name(parser);
    parser->next++;
    if (first == '-') {
        add_step(parser, (Step){'n', 0, 0});
        const bool whole = read_factor(parser);
        add_step(parser, (Step){'-', 0, 0});
        return whole;
    }
    const bool whole = read_chain(parser, "+-") && peek(parser) == ')';
    parser->next += whole;
    return whole;
}

static bool read_chain(Parser *parser, const char *operators)
{
    for (char pending = 0;; pending = *parser->next++) {
        if (!(*operators == '+' ? read_chain(parser, "*/") : read_factor(parser)))
            return false;
        if (pending)
            add_step(parser, (Step){pending, 0, 0});
        if (!peek(parser) || !strchr(operators, *parser->next))
            return true;
    }
}

Formula *formula_parse(const char *text, const GPtrArray *counters, char **error)
{
    const char *equals = strchr(text, '=');
    g_autofree char *name = equals ? g_strstrip(g_strndup(text, (gsize)(equals - text))) : nullptr;
    if (!name || !*name || strlen(text) > LONGEST) {
        *error = g_strdup_printf(
            "write NAME=EXPRESSION in at most %d bytes, as in 'rate=page-faults/seconds'", LONGEST);
        return nullptr;
    }
    g_autoptr(GPtrArray) names = words_from((char *const *)(uintptr_t)WORDS(VARIABLES));
    words_add_all(names, counters);
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
    Parser parser = {equals + 1, names, steps};
    if (!read_chain(&parser, "+-") || peek(&parser)) {
        g_autofree char *known = words_join(names, ", ");
        *error = g_strdup_printf("%s%s%s; use + - * / ( ), numbers, and %s",
                                 *parser.next ? "cannot read '" : "it ends too soon", parser.next,
                                 *parser.next ? "'" : "", known);
        return nullptr;
    }
    Formula *formula = g_new(Formula, 1);
    *formula = (Formula){words_printable(name), g_steal_pointer(&steps)};
    return formula;
}

void formula_free(void *data)
{
    Formula *formula = data;
    g_free(formula->name);
    g_array_unref(formula->steps);
    g_free(formula);
}

static const char *find_counter(const Run *run, const char *const *names, const char *ending)
{
    for (guint i = 0; i < run->counters->len; i++)
        for (const char *const *name = names; *name; name++)
            if (g_strcmp0(words_after(run->counters->pdata[i], *name), ending) == 0)
                return run->counters->pdata[i];
    return nullptr;
}

GPtrArray *formulas_for(const Run *run, const GPtrArray *texts)
{
    g_autoptr(GPtrArray) all = words_new();
    for (const char *const *ending = WORDS("", ":u"); *ending && !all->len; ending++) {
        const char *instructions =
            find_counter(run, WORDS("instructions", "PAPI_TOT_INS"), *ending);
        const char *cycles =
            find_counter(run, WORDS("cycles", "cpu-cycles", "PAPI_TOT_CYC"), *ending);
        if (instructions && cycles)
            g_ptr_array_add(all, g_strdup_printf("IPC=%s/%s", instructions, cycles));
    }
    words_add_all(all, texts);
    GPtrArray *formulas = g_ptr_array_new_with_free_func(formula_free);
    for (guint i = 0; i < all->len; i++) {
        char *error = nullptr;
        g_ptr_array_add(formulas, formula_parse(all->pdata[i], run->counters, &error));
        if (error)
            die_of_usage("--derive=%.80s: %s", (const char *)all->pdata[i], error);
    }
    return formulas;
}

static double value_of(guint variable, const Figures *figures, bool inclusive)
{
    const double seconds = inclusive ? figures->inclusive : figures->exclusive;
    const double fixed[VARIABLE_COUNT] = {(double)figures->calls, seconds, seconds,
                                          (double)figures->traffic.bytes_sent,
                                          (double)figures->traffic.bytes_received};
    return variable < VARIABLE_COUNT
               ? fixed[variable]
               : (double)(inclusive ? figures->inclusive_counts
                                    : figures->exclusive_counts)[variable - VARIABLE_COUNT];
}

double formula_value(const Formula *formula, const Figures *figures, bool inclusive)
{
    double stack[LONGEST + 2] = {}, *top = stack + 1;
    for (guint i = 0; i < formula->steps->len; i++) {
        const Step *step = &g_array_index(formula->steps, Step, i);
        if (step->action == 'n' || step->action == 'v') {
            *++top =
                step->action == 'n' ? step->number : value_of(step->variable, figures, inclusive);
            continue;
        }
        const double right = *top--, left = *top;
        *top = step->action == '+'   ? left + right
               : step->action == '-' ? left - right
               : step->action == '*' ? left * right
                                     : left / right;
    }
    return *top;
}
