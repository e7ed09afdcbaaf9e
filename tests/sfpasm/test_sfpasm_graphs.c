/*
 * Random graphs through the whole assembler. It ends the process if its words have a hazard or
 * differ from the graph on the model, so every kernel that comes back has passed those checks.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "firmware/hw/chip.h"
#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/check.h"

enum { POOL = 3, QUICK_GRAPHS = 14 };

static uint64_t graph_seed, state;
static vec pool[POOL], operands[2];
static vcond last_condition;

static unsigned draw(unsigned limit)
{
    state = hash_mix(state, 0);
    return state % limit;
}

static vec any_constant(void)
{
    static const float COMMON[] = {0, 1, -1, 0.5f, 3, 1.0009765625f, V_FREE_0_8373};

    switch (draw(4)) {
    case 0:
        return v_float(COMMON[draw(sizeof COMMON / sizeof *COMMON)]);
    case 1:
        return v_bits(draw(64) - 32);
    case 2:
        return draw(4) ? v_bits(draw(UINT16_MAX)) : v_scalar();
    default:
        return v_float((float)draw(1000) / 333 - 1.5f);
    }
}

static vec any_value(void)
{
    /* An fp16 operand is computed, so it would stay live beside the pool. */
    return draw(8) || sfpu_dtype() == SFPU_FP16 ? pool[draw(POOL)] : operands[draw(2)];
}

static vec any_operand(void)
{
    return draw(3) ? any_value() : any_constant();
}

static vcond any_test(void)
{
    vec a = any_value(), b = any_operand();
    vcond tests[] = {v_is_negative(a), v_is_zero(v_and(a, 3)), v_iless(a, b), v_less(a, b),
                     v_is_negative(v_exponent(a))};
    vcond test = tests[draw(sizeof tests / sizeof *tests)];

    return draw(2) ? test : v_unless(test);
}

/* Often the last one again, or a narrower one, as selections that share a region have. */
static vcond any_condition(void)
{
    unsigned kind = draw(4);

    if (kind == 0 && last_condition.count && last_condition.count < V_MAX_TESTS)
        last_condition = v_both(last_condition, any_test());
    else if (kind != 1 || !last_condition.count)
        last_condition = any_test();
    return draw(4) ? last_condition : v_unless(last_condition);
}

static vec any_operation(vec x)
{
    static const float SLOPE[] = {1, 0.5f, 0, -0.25f, 0.125f, 1.5f};
    static const float OFFSET[] = {0, 0.75f, 1, 0.0625f, -1, 0.5f};
    enum vop op = V_MAD + draw(V_SUB - V_MAD + 1);
    if (op >= V_RECIPROCAL_SEED && op <= V_IMUL_HIGH && !sfpu_has(SFPU_EXTENSIONS))
        op = V_MAD;
    vec in[] = {x, any_constant(), any_constant()};

    in[1] = op == V_ADD_EXPONENT ? v_bits(draw(256)) : any_operand();
    in[2] = any_operand();
    if (op != V_ADD_EXPONENT && vop_operands(op) > 1 && draw(2)) {
        in[0] = in[1];
        in[1] = x;
    }
    if (op == V_LUT3 || op == V_LUT6)
        return sfpasm_lookup(V_SITE, op, x, SLOPE, OFFSET);
    if (op == V_MIN && draw(2))
        return v_sub(v_max(in[0], in[1]), v_min(in[0], in[1]));
    return sfpasm_operation(V_SITE, op == V_SELECT || !draw(3) ? V_MAD : op, in);
}

static vec sfpu_random(vec first, vec second)
{
    state = graph_seed;
    last_condition = (vcond){0};
    operands[0] = first;
    operands[1] = second;
    for (int i = 0; i < POOL; i++)
        pool[i] = operands[i % 2];
    for (unsigned steps = 1 + draw(40), width = 1 + draw(POOL); steps; steps--) {
        vec *x = &pool[draw(width)];
        if (draw(4)) {
            *x = any_operation(*x);
            last_condition.count = 0;
            continue;
        }
        vcond condition = any_condition();
        vec other = draw(2) ? any_operation(*x) : any_operand();
        *x = v_select(condition, other, *x);
    }
    return v_xor(v_xor(pool[0], pool[1]), pool[2]);
}

static SFPU_OP(random, .scalar = {.name = "scale", .type = SFPU_FLOAT, .initial = 0.3});

/* SFPASM_GRAPHS=FIRST,COUNT in the environment runs others than the first few. */
static void random_graphs_assemble(void **unused)
{
    char *range = getenv("SFPASM_GRAPHS");
    uint64_t first = range ? strtoull(range, &range, 0) : 0;
    uint64_t count = range && *range ? strtoull(range + 1, NULL, 0) : QUICK_GRAPHS;
    int most_passes = 0, row_counts = 0, twins = 0;

    (void)unused;
    for (graph_seed = first; graph_seed < first + count; graph_seed++) {
        cradle_dtype dtype = graph_seed % 2 ? SFPU_FP32 : KERNEL_FORMATS[graph_seed / 2 % KERNELS];
        if (range)
            print_message("graph %lu\n", (unsigned long)graph_seed);
        struct kernel *kernel = kernel_assemble_twins(&sfpu_op_random, dtype);
        twins += kernel->twin != NULL;
        most_passes = kernel->pass_count > most_passes ? kernel->pass_count : most_passes;
        for (int pass = 0; pass < kernel->pass_count; pass++)
            row_counts |= kernel->rows[pass];
        kernel_free(kernel);
    }
    /* The graphs reach long kernels, macros, and every way of interleaving. */
    assert_true(most_passes >= 3 && twins > 0);
    assert_int_equal(row_counts, 1 | 2 | 4);
}

static vec sfpu_cube(vec x)
{
    return v_mul(v_mul(x, x), x);
}

static SFPU_OP(cube, .reference = "x * x * x");

/* Checks cube's words in a child, after flipping these bits in its first MAD. */
static int status_of_check(uint32_t flipped)
{
    static struct trace trace, no_slow_path;
    int status;

    if (fork() == 0) {
        struct kernel *kernel = kernel_assemble(&sfpu_op_cube, SFPU_FP32, dtype_modes(SFPU_FP32));
        struct line *line = kernel->variants[0].lines;
        while (!ISA_IS(SFPMAD, line->word))
            line++;
        line->word ^= flipped;
        trace_op(&trace, (struct request){.op = &sfpu_op_cube, .dtype = SFPU_FP32});
        close(STDERR_FILENO);
        check_kernel(kernel, &trace, &no_slow_path.graph);
        _exit(kernel->slots == 4 ? 0 : 2);
    }
    wait(&status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : NONE;
}

static void a_word_that_differs_from_the_graph_is_caught(void **unused)
{
    (void)unused;
    assert_int_equal(status_of_check(0), 0);
    assert_int_equal(
        status_of_check(ISA(SFPMAD, .vc = SFPU_REG_ZERO) ^ ISA(SFPMAD, .vc = SFPU_REG_ONE)),
        EXIT_FAILURE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_graphs_assemble),
        cmocka_unit_test(a_word_that_differs_from_the_graph_is_caught),
    };

    sfpasm_choose_chip(sfpu_chip_named(CHIP_QUOTE(CRADLE_CHIP)));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
