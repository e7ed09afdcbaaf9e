/*
 * A backward op gives g * d(x). For one x its error in ULP is largest where that product lies just
 * under a power of two, and its other hazards are at the two ends of the format's range.
 */
#include <float.h>
#include <math.h>

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"
#include "host/eval/search/pairs.h"

enum {
    PATTERNS_A_TASK = 32,
    END_GRADIENTS = 16,      /* around each end of the range */
    FEW_FP32_GRADIENTS = 32, /* for each x of the grid; a 16-bit format has all of a binade */
    MANY_FP32_GRADIENTS = GRID_ROUND - 2 * END_GRADIENTS, /* for each x at a peak */
    PIECE = 256,
};

/* Neighbouring normal values of the format are this far apart in a float's bits. */
static uint32_t stride(const struct contract *contract)
{
    return (uint32_t)(contract->epsilon / FLT_EPSILON);
}

/* The largest value of the format that is less than `size`, as a float's bits. */
static uint32_t bits_below(const struct contract *contract, double size)
{
    const float nearest = (float)size;

    return (float_to_bits(nearest) - (nearest >= size)) & -stride(contract);
}

/* The largest gradient whose product with `scale` is under a power of two of moderate size. */
static uint32_t peak_gradient(const struct contract *contract, double scale)
{
    return bits_below(contract, ldexp(1, ilogb(scale) / 2) / fabs(scale));
}

/* The pairs of one task, with the derivative at each x. */
struct batch {
    struct worker *worker;
    const struct contract *contract;
    size_t count, groups;
    struct {
        size_t end;
        struct derivative derivative;
    } group[PATTERNS_A_TASK];
};

static void add_gradients(struct batch *batch, float x, uint32_t largest, unsigned count)
{
    for (unsigned i = 0; i < count; i++, batch->count++) {
        uint32_t sign = grid_hash(batch->count) & FLOAT_SIGN;
        batch->worker->operands[!batch->contract->x][batch->count] =
            float_from_bits((largest - i * stride(batch->contract)) | sign);
        batch->worker->x[batch->count] = x;
    }
}

static void add_input(struct batch *batch, float x, unsigned gradients)
{
    const struct contract *contract = batch->contract;
    const double ends[] = {contract->least_normal, contract->largest};
    struct derivative derivative;

    if (!contract_derivative(contract, x, &derivative))
        return;
    add_gradients(batch, x, peak_gradient(contract, derivative.scale), gradients);
    for (int end = 0; end < 2; end++) {
        double size =
            ends[end] / fabs(derivative.value) * (1 + END_GRADIENTS * contract->epsilon / 4);
        if (size > contract->least_normal * (1 + END_GRADIENTS * contract->epsilon) &&
            size < contract->largest)
            add_gradients(batch, x, bits_below(contract, size), END_GRADIENTS);
    }
    batch->group[batch->groups].end = batch->count;
    batch->group[batch->groups++].derivative = derivative;
}

/* Only a result that may be wrong, or among the worst, is worth contract_check's time. */
static void check_batch(const struct batch *batch)
{
    const struct contract *contract = batch->contract;
    struct worker *worker = batch->worker;
    struct tally *tally = &worker->found.tally;

    worker_compute(worker, contract, batch->count);
    for (size_t group = 0, i = 0; group < batch->groups; group++) {
        const struct derivative derivative = batch->group[group].derivative;
        for (; i < batch->group[group].end; i++) {
            const double gradient = worker->operands[!contract->x][i];
            double error = fabs(worker->results[i] - gradient * derivative.value) /
                           contract_ulp(contract, gradient * derivative.scale);
            if (error < fmin(tally_threshold(tally), contract->bound) ||
                (worker->results[i] == 0 &&
                 fabs(gradient * derivative.value) < contract->least_normal))
                continue;
            struct verdict verdict =
                contract_check(contract, worker_input(worker, i), worker->results[i]);
            tally_add(tally, &verdict);
        }
    }
    worker->found.inputs += batch->count;
}

