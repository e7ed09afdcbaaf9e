/* The host's half of ckernels/matmul. */
#include "host/ops/matmul/plan.h"

static struct tensor stored(const cradle_tensor *tensor)
{
    return *(const struct tensor *)cradle_tensor_descriptor(tensor);
}

/* The core at a place of the grid. */
static uint32_t core_at(const struct plan *plan, const cradle_chip *chip, uint32_t row,
                        uint32_t column)
{
    uint32_t width = chip->core_columns, height = plan->rows.cores * plan->columns.cores / width;
    if (!plan->is_line)
        return row * width + column;
    /* A line goes down the columns, or each column would read from only a few banks. */
    return (row + column) % height * width + (row + column) / height;
}

/*
 * Senders lie on two diagonals, so that their reads share few links. The operands' ranks go round
 * in opposite ways, so that few cores measure both.
 */
static void place_in_grid(struct matmul_args *args, const struct plan *plan,
                          const cradle_chip *chip, uint32_t row, uint32_t column)
{
    uint32_t down = plan->rows.cores, across = plan->columns.cores;
    struct operand *left = &args->operands[LEFT], *right = &args->operands[RIGHT];
    args->rows.own = row;
    args->columns.own = column;
    left->sender = core_at(plan, chip, row, row % across);
    left->corner = core_at(plan, chip, row, 0);
    left->opposite = core_at(plan, chip, row, across - 1);
    left->receivers = across - 1;
    right->sender = core_at(plan, chip, (column + down / 2) % down, column);
    right->corner = core_at(plan, chip, 0, column);
    right->opposite = core_at(plan, chip, down - 1, column);
    right->receivers = down - 1;
    if (!plan->shares_bounds)
        return;
    left->measuring.first = left->corner;
    left->measuring.rank = (column + across - row % across) % across;
    right->measuring.first = right->corner;
    right->measuring.rank = (row + down - 1 - column % down) % down;
}

static struct matmul_args common_args(const struct product *product, const struct plan *plan)
{
    uint32_t grid = plan->rows.cores * plan->columns.cores;
    struct matmul_args args = {.out = stored(product->out),
                               .rows = plan->rows,
                               .columns = plan->columns,
                               .depth = plan->depth,
                               .slots = plan->slots,
                               .batch_axes = product->batch_axes,
                               .step = plan->loners,
                               .end = product->matrices *
                                      (plan->rows.parts * plan->columns.parts / grid),
                               .band_rows = plan->band_rows,
                               .run_columns = plan->run_columns,
                               .math = product->math,
                               .phases = plan->phases,
                               .shares_bounds = plan->shares_bounds,
                               .writer_operand = plan->writer_operand};
    args.depth.size = product->depth;
    args.depth.tiles = divide_up(product->depth, TILE_SIDE);
    for (int which = 0; which < OPERANDS; which++)
        args.operands[which] =
            (struct operand){stored(product->operands[which]),
                             .is_padded = product->is_padded[which] || plan->pads_first[which],
                             .measuring = plan_measuring(product, plan, which)};
    return args;
}

static void give_slice(struct matmul_args *args, const struct product *product,
                       const struct plan *plan, uint32_t slice)
{
    uint32_t first = slice * plan->depth.tiles, left = args->depth.tiles - first;
    args->slice = (struct span){first, left < plan->depth.tiles ? left : plan->depth.tiles};
    args->lead = plan->lead < args->slice.count ? plan->lead : args->slice.count;
    args->depth.parts = plan_chunks(plan, args->slice.count);
    args->out_matrix = slice * product->matrices;
}

/* With `pads`, all the cores that may be used do that alone. */
static cradle_status run(cradle_program *program, const struct product *product,
                         const struct plan *plan, uint32_t pads)
{
    const cradle_chip *chip = cradle_device_chip(cradle_tensor_device(product->out));
    uint32_t across = plan->columns.cores, grid = pads ? 1 : plan->rows.cores * across;
    struct matmul_args common = common_args(product, plan), args[CRADLE_MAX_CORES];
    common.pads = pads;
    common.step = pads ? (uint32_t)product->most_cores : plan->loners;
    int cores[CRADLE_MAX_CORES];
    cradle_launch launch = {.core_count = (int)(grid * common.step * (pads ? 1 : product->slices)),
                            .cores = cores,
                            .semaphore_count = MATMUL_SEMAPHORES,
                            .semaphores = (const uint32_t[MATMUL_SEMAPHORES]){0},
                            .common_arg_count = product->batch_axes * BATCH_WORDS,
                            .common_args = product->batch[0],
                            .arg_count = sizeof *args / sizeof(uint32_t),
                            .args = (const uint32_t *)args,
                            .add_stats = true};
    plan_buffers(product, plan, launch.buffers);
    for (int i = 0; i < launch.core_count; i++) {
        args[i] = common;
        args[i].first = i % common.step;
        give_slice(&args[i], product, plan, i / (grid * common.step));
        cores[i] = grid > 1 ? (int)core_at(plan, chip, i / across, i % across) : i;
        for (int which = 0; which < OPERANDS; which++)
            args[i].operands[which].sender = args[i].operands[which].measuring.first = cores[i];
        if (grid > 1)
            place_in_grid(&args[i], plan, chip, i / across, i % across);
    }
    return cradle_program_launch(program, &launch);
}

cradle_status launch_product(const struct product *product)
{
    const struct plan plan = plan_product(product);
    uint32_t pads = plan.pads_first[LEFT] << LEFT | plan.pads_first[RIGHT] << RIGHT;
    cradle_program *program;
    TRY(cradle_program_load(cradle_tensor_device(product->out), "matmul", &program));
    cradle_status status = pads ? run(program, product, &plan, pads) : CRADLE_OK;
    if (status == CRADLE_OK)
        status = run(program, product, &plan, 0);
    cradle_program_free(program);
    return status;
}
