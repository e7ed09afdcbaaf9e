/* The chip that is being assembled for. */
#ifndef CRADLE_SFPASM_CHIP_H
#define CRADLE_SFPASM_CHIP_H

#include "host/model/sfpu/chip.h"
#include "host/model/tensix/disasm.h"

/* The default chip, until a program chooses another. */
const struct sfpu_chip *sfpasm_chip(void);
void sfpasm_choose_chip(const struct sfpu_chip *chip);

/* Takes `--chip NAME` out of a program's arguments, and returns how many are left. */
int sfpasm_take_chip(int argc, char **argv);

/* A word that is encoded for one chip, as another has it. Only an address modifier differs. */
uint32_t sfpasm_recode(uint32_t word, const struct sfpu_chip *from, const struct sfpu_chip *to);

struct disasm_line sfpasm_disasm(uint32_t word);

#endif
