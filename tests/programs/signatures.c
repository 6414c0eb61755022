/* signatures SEED COUNT: writes callee.c and caller.c, with COUNT functions of random signatures.
 * Each function checks every argument, and its caller checks the result. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    const char *value; /* a macro of the prelude, which makes one from a number */
    bool variadic;     /* passes through `...` unchanged */
} Type;

static const Type types[] = {
    {"signed char", "SCALAR", false},
    {"short", "SCALAR", false},
    {"int", "SCALAR", true},
    {"long", "SCALAR", true},
    {"float", "SCALAR", false},
    {"double", "SCALAR", true},
    {"long double", "SCALAR", true},
    {"__int128", "WIDE", false},
    {"_Float128", "SCALAR", false},
    {"float _Complex", "COMPLEX", true},
    {"double _Complex", "COMPLEX", true},
    {"long double _Complex", "COMPLEX", true},
    {"Pair", "FILLED", true},
    {"Mixed", "FILLED", true},
    {"Floats", "FILLED", true},
    {"Large", "FILLED", true},
    {"Vector128", "FILLED", true},
    {"Vector256", "FILLED", false},
    {"Vector512", "FILLED", false},
};

static const char prelude[] =
    "#include <stdarg.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
    "#ifdef __x86_64__\n#define OTHER_ABI ms_abi\n#else\n#define OTHER_ABI "
    "aarch64_vector_pcs\n#endif\n"
    "typedef struct { long a, b; } Pair;\n"
    "typedef struct { double a; long b; } Mixed;\n"
    "typedef struct { float a[3]; } Floats;\n"
    "typedef struct { char a[1500]; } Large;\n"
    "typedef int Vector128 __attribute__((vector_size(16)));\n"
    "typedef int Vector256 __attribute__((vector_size(32)));\n"
    "typedef int Vector512 __attribute__((vector_size(64)));\n"
    "static void fill(void *to, size_t size, int n)\n"
    "{ for (size_t i = 0; i < size; i++) ((char *)to)[i] = 1 + (n + 7 * i) % 61; }\n"
    "#define SCALAR(T, n) ((T)(n + 0.25L))\n"
    "#define WIDE(T, n) ((T)n << 80 | n)\n"
    "#define COMPLEX(T, n) ((T)(n + 0.5iL * n))\n"
    "#define FILLED(T, n) ({ T made; fill(&made, sizeof made, n); made; })\n"
    "#define IS_SCALAR(x, y) (x == y)\n#define IS_WIDE IS_SCALAR\n#define IS_COMPLEX IS_SCALAR\n"
    "#define IS_FILLED(x, y) !memcmp(&x, &y, sizeof x)\n"
    "#define CHECK(T, VALUE, n, got) { T x = got, y = VALUE(T, n); \\\n"
    "    if (!IS_##VALUE(x, y)) { printf(\"%s:%d\\n\", __FILE__, __LINE__); exit(1); } }\n";

enum { MOST_PARAMETERS = 24, TYPES = sizeof types / sizeof *types };

typedef struct {
    int number, count, named;
    bool other_abi;
    const Type *result, *parameters[MOST_PARAMETERS];
} Signature;

static unsigned long state;

static int below(int limit)
{
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int)(state >> 33) % limit;
}

static Signature draw(int number)
{
    Signature signature = {.number = number, .count = below(MOST_PARAMETERS + 1)};
    const int kind = below(4);
    signature.other_abi = kind == 0;
    signature.named = kind == 1 && signature.count ? 1 + below(signature.count) : signature.count;
    signature.result = &types[below(TYPES)];
    for (int i = 0; i < signature.count; i++)
        do
            signature.parameters[i] = &types[below(TYPES)];
        while (signature.named < signature.count && !signature.parameters[i]->variadic);
    return signature;
}

static int value_of(const Signature *signature, int place)
{
    return 1 + (31 * signature->number + place) % 120;
}

static void declare(FILE *file, const Signature *signature)
{
    fprintf(file, "%s%s f%d(%s", signature->other_abi ? "__attribute__((OTHER_ABI)) " : "",
            signature->result->name, signature->number, signature->count ? "" : "void");
    for (int i = 0; i < signature->named && i < signature->count; i++)
        fprintf(file, "%s%s p%d", i ? ", " : "", signature->parameters[i]->name, i);
    fputs(signature->named < signature->count ? ", ...)" : ")", file);
}

static void write_callee(FILE *file, const Signature *signature)
{
    declare(file, signature);
    fputs("\n{\n", file);
    for (int i = 0; i < signature->count; i++) {
        const Type *type = signature->parameters[i];
        if (i == signature->named)
            fprintf(file, "va_list rest; va_start(rest, p%d);\n", i - 1);
        fprintf(file, "CHECK(%s, %s, %d, ", type->name, type->value, value_of(signature, i));
        if (i < signature->named)
            fprintf(file, "p%d)\n", i);
        else
            fprintf(file, "va_arg(rest, %s))\n", type->name);
    }
    fprintf(file, "return %s(%s, %d);\n}\n", signature->result->value, signature->result->name,
            value_of(signature, MOST_PARAMETERS));
}

static void write_call(FILE *file, const Signature *signature)
{
    declare(file, signature);
    fprintf(file, ";\nvoid call%d(void) {\n", signature->number);
    fprintf(file, "CHECK(%s, %s, %d, f%d(", signature->result->name, signature->result->value,
            value_of(signature, MOST_PARAMETERS), signature->number);
    for (int i = 0; i < signature->count; i++)
        fprintf(file, "%s%s(%s, %d)", i ? ", " : "", signature->parameters[i]->value,
                signature->parameters[i]->name, value_of(signature, i));
    fputs("))\n}\n", file);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    state = strtoul(arguments[1], NULL, 10);
    FILE *callee = fopen("callee.c", "w"), *caller = fopen("caller.c", "w");
    if (!callee || !caller)
        exit(EXIT_FAILURE);
    fputs(prelude, callee);
    fputs(prelude, caller);
    const long functions = strtol(arguments[2], NULL, 10);
    for (int i = 0; i < functions; i++) {
        const Signature signature = draw(i);
        write_callee(callee, &signature);
        write_call(caller, &signature);
    }
    /* The first round takes the slow path at each site, and the second the fast one. */
    fputs("int main(void)\n{\nfor (volatile int round = 0; round < 2; round++) {\n", caller);
    for (int i = 0; i < functions; i++)
        fprintf(caller, "call%d();\n", i);
    fputs("}\nputs(\"all as sent\");\n}\n", caller);
    return fclose(callee) | fclose(caller);
}
