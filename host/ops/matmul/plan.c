/* Tries grids of cores, blocks and chunks, and keeps the quickest by a rough count of cycles. */
#include "host/ops/matmul/plan.h"

#include <math.h>

enum { DST_TILES = 4, MOST_SIDE = 16, MOST_DEPTH = 32, BUFFERED_CHUNKS = 2 };

/* Cycles of the compute kernel, from its timelines on Wormhole. */
enum {
    PHASE_CYCLES = 17,    /* of a product of two tiles */
    UNPACK_CYCLES = 35,   /* a tile */
    ADD_CYCLES = 140,     /* adding a tile to the sums in L1 */
    FINISH_CYCLES = 90,   /* rounding one */
    HALF_CYCLES = 40,     /* between two halves of Dst */
    CHUNK_CYCLES = 300,   /* between two chunks */
    CHOICE_CYCLES = 1100, /* choosing a chunk's way, beside unpacking it */
    ONE_OFFSET_CYCLES = 34,
    OWN_OFFSET_CYCLES = 340,
    MAGNITUDE_CYCLES = 66,
    CHUNKS_ON_CREDIT = 7, /* for normal random values */
    FETCH_CYCLES = 900,   /* a chunk's latency, with its handshake */
};

static uint32_t divide_up(uint32_t value, uint32_t divisor)
{
    return (value + divisor - 1) / divisor;
}

/* In equal shares for `cores`, of parts no longer than `most`. */
static struct axis cut(uint32_t size, uint32_t cores, uint32_t most)
{
    uint32_t tiles = divide_up(size, TILE_SIDE), parts = divide_up(tiles, cores * most) * cores;
    return (struct axis){size, tiles, parts, parts ? divide_up(tiles, parts) : 1, cores, 0};
}

static const cradle_chip *chip_of(const struct product *product)
{
    return cradle_device_chip(cradle_tensor_device(product->out));
}

static bool takes_offsets(const struct product *product)
{
    return product->math == MATMUL_CHECKED && chip_of(product)->sums_need_offsets;
}

uint64_t plan_buffers(const struct product *product, const struct plan *plan,
                      cradle_buffer *buffers)
{
    uint32_t rows = plan->rows.most, columns = plan->columns.most;
    uint32_t block = divide_up(rows, plan->band_rows) * plan->band_rows * columns;
    for (int cb = CB_LEFT; cb <= CB_RIGHT; cb++) {
        cradle_dtype dtype = cradle_tensor_dtype(product->operands[cb]);
        uint32_t chunk = plan->depth.most * (cb == CB_LEFT ? rows : columns);
        buffers[cb] = (cradle_buffer){dtype, .pages = BUFFERED_CHUNKS * chunk};
        buffers[CB_LEFT_MAGNITUDES + cb] =
            takes_offsets(product) ? (cradle_buffer){dtype, .pages = chunk} : (cradle_buffer){0};
    }
    buffers[CB_SUMS] = (cradle_buffer){CRADLE_FP32, .pages = block};
    buffers[CB_OUT] = (cradle_buffer){cradle_tensor_dtype(product->out), .pages = block};
    buffers[CB_BOUNDS] = (cradle_buffer){CRADLE_FP32, .pages = BOUNDS};
    uint64_t bytes = 0;
    for (int cb = 0; cb <= CB_BOUNDS; cb++)
        bytes += (uint64_t)buffers[cb].pages * cradle_page_bytes(buffers[cb].dtype);
    return bytes;
}

/* For one block, with all its operands at hand. */
static double compute_cycles(const struct product *product, const struct plan *plan)
{
    double rows = plan->rows.most, columns = plan->columns.most, tiles = rows * columns;
    double bands = divide_up(plan->rows.most, plan->band_rows);
    double runs = divide_up(plan->columns.most, plan->run_columns);
    double chunks = plan->depth.parts, depth = plan->depth.tiles / chunks;
    double unpacking = depth * UNPACK_CYCLES * (rows * runs + columns * bands);
    double chunk =
        fmax(depth * tiles * PHASE_CYCLES * plan->phases, unpacking) + bands * runs * HALF_CYCLES;
    double cycles = chunks * (fmax(chunk, tiles * ADD_CYCLES) + CHUNK_CYCLES);
    if (chunks > 1)
        cycles += tiles * FINISH_CYCLES;
    if (product->math == MATMUL_CHECKED)
        cycles += chunks * (CHOICE_CYCLES + (rows + columns) * depth * UNPACK_CYCLES);
    if (takes_offsets(product)) {
        double own = ceil(chunks / (1 + CHUNKS_ON_CREDIT));
        cycles += own * (unpacking + tiles * OWN_OFFSET_CYCLES + CHUNK_CYCLES +
                         (rows + columns) * depth * MAGNITUDE_CYCLES) +
                  (chunks - own) * tiles * ONE_OFFSET_CYCLES;
    }
    return cycles;
}

