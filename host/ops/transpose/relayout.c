/* The host's half of ckernels/transpose. */
#include "host/ops/relayout.h"

#include "ckernels/transpose/args.h"

/* Blocks are large, since DRAM is a third slower while it turns between reading and writing. */
enum { BLOCK_SIDE = 8, BUFFER_BLOCKS = 2 };

bool lies_in_tiles(int rank, cradle_layout layout, int64_t count, struct matrix_rows rows)
{
    return layout == CRADLE_TILED && rank > 1 && rows.interleaved <= 1 &&
           (count == 1 || rows.pitch % TILE_SIDE == 0);
}

static struct matrices describe(const cradle_tensor *tensor, int64_t count, struct matrix_rows rows,
                                int64_t height, int64_t width)
{
    int rank = cradle_tensor_shape(tensor)->rank;
    cradle_layout layout = cradle_tensor_config(tensor).layout;
    uint32_t group = rows.interleaved ? rows.interleaved : 1;
    return (struct matrices){.tensor = *(const struct tensor *)cradle_tensor_descriptor(tensor),
                             .lying = lies_in_tiles(rank, layout, count, rows) ? LIES_IN_TILES
                                      : layout == CRADLE_ROW_MAJOR             ? LIES_IN_ROWS
                                      : rank > 1                               ? LIES_IN_FACES
                                                                               : LIES_AS_VECTOR,
                             .rows = height,
                             .columns = width,
                             .group = group,
                             .group_pitch = rows.pitch * group,
                             .step = group};
}

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint64_t count_blocks(struct transpose_args *args, int64_t matrices)
{
    args->down = (tiles_for(args->from.rows) + args->height - 1) / args->height;
    args->across = (tiles_for(args->from.columns) + args->width - 1) / args->width;
    return (uint64_t)matrices * args->down * args->across;
}

/* Returns false if the block is one tile already. */
static bool halve_block(struct transpose_args *args)
{
    bool keeps_width = args->height >= args->width || (!args->transposes && args->height > 1);
    uint32_t *side = keeps_width ? &args->height : &args->width;
    bool can = *side > 1;
    *side = (*side + 1) / 2;
    return can;
}

static cradle_status launch_blocks(cradle_program *program, struct transpose_args common,
                                   int64_t matrices, int cores)
{
    struct transpose_args args[CRADLE_MAX_CORES];
    uint64_t blocks = count_blocks(&common, matrices);
    uint32_t tiles = common.height * common.width;
    cradle_dtype in = common.from.tensor.format, out = common.to.tensor.format;
    cradle_launch launch = {.core_count = blocks < (uint64_t)cores ? (int)blocks : cores,
                            .arg_count = sizeof *args / sizeof(uint32_t),
                            .args = (const uint32_t *)args,
                            .add_stats = true};
    launch.buffers[CB_IN] = (cradle_buffer){in, .pages = BUFFER_BLOCKS * tiles};
    if (common.computes)
        launch.buffers[CB_OUT] = (cradle_buffer){out, .pages = BUFFER_BLOCKS * tiles};
    if (common.transposes && is_row_major(&common.from))
        launch.buffers[CB_TILIZED] = (cradle_buffer){in, .pages = tiles};
    if (common.transposes && is_row_major(&common.to))
        launch.buffers[CB_TRANSPOSED] = (cradle_buffer){out, .pages = tiles};
    uint32_t slack = (common.height * TILE_SIDE + 1) * ROWS_ALIGNMENT;
    if (common.from.lying != LIES_IN_TILES)
        launch.buffers[CB_ASIDE] =
            (cradle_buffer){in, 1, .page_bytes = tiles * cradle_page_bytes(in) + slack};
    for (int core = 0; core < launch.core_count; core++) {
        args[core] = common;
        args[core].first = blocks * core / launch.core_count;
        args[core].end = blocks * (core + 1) / launch.core_count;
    }
    return cradle_program_launch(program, &launch);
}

