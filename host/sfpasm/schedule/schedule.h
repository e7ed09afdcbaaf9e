/* Splits a row's instructions into passes over the tile, and interleaves the rows of each. */
#ifndef CRADLE_SFPASM_SCHEDULE_H
#define CRADLE_SFPASM_SCHEDULE_H

#include "host/sfpasm/schedule/place.h"

enum {
    MAX_PASSES = 32,
    SCRATCH_TILES = 4,
    MAX_STRIPS = 4,
    MAX_WAITING = SCRATCH_TILES * MAX_STRIPS
};

struct schedule {
    int words; /* as in struct placement */
    /* All passes run on one strip of the tile before the next: more values can wait in scratch. */
    int strips;
    int count;
    struct pass passes[MAX_PASSES];
    int8_t scratch[MAX_NODES]; /* the strip of scratch in which a value waits for a later pass */
};

enum schedule_kind {
    SCHEDULE_RARE,  /* of a program that is not its kernel's usual one: the search is shorter */
    SCHEDULE_PLAIN, /* its passes may be loops: see macro/loop.h */
    SCHEDULE_MACRO, /* and those may use SFPLOADMACRO */
};

/*
 * A program that has no scratch gets a single pass. If the registers do not suffice, that one gets
 * no pass at all, and neither does a macro schedule; any other fails the build, which names the
 * live values.
 */
void schedule_program(struct schedule *schedule, const struct program *program,
                      enum schedule_kind kind, int scratch_tiles);

/* The units of a pass with its spills, in the order of one row. */
struct row {
    const struct program *program;
    int strips, count;
    struct item items[2 * MAX_STEPS];
    const int *replaces; /* for each spill unit, the value whose scratch it overwrites, or NONE */
};

static inline bool row_is_whole(const struct row *row)
{
    int own = 0;

    for (int i = 0; i < row->count; i++)
        own += row->items[i].unit < row->program->row_units;
    return own == row->program->row_units;
}

/* What a pass of these units will about cost. */
int interleave_estimate(const struct row *row);

/* Finds the best pass of these units, in `effort` moves for each, and returns its cost. */
int interleave(struct pass *pass, const struct row *row, int effort);

#endif
