/* Reads instructions as lines of hex bytes. Prints those whose length the runtime's decoder gets
 * wrong, and then the percentage that it knows. */
#include "runtime/arch/x86_64/shared/decode.h"

#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    unsigned long known = 0, all = 0;
    for (char line[256]; fgets(line, sizeof line, stdin); all++) {
        uint8_t code[128] = {0};
        unsigned size = 0;
        for (char *next = line, *end = NULL; size < 32; next = end) {
            code[size] = (uint8_t)strtoul(next, &end, 16);
            if (end == next)
                break;
            size++;
        }
        const Instruction instruction = decode(code);
        known += instruction.size != 0;
        if (instruction.size && instruction.size != size)
            printf("%u: %s", instruction.size, line);
    }
    printf("%lu\n", all ? 100 * known / all : 0);
    return 0;
}
