/*
 * The words that both the specification and Tenstorrent's simulator confirm. The model runs many
 * more, but the assembler's kernels keep to these.
 */
#ifndef CRADLE_MODEL_SFPU_CONFIRMED_H
#define CRADLE_MODEL_SFPU_CONFIRMED_H

#include "host/model/sfpu/sfpu.h"

/* A bit for each mode. */
unsigned sfpu_confirmed_modes(const struct sfpu_chip *chip, unsigned opcode);

/* NULL, or why the word is not confirmed in this state of the unit. `insn` is its decoding. */
const char *sfpu_unconfirmed(const struct sfpu *sfpu, const struct sfpu_insn *insn, uint32_t word);

#endif
