#include "host/lib/program.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "stamp.h"

#define MACRO_ELF "macro/trisc1.elf"

/* A kernel has the mailbox's layout compiled in, so one of another release would misread it. */
static cradle_status check_stamp(const struct image *image)
{
    if (!image->release || strcmp(image->release, STAMP_RELEASE) != 0)
        return fail(CRADLE_ERROR_ARGUMENT,
                    "it was built with another release of Cradle than " STAMP_RELEASE
                    ": rebuild it");
    return CRADLE_OK;
}

static cradle_status check_image(const struct program *program, const struct image *image)
{
    static const char *const names[] = {RISC_NAMES};
    if (program->riscs >> image->risc & 1)
        return fail(CRADLE_ERROR_ARGUMENT, "a second ELF for %s", names[image->risc]);
    if (program->riscs && program->bare != image->bare)
        return fail(CRADLE_ERROR_ARGUMENT, "kernels cannot run beside ELFs that start from reset");
    return image->bare ? CRADLE_OK : check_stamp(image);
}

cradle_status program_add(struct program *program, const char *path)
{
    static _Atomic uint64_t serial;
    struct image image;
    TRY(image_read(path, program->chip, &image));
    if (check_image(program, &image) != CRADLE_OK) {
        image_free(&image);
        return fail(CRADLE_ERROR_ARGUMENT, "%s: %s", path, cradle_last_error());
    }
    program->images[image.risc] = image;
    program->chip = image.chip;
    program->riscs |= 1u << image.risc;
    program->bare = image.bare;
    program->serial = ++serial;
    if (image.risc == RISC_TRISC1) {
        program->code.slots_start = image_symbol(&image, "__sfpu_text_start");
        program->code.slots_end = image_symbol(&image, "__sfpu_text_end");
    }
    return CRADLE_OK;
}

cradle_status program_add_directory(struct program *program, const char *directory,
                                    bool uses_macros)
{
    static const char *const files[RISC_COUNT] = {"brisc.elf", "trisc0.elf", "trisc1.elf",
                                                  "trisc2.elf", "ncrisc.elf"};
    for (unsigned i = 0; i < RISC_COUNT; i++) {
        struct path path = path_join(directory, files[i]);
        if (i == RISC_TRISC1 && uses_macros &&
            access(path_join(directory, MACRO_ELF).text, F_OK) == 0)
            path = path_join(directory, MACRO_ELF);
        if (access(path.text, F_OK) == 0)
            TRY(program_add(program, path.text));
    }
    return program->riscs ? CRADLE_OK
                          : fail(CRADLE_ERROR_ARGUMENT, "%s holds no kernel ELFs", directory);
}

void program_free(struct program *program)
{
    for (unsigned risc = 0; risc < RISC_COUNT; risc++)
        image_free(&program->images[risc]);
    *program = (struct program){.chip = program->chip};
}
