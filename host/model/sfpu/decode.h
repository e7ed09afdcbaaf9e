/* From a word of the vector unit to a struct sfpu_insn. */
#ifndef CRADLE_MODEL_SFPU_DECODE_H
#define CRADLE_MODEL_SFPU_DECODE_H

#include "firmware/hw/sfpu_timing.h"
#include "host/model/sfpu/chip.h"

struct sfpu_problem {
    enum sfpu_problem_kind {
        SFPU_NO_PROBLEM,
        SFPU_LOSES_RESULT, /* after this and the next, it can run as today's silicon runs it */
        SFPU_SUSPECT,
        SFPU_UNDEFINED,
        SFPU_NOT_MODELLED,
    } kind;
    const char *text;
};

#define SFPU_LOST_RESULT "writes to a constant register"

/* For a word that sfpu_owns. */
struct sfpu_problem sfpu_decode(const struct sfpu_chip *chip, uint32_t word,
                                struct sfpu_insn *insn);

/* Works out `reads` and `writes` again, after the registers' numbers were changed. */
void sfpu_decode_operands(struct sfpu_insn *insn);

static inline bool sfpu_accesses_dst(const struct sfpu_insn *insn)
{
    return insn->opcode == OP_SFPLOAD || insn->opcode == OP_SFPSTORE ||
           insn->opcode == OP_SFPLOADMACRO;
}

static inline bool sfpu_has_three_inputs(const struct sfpu_insn *insn)
{
    return (insn->opcode >= OP_SFPMAD && insn->opcode <= OP_SFPMUL) || insn->opcode == OP_SFPMUL24;
}

static inline bool sfpu_compares(const struct sfpu_insn *insn)
{
    return insn->opcode == OP_SFPGT || insn->opcode == OP_SFPLE;
}

static inline bool sfpu_is_and_or(const struct sfpu_insn *insn)
{
    return insn->opcode == OP_SFPAND || insn->opcode == OP_SFPOR;
}

/* Whether register 7 names, lane by lane, the register of the first factor. */
static inline bool sfpu_reads_indirectly(const struct sfpu_insn *insn)
{
    return sfpu_has_three_inputs(insn) && insn->mode & SFPU_INDIRECT_VA;
}

/* Whether register 7 names, lane by lane, the register that gets the result. */
static inline bool sfpu_writes_indirectly(const struct sfpu_insn *insn)
{
    return insn->unit == SFPU_UNIT_MAD && insn->mode & SFPU_INDIRECT_VD &&
           insn->d != SFPU_REG_MACRO_RESULT;
}

/* Whether SFPLUTFP32 finds its offsets in registers of their own. */
static inline bool sfpu_table_has_offsets(const struct sfpu_insn *insn)
{
    return (insn->mode & SFPLUTFP32_THREE_FP16_ENTRIES) != SFPLUTFP32_THREE_FP16_ENTRIES;
}

static inline bool sfpu_narrows_integer(const struct sfpu_insn *insn)
{
    return insn->mode == SFPSTOCHRND_INTEGER_TO_UINT8 || insn->mode == SFPSTOCHRND_INTEGER_TO_INT8;
}

/* SFPIADD, SFPEXEXP and SFPLZ can set the lane flags by their result, and can then invert them. */
static inline bool sfpu_tests_result(const struct sfpu_insn *insn)
{
    return (insn->opcode == OP_SFPIADD && !(insn->mode & SFPIADD_KEEP_FLAGS)) ||
           (insn->opcode == OP_SFPEXEXP && insn->mode & SFPEXEXP_FLAG_NEGATIVE) ||
           (insn->opcode == OP_SFPLZ && insn->mode & SFPLZ_FLAG_NONZERO);
}

static inline bool sfpu_inverts_flags(const struct sfpu_insn *insn)
{
    return (insn->opcode == OP_SFPIADD || insn->opcode == OP_SFPEXEXP ||
            insn->opcode == OP_SFPLZ) &&
           insn->mode & SFPU_INVERT_FLAGS;
}

/* Whether the word's VD field makes it one of SFPLOADMACRO's templates, where that is enabled. */
static inline bool sfpu_names_template(const struct sfpu_insn *insn)
{
    return insn->d >= SFPU_REG_BACKDOOR && insn->opcode != OP_SFPCONFIG;
}

/* What such a word does in place of running. */
struct sfpu_insn sfpu_as_template(const struct sfpu_chip *chip, uint32_t word);

#endif
