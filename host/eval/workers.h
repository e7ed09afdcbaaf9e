/* The threads of a sweep. Each has a vector unit and a tally, and takes tasks in turn. */
#ifndef CRADLE_EVAL_WORKERS_H
#define CRADLE_EVAL_WORKERS_H

#include "host/eval/grid.h"
#include "host/eval/kernel.h"
#include "host/eval/search/peaks.h"
#include "host/eval/sweep.h"

/* What one stage of a sweep finds. */
struct findings {
    struct tally tally;
    struct peaks peaks;
    uint64_t inputs;
    bool gave_up; /* so much was wrong that the rest was left out */
};

struct worker {
    struct kernel kernel;
    struct findings found;
    float *operands[CRADLE_MAX_INPUTS], *x; /* rows of `values`; x is the contract's */
    float values[CRADLE_MAX_INPUTS][GRID_ROUND], results[GRID_ROUND];
};

struct operands worker_input(const struct worker *worker, size_t i);

struct stage {
    const struct sweep *sweep;
    const struct contract *contract;
    bool on_device;   /* then one thread does it all */
    bool whole;       /* every shard does every task */
    bool long_enough; /* to show its progress */
    uint64_t tasks;
    cradle_status (*run)(const struct stage *stage, struct worker *worker, uint64_t task);
    void *context;
};

/* Runs the sweep's share of the tasks, and adds what they find to `found`. */
cradle_status workers_run(const struct stage *stage, struct findings *found);

/*
 * Runs `count` of the worker's operands, whole blocks of them, on its vector unit. Those that could
 * take a fast path take that too, and a result that differs there is counted as wrong.
 */
void worker_compute(struct worker *worker, const struct contract *contract, size_t count);

/*
 * Takes consecutive floats for x, from the pattern `start`, and 1 for any other operand. False if
 * they lie outside the sweep's range.
 */
bool worker_fill_floats(struct worker *worker, const struct sweep *sweep, uint32_t start,
                        uint32_t count);

/* The same for one of the FLOAT_BLOCKS blocks, which it then computes and checks in bulk. */
bool worker_check_floats(struct worker *worker, const struct stage *stage, uint64_t block,
                         double references[BLOCK_VALUES]);

#endif