static void estimate(const struct product *product, struct plan *plan)
{
    const cradle_chip *chip = chip_of(product);
    double link = chip->bytes_a_cycle.noc_link;
    double memory = chip->dram_banks * chip->bytes_a_cycle.dram_read;
    double blocks = (double)product->matrices * plan->rows.parts * plan->columns.parts;
    double cores = plan->loners * plan->rows.cores * plan->columns.cores;
    double turns = ceil(blocks / cores), chunks = plan->depth.parts;

    /* A sender reads a chunk and then multicasts it. */
    double read[OPERANDS], feeding = 0;
    for (int cb = CB_LEFT; cb <= CB_RIGHT; cb++) {
        const struct axis *own = cb == CB_LEFT ? &plan->rows : &plan->columns;
        double sharers = cb == CB_LEFT ? plan->columns.cores : plan->rows.cores;
        double bytes = (double)plan->depth.tiles * own->tiles / own->parts *
                       cradle_page_bytes(cradle_tensor_dtype(product->operands[cb]));
        read[cb] = blocks * bytes / sharers;
        feeding = fmax(feeding, bytes / link * (sharers > 1 ? 2 : 1) + chunks * FETCH_CYCLES);
    }
    plan->reader_operand = read[CB_RIGHT] > read[CB_LEFT] ? CB_RIGHT : CB_LEFT;
    /* The writer's NoC brings everything down the two columns of DRAM. */
    double reading = fmax((read[CB_LEFT] + read[CB_RIGHT]) / memory,
                          read[OPERANDS - 1 - plan->reader_operand] / (3 * link));
    double writing = (double)cradle_tensor_pages(product->out) *
                     cradle_page_bytes(cradle_tensor_dtype(product->out)) / memory;
    double moving = fmax(turns * feeding, reading),
           computing = turns * compute_cycles(product, plan);

    /* Nothing overlaps the first chunk's way in, nor much the last block's way out. */
    double steps = turns * chunks;
    plan->cycles = fmax(moving + writing * (turns - 1) / turns, computing) +
                   fmin(moving, computing) / steps + writing / turns;
}

/* Two by two tiles in Dst need the fewest unpacked. */
static void shape_halves(struct plan *plan)
{
    uint32_t rows = plan->rows.most, columns = plan->columns.most;
    plan->band_rows = columns == 1 ? (rows < DST_TILES ? rows : DST_TILES) : rows == 1 ? 1 : 2;
    plan->run_columns = columns == 1 ? 1 : DST_TILES / plan->band_rows;
}

struct search {
    const struct product *product;
    uint64_t room;
    struct plan best;
};

static void try_chunks(struct search *search, struct plan plan)
{
    const struct product *product = search->product;
    uint64_t blocks = (uint64_t)product->matrices * plan.rows.parts * plan.columns.parts;
    uint64_t cores = product->most_cores;
    bool shares = plan.rows.cores * plan.columns.cores > 1;
    plan.loners = shares ? 1 : blocks < cores ? blocks : cores;
    shape_halves(&plan);
    for (uint32_t depth = 1; depth <= MOST_DEPTH; depth += divide_up(depth, 3)) {
        cradle_buffer buffers[CB_BOUNDS + 1];
        plan.depth = cut(product->depth, 1, depth);
        if (plan_buffers(product, &plan, buffers) > search->room)
            return;
        estimate(product, &plan);
        if (plan.cycles < search->best.cycles)
            search->best = plan;
        if (plan.depth.parts == 1)
            return;
    }
}

/* No part may be empty, since all the cores of a grid take every step. */
static void try_grid(struct search *search, uint32_t down, uint32_t across)
{
    struct plan plan = search->best;
    for (uint32_t rows = 1; rows <= MOST_SIDE; rows++) {
        plan.rows = cut(search->product->rows, down, rows);
        if (plan.rows.most != rows || plan.rows.parts > plan.rows.tiles)
            continue;
        for (uint32_t columns = 1; columns <= MOST_SIDE; columns++) {
            plan.columns = cut(search->product->columns, across, columns);
            if (plan.columns.most == columns && plan.columns.parts <= plan.columns.tiles)
                try_chunks(search, plan);
        }
    }
}

/* bfp8_b fits the first slice of SrcB, and of bf16 the fourth phase would add only 2^-11. */
static uint32_t phases_for(cradle_dtype left)
{
    return left == CRADLE_BFP8_B ? 2 : left == CRADLE_BF16 ? 3 : 4;
}

struct plan plan_product(const struct product *product)
{
    const cradle_chip *chip = chip_of(product);
    struct search search = {product,
                            cradle_l1_room(cradle_tensor_device(product->out)).size,
                            {.rows = cut(product->rows, 1, 1),
                             .columns = cut(product->columns, 1, 1),
                             .depth = cut(product->depth, 1, 1),
                             .band_rows = 1,
                             .run_columns = 1,
                             .phases = phases_for(cradle_tensor_dtype(product->operands[CB_LEFT])),
                             .cycles = INFINITY}};
    uint64_t tiles = cradle_tensor_pages(product->out), most = product->most_cores;
    search.best.loners = tiles < most ? tiles : most;
    if (product->math == MATMUL_ON_SFPU)
        return search.best;

    /* A grid lies as the chip's cores do, or it is one line through whole rows of them. */
    uint32_t width = chip->core_columns, height = chip->cores / width;
    for (uint32_t down = 1; down <= height; down++)
        for (uint32_t across = 1; across <= width && down * across <= most; across++)
            try_grid(&search, down, across);
    for (uint32_t line = 2 * width; line <= most; line += width) {
        try_grid(&search, 1, line);
        try_grid(&search, line, 1);
    }
    return search.best;
}
