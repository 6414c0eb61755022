/* clone_ranks PROFILE FOLDER RANKS: writes the profile again for each rank, with other times. */
#include "runtime/layout.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t bytes[1 << 20];

static void vary(const WrapHeader *header)
{
    static uint64_t random;
    for (uint32_t offset = header->first_record; offset < header->used;) {
        WrapNode *node = (void *)((char *)bytes + offset);
        random = random * 6364136223846793005U + 1442695040888963407U;
        if (node->record.type == WRAP_RECORD_NODE)
            node->self = random >> 44;
        offset += node->record.size;
    }
}

int main(int count, char **arguments)
{
    FILE *input = count == 4 ? fopen(arguments[1], "r") : nullptr;
    const size_t size = input ? fread(bytes, 1, sizeof bytes, input) : 0;
    if (!input || fclose(input) != 0 || !size)
        return 2;
    WrapHeader *header = (void *)bytes;
    header->ranks = (uint32_t)strtoul(arguments[3], nullptr, 10);
    for (header->rank = 0; header->rank < header->ranks; header->rank++, header->pid++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%u%s", arguments[2], header->rank, WRAP_FILE_SUFFIX);
        vary(header);
        FILE *output = fopen(path, "w");
        if (!output || !fwrite(bytes, header->used, 1, output) || fclose(output) != 0)
            return 1;
    }
    return 0;
}
