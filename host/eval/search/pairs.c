#include "host/eval/search/pairs.h"

#include <math.h>

#include "host/base/format.h"

enum { FP32_CLIMBS = 48, SHORT_CLIMBS = 6 /* in a 16-bit format */ };

static void check_pairs(struct worker *worker, const struct contract *contract, size_t count)
{
    worker_compute(worker, contract, count);
    for (size_t i = 0; i < count; i++) {
        struct operands at = worker_input(worker, i);
        struct verdict verdict = contract_check(contract, at, worker->results[i]);
        tally_add(&worker->found.tally, &verdict);
        peaks_add(&worker->found.peaks, (struct peak){fabs(verdict.error), at});
    }
    worker->found.inputs += count;
}

/* Every x of a 16-bit format, against one of the values from 1 to 2. */
static cradle_status try_mantissa(const struct stage *stage, struct worker *worker, uint64_t task)
{
    const struct grid grid = {.format = stage->contract->format, .arity = 1};

    grid_fill(&grid, 0, GRID_ROUND, &worker->x);
    for (size_t i = 0; i < GRID_ROUND; i++)
        worker->operands[0][i] = (float)(1 + task * stage->contract->epsilon);
    check_pairs(worker, stage->contract, GRID_ROUND);
    return CRADLE_OK;
}

/* By any number of the format's last places, up to an eighth of the value, either way. */
static double moved(const struct contract *contract, double value, uint64_t random)
{
    const int bits = (int)(random % (unsigned)(-ilogb(contract->epsilon) - 2));
    const int places = (int)((random >> 32) % ((2u << bits) + 1)) - (1 << bits);
    return value + places * contract_ulp(contract, value);
}

struct climb {
    struct peaks from;
    uint64_t seed;
};

/* Half of the tries scale all operands alike, which keeps a ratio and changes its roundings. */
static cradle_status try_neighbours(const struct stage *stage, struct worker *worker, uint64_t task)
{
    const struct contract *contract = stage->contract;
    const struct climb *climb = stage->context;
    const struct operands peak = climb->from.list[task].at;

    for (size_t i = 0; i < BLOCK_VALUES; i++) {
        uint64_t random = grid_hash(climb->seed + task * BLOCK_VALUES + i);
        const double scale = exp2(ldexp((int32_t)random, -31));
        for (int k = 0; k < contract->arity; k++)
            worker->operands[k][i] =
                (float)(i % 2 ? moved(contract, peak.of[k], random = grid_hash(random))
                              : peak.of[k] * scale);
    }
    for (int k = 0; k < contract->arity; k++)
        format_round(contract->format, worker->operands[k], BLOCK_VALUES);
    check_pairs(worker, stage->contract, BLOCK_VALUES);
    return CRADLE_OK;
}

cradle_status pairs_search(const struct sweep *sweep, const struct contract *contract,
                           struct findings *found)
{
    const bool fp32 = contract->format == CRADLE_FP32;

    if (!fp32 && contract->arity == 2)
        TRY(workers_run(
            &(struct stage){sweep, contract, .tasks = 1 / contract->epsilon, .run = try_mantissa},
            found));
    for (uint64_t turn = 0; turn < (fp32 ? FP32_CLIMBS : SHORT_CLIMBS) && !found->gave_up; turn++) {
        struct climb climb = {found->peaks, grid_hash(grid_hash(sweep->seed) + turn)};
        TRY(workers_run(&(struct stage){sweep, contract, .whole = true, .tasks = climb.from.count,
                                        .run = try_neighbours, .context = &climb},
                        found));
    }
    return CRADLE_OK;
}
