/*
 * What differs between the chips' vector units. The checker and the assembler serve every chip from
 * one program, so here the chip is a run-time record.
 */
#ifndef CRADLE_MODEL_SFPU_CHIP_H
#define CRADLE_MODEL_SFPU_CHIP_H

#include <stdbool.h>
#include <stdint.h>

#include "host/model/sfpu/mad.h"

enum { SFPU_MODIFIERS = 8 };

struct sfpu_chip {
    const char *name;
    enum mad_kind mad;
    /* SFPARECIP, SFPGT, SFPLE and SFPMUL24; negated operands and the other newer modes. */
    bool has_extensions;
    /* An instruction waits for a late result, in the cases that the hardware notices. */
    bool has_interlock;
    /* SFPSHFT2 shifts stale values into the lanes, and SFPPOPC can spoil a full stack. */
    bool has_lane_bugs;
    /* Loads and stores can convert between two's complement and sign and magnitude. */
    bool converts_integers;

    /* A word's address modifier is `modifier_bits` wide, from bit `modifier_shift`. */
    unsigned modifier_shift, modifier_bits;
    /* The words that SETC16 sets. Where a word cannot name the upper four modifiers, one of these
     * chooses them. */
    unsigned dst_offset_word, upper_modifiers_word;
    struct {
        unsigned sources, dst, bias;
    } modifier_words[SFPU_MODIFIERS];
    /* STALLWAITs: the vector unit after the FPU, and configuration after the vector unit. */
    uint32_t wait_for_fpu, wait_for_sfpu;
};

/* Every chip, the default first, and then NULL. */
extern const struct sfpu_chip *const SFPU_CHIPS[];

/* NULL if there is none. */
const struct sfpu_chip *sfpu_chip_named(const char *name);

static inline bool sfpu_has_upper_modifiers(const struct sfpu_chip *chip)
{
    return 1u << chip->modifier_bits < SFPU_MODIFIERS;
}

/* Of SFPLOAD, SFPSTORE or SFPLOADMACRO. */
static inline unsigned sfpu_modifier(const struct sfpu_chip *chip, uint32_t word)
{
    return (word >> chip->modifier_shift) % (1u << chip->modifier_bits);
}

static inline uint32_t sfpu_modifier_field(const struct sfpu_chip *chip, unsigned modifier)
{
    return modifier % (1u << chip->modifier_bits) << chip->modifier_shift;
}

#endif
