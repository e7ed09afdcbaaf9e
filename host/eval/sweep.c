#include "host/eval/sweep.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/eval/group.h"
#include "host/eval/search/pairs.h"

/* The inputs of a sweep's first stage, and the results of their first round. */
struct inputs {
    struct grid grid;
    bool in_order; /* all of fp32, pattern after pattern, in place of the grid */
    size_t a_task;
    float x[GRID_ROUND], results[GRID_ROUND];
};

static void count_verdict(const struct stage *stage, struct worker *worker,
                          const struct verdict *verdict)
{
    FILE *errors = stage->sweep->errors;

    tally_add(&worker->found.tally, verdict);
    if (stage->contract->arity > 1)
        peaks_add(&worker->found.peaks, (struct peak){fabs(verdict->error), verdict->at});
    if (errors && finding_is_measured(verdict->finding))
        fwrite((float[]){verdict->at.of[stage->contract->x], verdict->error}, 2 * sizeof(float), 1,
               errors);
}

static void check_each(const struct stage *stage, struct worker *worker, uint64_t start,
                       size_t count)
{
    struct verdict verdicts[BFP_GROUP];

    for (size_t group = 0; group < count; group += BFP_GROUP) {
        const float *results = worker->results + group;
        struct operands at[BFP_GROUP];
        for (size_t i = 0; i < BFP_GROUP; i++)
            at[i] = worker_input(worker, group + i);
        group_check(stage->contract, at, results, verdicts);
        for (size_t i = 0; i < BFP_GROUP; i++) {
            count_verdict(stage, worker, &verdicts[i]);
            worker->found.tally.digest +=
                grid_hash((start + group + i) << 32 | float_to_bits(results[i]));
        }
    }
    worker->found.inputs += count;
}

static cradle_status compute_on_device(const struct stage *stage, struct worker *worker)
{
    const struct sweep *sweep = stage->sweep;
    const cradle_shape shape = {2, {GRID_ROUND / TILE_SIDE, TILE_SIDE}};
    cradle_call call = sweep->package->call;
    cradle_array inputs[CRADLE_MAX_INPUTS], results[CRADLE_MAX_RESULTS];

    call.results = sweep->result + 1;
    call.config = sweep->config;
    for (int i = 0; i < call.op->inputs; i++)
        inputs[i] = (cradle_array){worker->operands[i], CRADLE_HOST_FLOAT32, shape};
    for (int i = 0; i < call.results; i++) /* the wanted one comes last, and stays */
        results[i] = (cradle_array){worker->results, CRADLE_HOST_FLOAT32, shape};
    /* The device takes one path for each tile, so only the vector unit can compare the two. */
    if (sweep_has_words(sweep) && worker->kernel.small_limit >= 0)
        worker_compute(worker, stage->contract, GRID_ROUND);
    return cradle_call_arrays(sweep->device, &call, inputs, results);
}

static cradle_status run_inputs(const struct stage *stage, struct worker *worker, uint64_t task)
{
    struct inputs *inputs = stage->context;
    const size_t count = inputs->a_task;
    const uint64_t start = task * count;

    if (!inputs->in_order)
        grid_fill(&inputs->grid, start, count, worker->operands);
    else if (!worker_fill_floats(worker, stage->sweep, start, count))
        return CRADLE_OK;
    if (stage->on_device)
        TRY(compute_on_device(stage, worker));
    else
        worker_compute(worker, stage->contract, count);
    check_each(stage, worker, start, count);
    if (start < GRID_ROUND) {
        memcpy(inputs->x + start, worker->x, count * sizeof(float));
        memcpy(inputs->results + start, worker->results, count * sizeof(float));
    }
    return CRADLE_OK;
}

static cradle_status run_floats(const struct stage *stage, struct worker *worker, uint64_t task)
{
    double references[BLOCK_VALUES];

    worker_check_floats(worker, stage, task, references);
    return CRADLE_OK;
}

/* The first stage: every input of one operand, or the grid of two, or a sample of either. */
static cradle_status run_first_stage(const struct sweep *sweep, struct inputs *inputs,
                                     struct findings *found, struct sweep_result *result)
{
    const struct grid *grid = &inputs->grid;
    const uint64_t all = grid_rounds(grid) * GRID_ROUND;
    const uint64_t wanted = (sweep->sample + GRID_ROUND - 1) / GRID_ROUND * GRID_ROUND;
    const bool sampled = wanted && wanted < all;

    inputs->in_order = !sampled && grid->arity == 1 && grid->format == CRADLE_FP32;
    inputs->a_task = sweep->device ? GRID_ROUND : BLOCK_VALUES;
    const bool in_bulk = inputs->in_order && !sweep->device && !sweep->errors;
    TRY(workers_run(&(struct stage){sweep, &result->contract, .on_device = sweep->device,
                                    .long_enough = grid->format == CRADLE_FP32 && !sampled,
                                    .tasks = (sampled ? wanted : all) / inputs->a_task,
                                    .run = in_bulk ? run_floats : run_inputs, .context = inputs},
                    found));
    result->has_digest = !in_bulk;
    result->complete = found->inputs == all;
    if (result->complete && grid->arity == 1 &&
        (grid->format == CRADLE_BF16 || grid->format == CRADLE_FP16))
        result->reversals =
            reversals_count(&result->contract, inputs->x, inputs->results, &found->tally);
    return CRADLE_OK;
}

static cradle_status search_pairs(const struct sweep *sweep, const struct peaks *peaks,
                                  struct sweep_result *result)
{
    struct findings found = {.peaks = *peaks};

    if (result->contract.backward)
        TRY(pairs_search_gradients(sweep, &result->contract, &found, &result->derived_ulp));
    else
        TRY(pairs_search(sweep, &result->contract, &found));
    tally_merge_extremes(&result->tally, &found.tally);
    result->searched = found.inputs;
    result->gave_up |= found.gave_up;
    return CRADLE_OK;
}

cradle_status sweep_run(const struct sweep *sweep, struct sweep_result *result)
{
    const cradle_config *config = &sweep->config;
    const int arity = sweep->package->op->inputs;
    struct findings found = {0};

    *result = (struct sweep_result){0};
    TRY(package_contract(sweep->package, config->dtype, sweep->result, &result->contract));
    if (!(arity > 1 && sweep->ranged)) {
        struct inputs *inputs = malloc(sizeof *inputs);
        if (!inputs)
            return fail_out_of_memory();
        inputs->grid = (struct grid){config->dtype, arity, sweep->seed};
        cradle_status status = run_first_stage(sweep, inputs, &found, result);
        free(inputs);
        TRY(status);
    }
    result->tally = found.tally;
    result->inputs = found.inputs;
    result->gave_up = found.gave_up;
    /* bfp8_b has the kernel of bf16, and errors that its encoding dwarfs. */
    if (arity > 1 && sweep_has_words(sweep) && config->dtype != CRADLE_BFP8_B) {
        if (!sweep->sample && !found.gave_up)
            TRY(search_pairs(sweep, &found.peaks, result));
        result->complete &= result->searched && !result->gave_up;
    }
    return tally_refine(&result->tally, &result->contract);
}
