/*
 * How the moves between the cores' shards load the NoCs. Each NoC flows one way round the chip, so
 * a move from a neighbour takes one link of one NoC, and nearly a whole row's links of the other.
 */
#ifndef CRADLE_POOL_ROUTES_H
#define CRADLE_POOL_ROUTES_H

#include "host/ops/pool/plan.h"

/* A move, as the NoCs see it. */
struct flow {
    float cycles, issue; /* on each link, and for the mover to ask for it */
    uint8_t share, bank, phase, mover;
};

/* All the moves of a plan's first path. A share is the blocks that one core computes. */
struct routes {
    struct flows {
        struct flow *all; /* share after share, in the order of the scripts */
        size_t count, room;
        size_t first[CRADLE_MAX_CORES + 1]; /* of each share */
    } kinds[PAGE_KINDS];
    int cores[CRADLE_MAX_CORES]; /* by share */
};

/* The mover whose NoC has the shorter way. */
int routes_nearer_mover(const cradle_chip *chip, uint32_t from, uint32_t to);

/* Gives each share a core near the banks that it uses. */
void routes_place(struct routes *routes, const struct pool_plan *plan);

/* Chooses each flow's mover so that the loads are even, and returns what each phase then takes. */
void routes_balance(struct routes *routes, const struct pool_plan *plan, double cycles[PHASES]);

#endif
