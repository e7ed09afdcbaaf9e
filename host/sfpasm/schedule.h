/* Splits a row's instructions into passes over the tile, and interleaves the rows of each. */
#ifndef CRADLE_SFPASM_SCHEDULE_H
#define CRADLE_SFPASM_SCHEDULE_H

#include "host/sfpasm/place.h"

enum { MAX_PASSES = 32, SCRATCH_TILES = 4 };

struct schedule {
    int words; /* as in struct placement */
    int count;
    struct pass passes[MAX_PASSES];
    int8_t scratch[MAX_NODES]; /* the tile in which a value waits for a later pass */
};

/* Fails the build, and names the live values, if the registers do not suffice. */
void schedule_program(struct schedule *schedule, const struct program *program);

/* What a pass of these units, in this order in each row, will about cost. */
int interleave_estimate(const struct program *program, const struct item *row, int count);

/*
 * The best pass of these units, and its cost. `replaces` has, for each unit, the value whose
 * scratch tile it overwrites, or NONE.
 */
int interleave(struct pass *pass, const struct program *program, const struct item *row, int count,
               const int *replaces);

#endif
