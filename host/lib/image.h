/* One firmware ELF, checked and ready to load. The file is untrusted. */
#ifndef CRADLE_LIB_IMAGE_H
#define CRADLE_LIB_IMAGE_H

#include <libelf.h>

#include "host/device/chip_record.h"

enum { IMAGE_SEGMENTS = 16 };

struct image {
    char *file;
    Elf *elf;
    const struct chip_record *chip;
    const char *release; /* of Cradle, with which it was built; NULL if it has no stamp */
    unsigned risc;
    bool bare; /* starts from reset; otherwise it is a kernel, which the resident firmware calls */
    unsigned segment_count;
    struct image_segment {
        uint32_t address, size;
        const char *bytes;
    } segments[IMAGE_SEGMENTS];
};

/* Refuses an ELF that was built for another chip. A NULL `chip` stands for the one that it was
 * built for, or the default one if it does not say. */
cradle_status image_read(const char *path, const struct chip_record *chip, struct image *image);

/* Takes over `file`, which is from malloc, even if it fails. */
cradle_status image_parse(char *file, size_t size, const struct chip_record *chip,
                          struct image *image);

/* Takes a zeroed image too. */
void image_free(struct image *image);

/* 0 if there is no such symbol. */
uint32_t image_symbol(const struct image *image, const char *name);

/* NULL if no function holds `pc`. */
const char *image_function_at(const struct image *image, uint32_t pc);

/* Calls `visit` for every word of code, until it returns false. Returns whether none did. */
bool image_visit_code(const struct image *image,
                      bool (*visit)(void *context, uint32_t address, uint32_t word), void *context);

#endif