static cradle_status copy(const cradle_tensor *input, const struct relayout *how,
                          const cradle_tensor *output)
{
    cradle_device *device = cradle_tensor_device(input);
    int cores = how->cores ? how->cores : cradle_device_chip(device)->cores;
    struct transpose_args args = {
        .from = describe(input, how->count, how->from, how->rows, how->columns),
        .to = describe(output, how->count, how->to, how->transposes ? how->columns : how->rows,
                       how->transposes ? how->rows : how->columns),
        .transposes = how->transposes};
    args.computes = how->transposes || is_row_major(&args.from) != is_row_major(&args.to) ||
                    cradle_tensor_dtype(input) != cradle_tensor_dtype(output);
    args.height = smaller(tiles_for(how->rows), BLOCK_SIDE);
    args.width = smaller(tiles_for(how->columns), BLOCK_SIDE);
    while (count_blocks(&args, how->count) < (uint64_t)cores && halve_block(&args))
        continue;

    /* A launch that does not fit has done nothing. */
    cradle_program *program;
    TRY(cradle_program_load(device, "transpose", &program));
    cradle_status status;
    do
        status = launch_blocks(program, args, how->count, cores);
    while (status == CRADLE_ERROR_MEMORY && halve_block(&args));
    cradle_program_free(program);
    return status;
}

/* bfp8_b moves only in whole tiles, since its exponents lie apart. Otherwise it is widened. */
static cradle_status copy_through(const cradle_tensor *input, const struct relayout *how,
                                  const cradle_shape *shape, cradle_config config,
                                  cradle_tensor **output, cradle_tensor **between)
{
    cradle_device *device = cradle_tensor_device(input);
    if (!how->count || !how->rows || !how->columns)
        return cradle_tensor_create(device, shape, &config, output);
    if (cradle_tensor_dtype(input) == CRADLE_BFP8_B &&
        (how->rows % TILE_SIDE ||
         !lies_in_tiles(cradle_tensor_shape(input)->rank, cradle_tensor_config(input).layout,
                        how->count, how->from))) {
        TRY(op_convert(input, CRADLE_BF16, &between[0]));
        input = between[0];
    }
    if (config.dtype != CRADLE_BFP8_B ||
        lies_in_tiles(shape->rank, config.layout, how->count, how->to)) {
        TRY(cradle_tensor_create(device, shape, &config, output));
        return copy(input, how, *output);
    }
    cradle_dtype dtype = cradle_tensor_dtype(input);
    config.dtype = dtype == CRADLE_BFP8_B ? CRADLE_BF16 : dtype;
    TRY(cradle_tensor_create(device, shape, &config, &between[1]));
    TRY(copy(input, how, between[1]));
    return op_convert(between[1], CRADLE_BFP8_B, output);
}

cradle_status relayout(const cradle_tensor *input, const struct relayout *how,
                       const cradle_shape *shape, const cradle_config *config,
                       cradle_tensor **output)
{
    cradle_tensor *between[2] = {0};
    cradle_status status = copy_through(input, how, shape, *config, output, between);
    cradle_tensor_free(between[0]);
    cradle_tensor_free(between[1]);
    return status;
}

cradle_status copy_if_misplaced(const cradle_tensor *input, const cradle_config *place, int cores,
                                cradle_tensor **copy)
{
    const cradle_config is = cradle_tensor_config(input);
    if (is.layout == place->layout)
        return is.dtype == place->dtype && is.memory == place->memory ? CRADLE_OK
                                                                      : op_copy(input, place, copy);
    const cradle_shape *shape = cradle_tensor_shape(input);
    struct relayout how = {1, 1, shape->rank ? shape->size[shape->rank - 1] : 1, .cores = cores};
    for (int axis = 0; axis < shape->rank - 1; axis++)
        how.rows *= shape->size[axis];
    return relayout(input, &how, shape, place, copy);
}

void arrange_in_tiles(const struct op_call *call, cradle_shape *shapes, cradle_config *config)
{
    (void)call, (void)shapes;
    config->layout = config->layout ? config->layout : CRADLE_TILED;
}

cradle_config place_of_result(const struct op_call *call, const cradle_tensor *input,
                              const cradle_result_info *described)
{
    cradle_config place = cradle_tensor_config(input);
    int cores = call->config.cores;
    place.dtype = described->dtype;
    place.cores = cores && cores < place.cores ? place.cores : cores;
    return place;
}
