/* Launches a plan, and converts round it what the kernels cannot take as it is. */
#include "host/base/float_bits.h"
#include "host/base/format.h"
#include "host/ops/reduce/plan.h"
#include "host/ops/relayout.h"

/* `length` is that of the axis. A tensor that is left out has no pages. */
static struct view view_of(const cradle_tensor *tensor, uint32_t length, bool whole_tiles)
{
    if (!tensor)
        return (struct view){0};
    struct tensor stored = *(const struct tensor *)cradle_tensor_descriptor(tensor);
    uint32_t packet = cradle_device_chip(cradle_tensor_device(tensor))->noc_packet_bytes;
    bool wrapped = stored.layout == LAYOUT_TILED && cradle_tensor_shape(tensor)->rank <= 1;
    return (struct view){.tensor = stored,
                         .length = length,
                         .is_wrapped = wrapped,
                         .whole_tiles = whole_tiles,
                         .packet_rows = packet / cradle_page_bytes(stored.format) * PAGE_FACE_ROWS,
                         .over_chunk_pages = divide_up(1u << 31, stored.chunk_pages),
                         .over_banks = divide_up(1u << 31, stored.banks)};
}

static uint32_t columns_of(const cradle_shape *shape)
{
    return shape->rank ? (uint32_t)shape->size[shape->rank - 1] : 1;
}

static cradle_status run(cradle_program *program, const struct reduce_plan *plan)
{
    static const uint32_t zeros[REDUCE_SEMAPHORES];
    struct reduce_args args[CRADLE_MAX_CORES];
    cradle_launch launch = {.core_count = (int)(plan->teams * plan->team_size),
                            .semaphore_count = REDUCE_SEMAPHORES,
                            .semaphores = zeros,
                            .arg_count = sizeof *args / sizeof(uint32_t),
                            .args = (const uint32_t *)args,
                            .add_stats = true};
    for (int cb = 0; cb < REDUCE_BUFFERS; cb++)
        launch.buffers[cb] = plan->buffers[cb];
    reduce_assign(plan, args);
    return cradle_program_launch(program, &launch);
}

static cradle_status run_layer(cradle_program *program, struct reduce_problem problem,
                               const cradle_tensor *const *operands, const cradle_tensor *output)
{
    const cradle_tensor *affine = operands[WEIGHT] ? operands[WEIGHT] : operands[BIAS];
    problem.input = cradle_tensor_config(operands[INPUT]);
    problem.out_dtype = cradle_tensor_dtype(output);
    problem.affine_dtype = affine ? cradle_tensor_dtype(affine) : 0;
    problem.l1_bytes = cradle_l1_room(cradle_tensor_device(output)).size;

    struct reduce_plan plan = reduce_plan(&problem);
    struct reduce_args *args = &plan.args;
    uint32_t length = args->input.length;
    args->input = view_of(operands[INPUT], length, plan.whole_tiles);
    args->output = reduce_keeps_shape(problem.layer) ? view_of(output, length, plan.whole_tiles)
                                                     : view_of(output, 1, false);
    if (plan.whole_tiles && args->walk != WALK_COLUMNS)
        args->input.band_pages = args->output.band_pages = plan.tiles;
    args->weight = view_of(operands[WEIGHT], 0, false);
    args->bias = view_of(operands[BIAS], 0, false);
    args->result_columns = columns_of(cradle_tensor_shape(output));
    args->affine_is_tiled = affine && cradle_tensor_config(affine).layout == CRADLE_TILED;
    args->eps = float_to_bits(problem.eps);
    return run(program, &plan);
}

/* Padding shares an exponent with real values in bfp8_b, so it has to be copies of those. */
static cradle_status pad(cradle_program *program, const cradle_tensor *tensor, uint32_t most_cores)
{
    int64_t values;
    uint32_t columns = columns_of(cradle_tensor_shape(tensor));
    TRY(cradle_shape_check(cradle_tensor_shape(tensor), NULL, &values));
    if (columns % BFP_GROUP == 0)
        return CRADLE_OK;
    struct reduce_plan plan = {.args = {.layer = LAYER_PAD,
                                        .rows = (uint32_t)(values / columns),
                                        .columns = columns,
                                        .output = view_of(tensor, 0, false)},
                               .bands = divide_up(values / columns, TILE_SIDE),
                               .team_size = 1,
                               .unit = 1,
                               .buffers[CB_OUT] = {CRADLE_FP32, .pages = 1}};
    plan.teams = plan.bands < most_cores ? plan.bands : most_cores;
    return run(program, &plan);
}

/* The kernels move bfp8_b only as whole pages, and take a weight and a bias as one page. */
static cradle_status convert(const struct reduce_problem *problem,
                             const cradle_tensor *const *operands, int operand,
                             cradle_tensor **made)
{
    const cradle_tensor *given = operands[operand];
    cradle_config needs = cradle_tensor_config(given);
    if (operand != INPUT && operands[WEIGHT] && operands[BIAS]) {
        needs.layout = cradle_tensor_config(operands[WEIGHT]).layout;
        needs.dtype = dtype_widest(cradle_tensor_dtype(operands[WEIGHT]),
                                   cradle_tensor_dtype(operands[BIAS]));
    }
    if (needs.dtype == CRADLE_BFP8_B && (operand != INPUT || !reduce_takes_whole_tiles(problem)))
        needs.dtype = CRADLE_BF16;
    return copy_if_misplaced(given, &needs, problem->most_cores, made);
}

/* The caller frees what is `made`: a copy of each operand that needs one, and then the result. */
static cradle_status convert_and_run(cradle_program *program, const struct reduce_problem *problem,
                                     const cradle_tensor *const *given,
                                     const cradle_result_info *described, cradle_tensor **made,
                                     cradle_tensor **result)
{
    cradle_device *device = cradle_tensor_device(given[INPUT]);
    cradle_config place = problem->input;
    int64_t values;
    TRY(cradle_shape_check(&described->shape, NULL, &values));
    bool writes_pages = reduce_keeps_shape(problem->layer) && reduce_takes_whole_tiles(problem) &&
                        columns_of(&described->shape) % BFP_GROUP == 0;
    bool rounds_later = described->dtype == CRADLE_BFP8_B && !writes_pages && values;
    cradle_tensor **output = rounds_later ? &made[OPERANDS] : result;
    place.dtype = rounds_later ? CRADLE_FP32 : described->dtype;
    TRY(cradle_tensor_create(device, &described->shape, &place, output));
    if (!values)
        return CRADLE_OK;

    const cradle_tensor *operands[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) {
        if (given[i])
            TRY(convert(problem, given, i, &made[i]));
        operands[i] = made[i] ? made[i] : given[i];
    }
    TRY(run_layer(program, *problem, operands, *output));
    if (!rounds_later)
        return CRADLE_OK;
    TRY(pad(program, *output, problem->most_cores));
    return op_convert(*output, CRADLE_BFP8_B, result);
}

cradle_status reduce_launch(const struct reduce_problem *problem, const char *package,
                            const cradle_tensor *const *operands,
                            const cradle_result_info *described, cradle_tensor **result)
{
    cradle_program *program;
    cradle_tensor *made[OPERANDS + 1] = {0};
    TRY(cradle_program_load(cradle_tensor_device(operands[INPUT]), package, &program));
    cradle_status status = convert_and_run(program, problem, operands, described, made, result);
    for (int i = 0; i <= OPERANDS; i++)
        cradle_tensor_free(made[i]);
    cradle_program_free(program);
    return status;
}