static cradle_status try_patterns(const struct stage *stage, struct worker *worker, uint64_t task)
{
    const struct contract *contract = stage->contract;
    const bool fp32 = contract->format == CRADLE_FP32;
    const struct grid grid = {.format = contract->format, .arity = 1, .seed = stage->sweep->seed};
    struct batch batch = {.worker = worker, .contract = contract};
    float x[PATTERNS_A_TASK];

    /* The grid's second round gives fp32 random low bits. */
    grid_fill(&grid, GRID_ROUND + task * PATTERNS_A_TASK, PATTERNS_A_TASK, (float *[]){x});
    for (int i = 0; i < PATTERNS_A_TASK; i++)
        add_input(&batch, x[i], fp32 ? FEW_FP32_GRADIENTS : (unsigned)(1 / contract->epsilon));
    check_batch(&batch);
    return CRADLE_OK;
}

static cradle_status try_peak(const struct stage *stage, struct worker *worker, uint64_t task)
{
    const struct peaks *peaks = stage->context;
    struct batch batch = {.worker = worker, .contract = stage->contract};

    add_input(&batch, peaks->list[task].at.of[stage->contract->x], MANY_FP32_GRADIENTS);
    check_batch(&batch);
    return CRADLE_OK;
}

/*
 * The largest error of g * factor, rounded, over all g. Just under a power of two, the factor's
 * relative error counts 2^24 times, and the rounding adds half an ULP. It can add a whole one if
 * the product passes that power, which only the few largest gradients bring about.
 */
static double largest_error(const struct contract *contract, struct derivative truth, float factor)
{
    const double relative = fabs((factor - truth.value) / truth.scale) * 2 / FLT_EPSILON;
    const uint32_t peak = peak_gradient(contract, truth.scale);
    double largest = relative + 0.5;

    for (uint32_t i = 0; i < fmin(relative + 1, END_GRADIENTS); i++) {
        const double gradient = float_from_bits(peak - i);
        largest = fmax(largest, fabs((float)(gradient * factor) - gradient * truth.value) /
                                    contract_ulp(contract, gradient * truth.scale));
    }
    return largest;
}

LANEWISE bool is_off_by(double reference, float factor, double share)
{
    return (fabs(factor - reference) > share * fabs(reference)) & (fabs(reference) >= FLT_MIN) &
           (fabs(reference) <= FLT_MAX);
}

VECTORIZED static void find_peaks(struct worker *worker, const struct contract *contract,
                                  const double *references)
{
    struct peaks *peaks = &worker->found.peaks;

    for (size_t start = 0; start < BLOCK_VALUES; start += PIECE) {
        const double share = fmax(peaks_threshold(peaks) - 1, 0) * FLT_EPSILON / 2;
        unsigned candidates = 0;
        FOR_LANES (i, PIECE)
            candidates += is_off_by(references[start + i], worker->results[start + i], share);
        for (size_t i = start; candidates && i < start + PIECE; i++) {
            const float x = worker->x[i], factor = worker->results[i];
            struct derivative truth = {references[i], references[i]};
            /* The block's own reference is enough to rule out nearly all. */
            if (is_off_by(references[i], factor, share) &&
                largest_error(contract, truth, factor) > peaks_threshold(peaks) - CONTRACT_MARGIN &&
                contract_derivative(contract, x, &truth))
                peaks_add(peaks, (struct peak){largest_error(contract, truth, factor),
                                               contract_operands(contract, x)});
        }
    }
}

/* With a gradient of 1, the result is the kernel's factor itself. */
static cradle_status try_factors(const struct stage *stage, struct worker *worker, uint64_t task)
{
    double references[BLOCK_VALUES];

    if (worker_check_floats(worker, stage, task, references))
        find_peaks(worker, stage->contract, references);
    return CRADLE_OK;
}

cradle_status pairs_search_gradients(const struct sweep *sweep, const struct contract *contract,
                                     struct findings *found, double *derived_ulp)
{
    if (!sweep->ranged)
        TRY(workers_run(&(struct stage){sweep, contract, .tasks = GRID_ROUND / PATTERNS_A_TASK,
                                        .run = try_patterns},
                        found));
    if (contract->format != CRADLE_FP32)
        return CRADLE_OK;

    found->peaks.count = 0;
    TRY(workers_run(&(struct stage){sweep, contract, .long_enough = true, .tasks = FLOAT_BLOCKS,
                                    .run = try_factors},
                    found));
    struct peaks peaks = found->peaks;
    *derived_ulp = peaks.count ? peaks.list[0].height : 0.5;
    return workers_run(&(struct stage){sweep, contract, .whole = true, .tasks = peaks.count,
                                       .run = try_peak, .context = &peaks},
                       found);
}
