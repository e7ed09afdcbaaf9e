/*
 * What one order of a pass's instructions costs. The order decides everything else: which operands
 * must be copied, which constants keep a register, what is loaded again, and where a NOP is due.
 */
#ifndef CRADLE_SFPASM_PLACE_H
#define CRADLE_SFPASM_PLACE_H

#include "host/sfpasm/schedule/program.h"

enum {
    TILE_VECTORS = 32, /* the "rows" of a kernel: vectors of 32 lanes */
    MAX_ROWS = 4,      /* interleaved in one iteration */
    MAX_STEPS = 512,
    MAX_NEEDS = USES * MAX_STEPS,
    MAX_FAVOUR = 48,
    PROGRAMMABLE_REGISTERS = SFPU_REG_LANE_TIMES_2 - SFPU_REG_PROGRAMMABLE,
    INSTANCES = MAX_NODES * MAX_ROWS,
    FAULT_WORDS = 256, /* the cost of each register that is lacking at each step */
};

struct item {
    uint16_t unit, row;
};

/* One loop over the tile. What it uses but does not compute, it loads. */
struct pass {
    int rows, strips, count;
    bool is_whole; /* the only pass, whose programmable constants are left to the init */
    struct item items[MAX_STEPS];
    uint8_t favour[MAX_NODES]; /* raises a constant's claim to a programmable register */
    const struct loop *loop;   /* if the pass is this instead: see macro/loop.h */
};

/* An instance is a value in one of the rows. A constant has only that of row 0. */
static inline int instance_value(int instance)
{
    return instance / MAX_ROWS;
}

static inline int instance_row(int instance)
{
    return instance % MAX_ROWS;
}

/* A unit's need for a constant or for a value from Dst, over the steps `from` to `to`. */
struct need {
    int16_t instance, from, to;
    int16_t previous, next; /* needs for the same instance, or NONE */
    enum { INTACT, SWAPPED, OVERWRITTEN } fate;
    bool pinned; /* it is in a fixed or programmable register */
    bool kept;   /* until the next need, which for the last is the first of the next iteration */
    bool loaded; /* before step `from` */
    int8_t reg;
};

/* An instruction of one row. Before it come the loads that are due, a NOP, and its copies. */
struct step {
    const struct insn *insn;
    uint32_t word;
    int16_t use[USES], need[USES], result, second_result;
    int16_t unit_start;
    uint8_t row;
    bool last[USES], copied[USES], result_is_used, after_nop;
    int8_t reg[USES], copied_from[USES];
};

struct placement {
    int words;  /* for a tile, with FAULT_WORDS for each fault */
    int waste;  /* loads that could be saved, copies and NOPs, in one iteration */
    int faults; /* 0 if the pass can be built */
    int strain; /* grows steeply with the registers that the rows themselves hold */
    int peak;

    int step_count, need_count, programmed_count;
    struct step steps[MAX_STEPS];
    struct need needs[MAX_NEEDS];
    int programmed[PROGRAMMABLE_REGISTERS]; /* constants */
    int table;                              /* a node whose table is in the registers, or NONE */
    unsigned reserved;                      /* working registers of the table and the guard */
};

void place(struct placement *placement, const struct program *program, const struct pass *pass);

/*
 * Fills in the `reg` of every need that is not pinned, and of every operand that is not in one.
 * Fails only where a lookup's operand cannot have SFPU_LUT_INPUT.
 */
bool assign_registers(struct placement *placement);

/* The register of a lookup's `word`th word of table. */
static inline int table_register(int word)
{
    return word < SFPU_LUT_INPUT ? word : word - SFPU_LUT_INPUT + SFPU_LUT_OFFSETS;
}

/* A constant that keeps its working register all through the pass. */
static inline bool is_resident(const struct need *need)
{
    return need->previous == NONE && !need->pinned && !need->loaded;
}

#endif
