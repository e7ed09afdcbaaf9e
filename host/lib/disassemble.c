/* The Tensix instructions in a program's code. */
#include <sys/stat.h>

#include "firmware/hw/isa.h"
#include "host/lib/program.h"

struct walk {
    const struct image *image;
    void (*visit)(void *context, const cradle_instruction *instruction);
    void *context;
};

static bool visit_word(void *context, uint32_t address, uint32_t code)
{
    static const char *const riscs[] = {RISC_NAMES};
    const struct walk *walk = context;
    if (isa_is_ttinsn(code)) {
        uint32_t word = isa_from_ttinsn(code);
        struct disasm_line line = walk->image->chip->disasm(word);
        walk->visit(walk->context, &(cradle_instruction){riscs[walk->image->risc],
                                                         image_function_at(walk->image, address),
                                                         address, word, line.text});
    }
    return true;
}

cradle_status cradle_disassemble(const char *path,
                                 void (*visit)(void *context, const cradle_instruction *),
                                 void *context)
{
    struct program program = {0};
    struct stat file;
    cradle_status status = stat(path, &file) == 0 && S_ISDIR(file.st_mode)
                               ? program_add_directory(&program, path, false)
                               : program_add(&program, path);
    for (unsigned risc = 0; risc < RISC_COUNT && status == CRADLE_OK; risc++)
        if (program.riscs >> risc & 1)
            image_visit_code(&program.images[risc], visit_word,
                             &(struct walk){&program.images[risc], visit, context});
    program_free(&program);
    return status;
}
