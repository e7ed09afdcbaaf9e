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
    if (plan->rows.cores <= chip->cores / width && plan->columns.cores <= width)
        return row * width + column;
    /* A line goes down the columns, or each column would read from only a few banks. */
    return (row + column) % height * width + (row + column) / height;
}

/* Senders lie on two diagonals, so that their reads share few links. */
static void place_in_grid(struct matmul_args *args, const struct plan *plan,
                          const cradle_chip *chip, uint32_t row, uint32_t column)
{
    uint32_t down = plan->rows.cores, across = plan->columns.cores;
    struct operand *left = &args->operands[CB_LEFT], *right = &args->operands[CB_RIGHT];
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
}

cradle_status launch_product(const struct product *product)
{
    cradle_device *device = cradle_tensor_device(product->out);
    const cradle_chip *chip = cradle_device_chip(device);
    const struct plan plan = plan_product(product);
    uint32_t across = plan.columns.cores, grid = plan.rows.cores * across;
    struct matmul_args common = {.out = stored(product->out),
                                 .rows = plan.rows,
                                 .columns = plan.columns,
                                 .depth = plan.depth,
                                 .batch_axes = product->batch_axes,
                                 .step = plan.loners,
                                 .end = product->matrices *
                                        (plan.rows.parts * plan.columns.parts / grid),
                                 .band_rows = plan.band_rows,
                                 .run_columns = plan.run_columns,
                                 .math = product->math,
                                 .phases = plan.phases,
                                 .reader_operand = plan.reader_operand};
    for (int cb = CB_LEFT; cb <= CB_RIGHT; cb++)
        common.operands[cb] =
            (struct operand){stored(product->operands[cb]), .is_padded = product->is_padded[cb]};

    struct matmul_args args[CRADLE_MAX_CORES];
    int cores[CRADLE_MAX_CORES];
    cradle_launch launch = {.core_count = (int)(grid * plan.loners),
                            .cores = cores,
                            .semaphore_count = OPERANDS * OPERAND_SEMAPHORES,
                            .semaphores = (const uint32_t[OPERANDS * OPERAND_SEMAPHORES]){0},
                            .common_arg_count = product->batch_axes * BATCH_WORDS,
                            .common_args = product->batch[0],
                            .arg_count = sizeof *args / sizeof(uint32_t),
                            .args = (const uint32_t *)args,
                            .add_stats = true};
    plan_buffers(product, &plan, launch.buffers);
    for (int i = 0; i < launch.core_count; i++) {
        args[i] = common;
        if (grid > 1) {
            cores[i] = (int)core_at(&plan, chip, i / across, i % across);
            place_in_grid(&args[i], &plan, chip, i / across, i % across);
        } else {
            args[i].first = args[i].operands[CB_LEFT].sender = args[i].operands[CB_RIGHT].sender =
                cores[i] = i;
        }
    }
    cradle_program *program;
    TRY(cradle_program_load(device, "matmul", &program));
    cradle_status status = cradle_program_launch(program, &launch);
    cradle_program_free(program);
    return status;
}
