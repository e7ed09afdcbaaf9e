/* One row's instructions, over the graph's values instead of registers. */
#ifndef CRADLE_SFPASM_PROGRAM_H
#define CRADLE_SFPASM_PROGRAM_H

#include "firmware/hw/sfpu_timing.h"
#include "host/sfpasm/graph/graph.h"

enum { MAX_INSNS = 2048, MAX_UNITS = 1024 };

/* The guard's sum of squares stays here. */
enum { GUARD_REGISTER = 4 };

/* The register fields. The result takes the register of USE_D, if there is one. */
enum use { USE_A, USE_B, USE_C, USE_D, USES };

enum insn_kind {
    INSN_PLAIN,
    INSN_LOOKUP,     /* USE_A is in SFPU_LUT_INPUT */
    INSN_ACCUMULATE, /* into GUARD_REGISTER */
    INSN_SWAP,       /* overwrites USE_C too, unless that is a constant register */
    INSN_LOAD,       /* of the operand `node` */
    INSN_STORE,      /* of a result */
    INSN_SPILL,      /* of USE_C, for a later pass */
};

struct insn {
    enum insn_kind kind;
    uint32_t word; /* with its register fields zero */
    int use[USES];
    int result, second_result;
    bool commutes; /* USE_C and USE_D may change places */
    /* If the value `in_place_of` dies here, this word does the same to it and needs no constant. */
    uint32_t in_place;
    int in_place_of;
    int node; /* that it came from */
    int tile; /* of INSN_STORE: which result */
};

/* Instructions that stay together: one, or a run that starts and ends with all lanes on. */
struct unit {
    int first, count;
};

struct value {
    enum { VALUE_COMPUTED, VALUE_OPERAND, VALUE_CONSTANT } kind;
    int load_words;     /* what it takes to get it into a register again */
    int fixed_register; /* of a constant that the hardware has, or NONE */
    int unit, spill;    /* the units that compute it and that store it for a later pass, or NONE */
};

struct program {
    const struct graph *graph;
    struct graph folded; /* the graph, on a chip that negates operands */
    bool has_fallback;   /* so that too few registers are no error */
    struct value values[MAX_NODES];
    int insn_count;
    struct insn insns[MAX_INSNS];
    int row_units, unit_count; /* the first row_units make a row, in a valid order; spills follow */
    struct unit units[MAX_UNITS];
    bool feeds[MAX_UNITS][MAX_UNITS];
};

/* A program ends by storing the graph's result, or as a guard by summing its squares. */
struct program *program_create(const struct graph *graph, bool guard);

/* The instruction for an operation other than V_SELECT. */
struct insn insn_for_node(const struct graph *graph, int node);
struct insn insn_from_word(uint32_t word, int node);

static inline bool is_constant_node(const struct node *node)
{
    return node->op == V_CONSTANT || node->op == V_VARYING;
}

#endif
