#include "host/sfpasm/emit/check.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/model/sfpu/runner.h"
#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/symbolic.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/schedule/immediates.h"

enum data { ANY_BITS, NEAR_ONE, ONE_LARGE, DATA_KINDS };

struct checker {
    const struct kernel *kernel;
    struct runner *runner;
    uint64_t seed;
    uint32_t operands[MAX_ARITY][RUNNER_TILE_VALUES]; /* as Dst holds them */
};

static enum runner_layout layout_of(enum sfpu_format mode)
{
    if (mode == SFPU_FORMAT_INT32 || mode == SFPU_FORMAT_RAW32)
        return RUNNER_FP32;
    return mode == SFPU_FORMAT_BF16 ? RUNNER_BF16 : RUNNER_RAW16;
}

/* Returns the slots that it took. */
static int run(struct checker *checker, const struct routine *routine, const uint32_t *columns)
{
    struct routine words = routine_unroll(routine, columns);
    uint64_t before = checker->runner->slots;

    for (const struct line *line = words.lines; line < words.lines + words.count; line++) {
        const char *problem = runner_push(checker->runner, &line->word, 1);
        if (problem)
            fail(line->site.file ? line->site : op_site(), "%s: %s",
                 ISA_IS(REPLAY, line->word) ? "as the loop repeats"
                                            : sfpasm_disasm(line->word).text,
                 problem);
    }
    if (!macro_is_idle(&checker->runner->macros) ||
        (checker->runner->allows_macros && checker->runner->sfpu.settings[SFPCONFIG_MACRO_OPTIONS]))
        fail(op_site(), "internal error: a routine ends with its macros still at work");
    routine_clear(&words);
    return (int)(checker->runner->slots - before);
}

static uint32_t sample(struct checker *checker, enum data data, int index)
{
    static const uint32_t SPECIAL[] = {0, 1, 0x00010000, 0x7f800000, 0x7c000000, 0x7fc00000};
    enum { SPECIALS = sizeof SPECIAL / sizeof *SPECIAL, LOW_EXPONENTS = 0x07800000 };
    uint32_t bits = checker->seed = hash_mix(checker->seed, 0);

    if (data == ANY_BITS)
        return index < 2 * SPECIALS ? SPECIAL[index / 2] | index % 2 * FLOAT_SIGN : bits;
    /* Sixteen binades, from this one on. */
    float least = data == NEAR_ONE ? 0x1p-9f : 0x1p-14f;
    return (bits & (~FLOAT_INFINITY | LOW_EXPONENTS)) + float_to_bits(least);
}

/* The LLK starts each tile at its first row. */
static void start_tile(struct checker *checker, enum data data)
{
    enum runner_layout layout = layout_of(checker->kernel->modes.load);

    for (int operand = 0; operand < checker->kernel->op->arity; operand++) {
        uint32_t *values = checker->operands[operand];
        for (int i = 0; i < RUNNER_TILE_VALUES; i++)
            values[i] = sample(checker, data, i);
        if (data == ONE_LARGE)
            values[checker->seed % RUNNER_TILE_VALUES] = float_to_bits(-0x1p100f);
        for (int i = 0; i < RUNNER_TILE_VALUES && layout != RUNNER_FP32; i++)
            values[i] >>= HALF_BITS;
        runner_write_tile(checker->runner, operand, layout, values);
    }
    checker->runner->rwc = (struct rwc){0};
}

static void evaluate_tile(const struct checker *checker, const struct graph *graph,
                          const uint32_t *columns, int result, uint32_t *results)
{
    int shift = checker->kernel->modes.load == SFPU_FORMAT_BF16 ? HALF_BITS : 0;
    struct graph_inputs inputs;

    memcpy(inputs.columns, columns, sizeof inputs.columns);
    for (int first = 0; first < RUNNER_TILE_VALUES; first += EVALUATED_LANES) {
        for (int operand = 0; operand < MAX_ARITY; operand++)
            for (int i = 0; i < EVALUATED_LANES; i++)
                inputs.operands[operand][i] = checker->operands[operand][first + i] << shift;
        memcpy(results + first, graph_evaluate(graph, &inputs, result),
               EVALUATED_LANES * sizeof *results);
    }
}

/* What runner_read_tile gives for a register that was stored in this mode. */
static uint32_t as_stored(uint32_t bits, enum sfpu_format mode)
{
    if (mode == SFPU_FORMAT_RAW32)
        return dst_decode_fp32(bits);
    if (mode == SFPU_FORMAT_BF16 && !float_exponent(bits))
        bits &= FLOAT_SIGN;
    return layout_of(mode) == RUNNER_FP32 ? bits : bits >> HALF_BITS;
}

