#include "host/sfpasm/chip.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "firmware/hw/isa.h"
#include "host/sfpasm/graph/recording.h"
#include "host/sfpasm/sfpasm.h"

static const struct sfpu_chip *chosen;

const struct sfpu_chip *sfpasm_chip(void)
{
    return chosen ? chosen : SFPU_CHIPS[0];
}

void sfpasm_choose_chip(const struct sfpu_chip *chip)
{
    chosen = chip;
}

int sfpasm_take_chip(int argc, char **argv)
{
    for (int i = 1; i + 1 < argc; i++) {
        if (strcmp(argv[i], "--chip") != 0)
            continue;
        if (!(chosen = sfpu_chip_named(argv[i + 1]))) {
            fprintf(stderr, "%s: there is no chip called %s\n", argv[0], argv[i + 1]);
            exit(2);
        }
        memmove(argv + i, argv + i + 2, (argc - i - 1) * sizeof *argv);
        return argc - 2;
    }
    return argc;
}

uint32_t sfpasm_recode(uint32_t word, const struct sfpu_chip *from, const struct sfpu_chip *to)
{
    const unsigned modifier = sfpu_modifier(from, word);

    if (!ISA_IS(SFPLOAD, word) && !ISA_IS(SFPSTORE, word) && !ISA_IS(SFPLOADMACRO, word))
        return word;
    return word ^ sfpu_modifier_field(from, modifier) ^ sfpu_modifier_field(to, modifier);
}

/* The disassembler that is linked here is the default chip's. */
struct disasm_line sfpasm_disasm(uint32_t word)
{
    return disasm(sfpasm_recode(word, sfpasm_chip(), SFPU_CHIPS[0]));
}

bool sfpu_has(enum sfpu_property property)
{
    if (property == SFPU_SCRATCH)
        return !recording.request.lacks_scratch;
    return property == SFPU_IEEE_SPECIALS ? sfpasm_chip()->mad == MAD_IEEE_SPECIALS
                                          : sfpasm_chip()->has_extensions;
}
