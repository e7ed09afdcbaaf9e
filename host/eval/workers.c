#include "host/eval/workers.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/vectorize.h"

enum { GIVE_UP_AFTER = 1 << 22 };

struct outcome {
    cradle_status status;
    struct error_saved error;
};

static void merge(struct findings *all, const struct findings *part)
{
    tally_merge(&all->tally, &part->tally);
    peaks_merge(&all->peaks, &part->peaks);
    all->inputs += part->inputs;
    all->gave_up |= part->gave_up;
}

/* One thread's part. Every thread must reach the loop, even one that has failed. */
static void work(const struct stage *stage, struct findings *found, struct outcome *outcome)
{
    const struct sweep *sweep = stage->sweep;
    struct worker *worker = calloc(1, sizeof *worker);
    cradle_status status = worker ? CRADLE_OK : fail_out_of_memory();

    for (int i = 0; worker && i < stage->contract->arity; i++) {
        worker->operands[i] = worker->values[i];
        worker->x = worker->values[stage->contract->x];
    }
    if (worker && (!stage->on_device || sweep_has_words(sweep)))
        status = kernel_open(&worker->kernel, sweep->package, sweep->config.dtype, sweep->result);
#pragma omp for schedule(dynamic)
    for (uint64_t task = 0; task < stage->tasks; task++) {
        if (status != CRADLE_OK || worker->found.gave_up ||
            !(stage->whole || task % sweep->shards == sweep->shard))
            continue;
        status = stage->run(stage, worker, task);
        worker->found.gave_up = tally_wrong(&worker->found.tally) > GIVE_UP_AFTER;
        if (stage->long_enough && sweep->progress && omp_get_thread_num() == 0)
            sweep->progress(sweep, (double)task / stage->tasks);
    }
#pragma omp critical
    if (status == CRADLE_OK)
        merge(found, &worker->found);
    else
        *outcome = (struct outcome){status, error_save()};
    if (worker)
        kernel_close(&worker->kernel);
    free(worker);
}

cradle_status workers_run(const struct stage *stage, struct findings *found)
{
    struct outcome outcome = {CRADLE_OK};

#pragma omp parallel if (!stage->on_device)
    work(stage, found, &outcome);
    return outcome.status == CRADLE_OK ? CRADLE_OK : fail(outcome.status, "%s", outcome.error.text);
}

struct operands worker_input(const struct worker *worker, size_t i)
{
    struct operands at = {0};

    for (int operand = 0; operand < CRADLE_MAX_INPUTS && worker->operands[operand]; operand++)
        at.of[operand] = worker->operands[operand][i];
    return at;
}

static void count_difference(struct tally *tally, const struct contract *contract,
                             struct operands at, float fast, float general)
{
    struct verdict verdict = contract_check(contract, at, fast);

    if (!finding_is_wrong(verdict.finding) || contract->format == CRADLE_BFP8_B)
        verdict = (struct verdict){at, fast, general, .finding = FINDING_DEPENDS_ON_TILE};
    tally_add(tally, &verdict);
}

/* On a device, a value's neighbours choose its path. Here, a small input replaces each large one.
 */
static void compare_paths(struct worker *worker, const struct contract *contract,
                          const float **operands, size_t start)
{
    const float *general = worker->results + start;
    float replaced[CRADLE_MAX_INPUTS][BLOCK_VALUES], fast[BLOCK_VALUES], again[BLOCK_VALUES];
    bool small[BLOCK_VALUES];

    kernel_find_small(&worker->kernel, operands, small);
    const bool *first = memchr(small, true, sizeof small);
    if (!first)
        return;
    if (memchr(small, false, sizeof small)) {
        for (int k = 0; k < contract->arity; k++) {
            for (size_t i = 0; i < BLOCK_VALUES; i++)
                replaced[k][i] = operands[k][small[i] ? i : (size_t)(first - small)];
            operands[k] = replaced[k];
        }
        kernel_run(&worker->kernel, PATH_GENERAL, operands, again);
        general = again;
    }
    kernel_run(&worker->kernel, PATH_SMALL, operands, fast);
    for (size_t i = 0; i < BLOCK_VALUES; i++)
        if (small[i] && float_to_bits(fast[i]) != float_to_bits(general[i]))
            count_difference(&worker->found.tally, contract, worker_input(worker, start + i),
                             fast[i], general[i]);
}

void worker_compute(struct worker *worker, const struct contract *contract, size_t count)
{
    for (size_t start = 0; start < count; start += BLOCK_VALUES) {
        const float *operands[CRADLE_MAX_INPUTS];
        for (int i = 0; i < contract->arity; i++)
            operands[i] = worker->operands[i] + start;
        kernel_run(&worker->kernel, PATH_GENERAL, operands, worker->results + start);
        if (worker->kernel.small_limit >= 0)
            compare_paths(worker, contract, operands, start);
    }
}

VECTORIZED bool worker_fill_floats(struct worker *worker, const struct sweep *sweep, uint32_t start,
                                   uint32_t count)
{
    const uint32_t least = start & ~FLOAT_SIGN;

    if (sweep->ranged &&
        (least > float_to_bits(sweep->to) || least + count - 1 < float_to_bits(fabsf(sweep->from))))
        return false;
    for (int k = 0; k < CRADLE_MAX_INPUTS && worker->operands[k]; k++)
        if (worker->operands[k] != worker->x)
            FOR_LANES (i, count)
                worker->operands[k][i] = 1;
    FOR_LANES (i, count)
        worker->x[i] = float_from_bits(start + i);
    return true;
}

bool worker_check_floats(struct worker *worker, const struct stage *stage, uint64_t block,
                         double references[BLOCK_VALUES])
{
    const uint32_t start = block * BLOCK_VALUES;

    if (!worker_fill_floats(worker, stage->sweep, start, BLOCK_VALUES))
        return false;
    worker_compute(worker, stage->contract, BLOCK_VALUES);
    block_references(stage->contract, start, references);
    block_check(stage->contract, start, references, worker->results, &worker->found.tally);
    worker->found.inputs += BLOCK_VALUES;
    return true;
}