static int check_results(struct checker *checker, const struct routine *routine,
                         const struct graph *graph, const uint32_t *columns)
{
    enum sfpu_format mode = checker->kernel->modes.store;
    uint32_t expected[RUNNER_TILE_VALUES], found[RUNNER_TILE_VALUES];
    int slots = run(checker, routine, columns);

    for (int result = 0; graph->count && result < graph_result_count(graph); result++) {
        evaluate_tile(checker, graph, columns, result, expected);
        runner_read_tile(checker->runner, result, layout_of(mode), found);
        for (int i = 0; i < RUNNER_TILE_VALUES; i++)
            if (found[i] != as_stored(expected[i], mode))
                fail(op_site(), "internal error: for 0x%x the words give 0x%x, but the graph 0x%x",
                     checker->operands[0][i], found[i], as_stored(expected[i], mode));
    }
    return slots;
}

static int check_guard(struct checker *checker, const struct trace *trace)
{
    enum { WAITING_WORDS = 2 }; /* those of guard_sums_have_exponent, in llk/math/guard.h */
    int slots = run(checker, &checker->kernel->guard, trace->columns) + WAITING_WORDS;
    bool small = runner_guard_exponent(checker->runner) == checker->kernel->guard_exponent;
    bool all_small = true, any_large = false;
    uint32_t measured[RUNNER_TILE_VALUES];

    evaluate_tile(checker, &trace->guard, trace->columns, 0, measured);
    for (int i = 0; i < RUNNER_TILE_VALUES; i++) {
        all_small &= fabsf(float_from_bits(measured[i])) < trace->limit / 6;
        any_large |= !(fabsf(float_from_bits(measured[i])) <= trace->limit);
    }
    if (small ? any_large : all_small)
        fail(op_site(), "internal error: the guard gives the wrong answer");
    return slots;
}

static double slots_a_row(int slots)
{
    return floor(2.0 * slots / TILE_VECTORS) / 2;
}

static struct checker start_checking(const struct kernel *kernel)
{
    struct checker checker = {.kernel = kernel, .runner = runner_create(sfpasm_chip(), 1)};

    if (!checker.runner)
        fail(op_site(), "out of memory");
    checker.runner->allows_macros = kernel->uses_macros;
    return checker;
}

/* The usual routine runs after each of the others, which have to restore its constants. */
void check_kernel(struct kernel *kernel, const struct trace *traces, const struct graph *slow)
{
    struct checker checker = start_checking(kernel);
    const uint32_t *initial = kernel->cases[kernel->initial_case].columns;

    run(&checker, &kernel->init, initial);
    for (int data = 0; data < DATA_KINDS; data++) {
        checker.runner->pause = DATA_KINDS - 1 - data;
        for (int index = 0; index < kernel->case_count; index++) {
            const struct scalar_case *other = &kernel->cases[index];
            if (index % DATA_KINDS != data)
                continue;
            start_tile(&checker, data);
            check_results(&checker, &kernel->variants[other->variant],
                          &traces[other->variant].graph, other->columns);
        }
        start_tile(&checker, data);
        int slow_slots = check_results(&checker, &kernel->slow, slow, initial);
        start_tile(&checker, data);
        int guard_slots = kernel->guard.count ? check_guard(&checker, traces) : 0;
        int slots = check_results(&checker, &kernel->variants[0], &traces->graph, initial);
        kernel->slots = slots_a_row(guard_slots + slots);
        kernel->slow_slots = slots_a_row(guard_slots + slow_slots);
    }
    if (checker.runner->sfpu.depth)
        fail(op_site(), "the kernel pushes more lane flags than it pops");
    free(checker.runner);
}

/* The run-time constants get bits that no other constant has, and so stand for any. */
static uint64_t digest_of(const struct kernel *kernel, const struct routine *routine)
{
    struct checker checker = start_checking(kernel);
    struct runner_trace trace = {0};
    uint32_t columns[MAX_COLUMNS];

    for (int i = 0; i < MAX_COLUMNS; i++)
        columns[i] = hash_mix(kernel->hash, i);
    checker.runner->trace = &trace;
    run(&checker, &kernel->init, columns);
    run(&checker, routine, columns);
    const uint64_t digest = symbolic_digest(&trace, 1 + kernel->op->returns_pair);
    free(trace.insns);
    free(checker.runner);
    return digest;
}

void check_twins(const struct kernel *plain, const struct kernel *macro)
{
    bool same = digest_of(plain, &plain->slow) == digest_of(macro, &macro->slow);

    for (int variant = 0; variant < plain->variant_count; variant++)
        same &= digest_of(plain, &plain->variants[variant]) ==
                digest_of(macro, &macro->variants[variant]);
    if (!same)
        fail(op_site(),
             "internal error: the macro schedule stores other expressions than the plain one");
}
