/* Any bytes as an ELF: refused, or segments that lie within both the file and L1. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/launch.h"
#include "host/lib/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static char l1[L1_SIZE];
    struct image image;
    char *file = malloc(size + 1);
    memcpy(file, bytes, size);
    if (image_parse(file, size, NULL, &image) != CRADLE_OK)
        return 0;
    assert(image.risc < RISC_COUNT);
    for (unsigned i = 0; i < image.segment_count; i++) {
        const struct image_segment *segment = &image.segments[i];
        assert((uint64_t)segment->address + segment->size <= L1_SIZE);
        memcpy(l1 + segment->address, segment->bytes, segment->size);
        const char *name = image_function_at(&image, segment->address + sizeof(uint32_t));
        assert(!name || strlen(name) < size);

        static const uint32_t stack[64];
        uint32_t pcs[4], middle = segment->address + segment->size / 2;
        char lines[256] = "";
        unsigned count = source_unwind(&image, (struct stack_sample){middle, stack, 64}, pcs, 4);
        source_list_lines(&image, pcs, count, lines, sizeof lines);
    }
    image_symbol(&image, "__sfpu_text_start");
    image_free(&image);
    return 0;
}
