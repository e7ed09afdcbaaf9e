/* The ELFs that run together on a core. */
#ifndef CRADLE_LIB_PROGRAM_H
#define CRADLE_LIB_PROGRAM_H

#include "host/device/device.h"
#include "host/lib/image.h"

struct program {
    const struct chip_record *chip;  /* if NULL, the first ELF sets it */
    struct image images[RISC_COUNT]; /* zeroed where a RISC has none */
    uint32_t riscs;                  /* a bit for each that has one */
    bool bare;
    uint64_t serial; /* differs between any two programs of a process */
    struct device_code code;
};

struct cradle_program {
    struct program elfs;
    cradle_device *device;
    cradle_program *next; /* of that device */
    bool kept;            /* built in, and so freed only with the device */
    bool uses_macros;
    char path[];
};

/* Adds an ELF to a program, which starts zeroed but for its chip. */
cradle_status program_add(struct program *program, const char *path);

/* Adds whichever of brisc.elf, ncrisc.elf and trisc0.elf to trisc2.elf are in `directory`. */
cradle_status program_add_directory(struct program *program, const char *directory,
                                    bool uses_macros);

void program_free(struct program *program);

#endif
