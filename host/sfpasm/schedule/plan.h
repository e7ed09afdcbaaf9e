/*
 * A plan is one row's units in order, with a CUT between passes. Dynamic programming finds the best
 * cuts for an order, and annealing moves units and cuts; both go by estimates, from several first
 * orders.
 */
#ifndef CRADLE_SFPASM_PLAN_H
#define CRADLE_SFPASM_PLAN_H

#include "host/sfpasm/schedule/schedule.h"

enum { MEMO_ENTRIES = 1 << 15, FINALISTS = 6 };

struct finalist {
    int words, strips;
    struct pass plan;
};

struct planner {
    const struct program *program;
    bool has_loops, uses_macros;
    int scratch_tiles, strips, finalist_count;
    struct finalist finalists[FINALISTS + 1]; /* the best first */
    int last_use[MAX_NODES];                  /* places in the plan that was last surveyed */
    int replaces[MAX_UNITS];
    int8_t scratch[MAX_NODES];
    struct estimate {
        uint64_t key;
        int words;
    } memo[MEMO_ENTRIES];
};

/* A pass's row, what scratch holds after it, and how many values found no room there. */
struct stretch {
    struct row row;
    int holder[MAX_WAITING];
    int unspilled;
};

static inline const struct insn *first_insn(const struct program *program, int unit)
{
    return &program->insns[program->units[unit].first];
}

static inline int scratch_room(const struct planner *planner)
{
    return planner->scratch_tiles * planner->strips;
}

void plan_survey(struct planner *planner, const struct pass *plan);

/* The pass from `start` to `end`. A value is spilled as soon as a scratch strip is free for it. */
void plan_collect(struct planner *planner, const struct pass *plan, int start, int end,
                  struct stretch *stretch);

struct estimate *plan_memo(struct planner *planner, const struct row *row);

int plan_pass_end(const struct pass *plan, int start);

void plan_fill_scratch(struct stretch *stretch, const int *values, int count);

int plan_count_cuts(const struct pass *plan);

/* Cuts the plan anew where that is best, if each cut is charged `reluctance` words more. */
void plan_cut(struct planner *planner, struct pass *plan, int reluctance);

_Noreturn void plan_out_of_registers(struct planner *planner, struct pass *plan);

void plan_search_from(struct planner *planner, struct pass *plan, uint64_t seed);

void plan_search_in_strips(struct planner *planner, struct pass *plan, int strips);

#endif
