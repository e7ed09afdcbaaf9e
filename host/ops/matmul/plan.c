/* Tries grids of cores, blocks and chunks, and keeps the quickest by a rough count of cycles. */
#include "host/ops/matmul/plan.h"

#include <math.h>

enum { DST_TILES = 4, MOST_SIDE = 16, MOST_DEPTH = 32, BOUNDS_BYTES = 16 };

/* Cycles of the kernels, from their timelines on Wormhole. */
enum {
    PHASE_CYCLES = 17,    /* of a product of two tiles */
    UNPACK_CYCLES = 35,   /* a tile */
    ADD_CYCLES = 140,     /* adding a tile to the sums in L1 */
    FINISH_CYCLES = 110,  /* rounding one */
    BAND_CYCLES = 1200,   /* changing over to that, and back */
    HALF_CYCLES = 150,    /* between two halves of Dst */
    CHUNK_CYCLES = 600,   /* between two chunks */
    CHOICE_CYCLES = 1500, /* measuring a chunk and choosing its way, beside unpacking it */
    ONE_OFFSET_CYCLES = 34,
    OWN_OFFSET_CYCLES = 290,
    LEAST_CYCLES = 160,
    MAGNITUDE_CYCLES = 90,
    MAGNITUDES_CYCLES = 2000, /* a chunk's changes of format */
    FETCH_CYCLES = 1200,      /* a chunk's latency, with its handshake */
    PAD_ROWS_CYCLES = 450,    /* of a tile */
    PAD_COLUMNS_CYCLES = 1800,
    PADDING_CYCLES = 4500, /* a launch for that */
    ROW_CYCLES = 80,       /* asking for a row of its tiles */
};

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

static uint32_t most_lines(const struct plan *plan, int which)
{
    return which == LEFT ? plan->rows.most : plan->columns.most;
}

static uint32_t sharers_of(const struct plan *plan, int which)
{
    return which == LEFT ? plan->columns.cores : plan->rows.cores;
}

struct measuring plan_measuring(const struct product *product, const struct plan *plan, int which)
{
    uint32_t sharers = plan->shares_bounds ? sharers_of(plan, which) : 1,
             all = most_lines(plan, which);
    uint32_t lines = divide_up(all, sharers < MOST_MEASURERS ? sharers : MOST_MEASURERS);
    return (struct measuring){.step = which == LEFT ? 1 : chip_of(product)->core_columns,
                              .sharers = sharers,
                              .measurers = divide_up(all, lines),
                              .lines = lines};
}

uint32_t plan_chunks(const struct plan *plan, uint32_t tiles)
{
    return 1 + (tiles > plan->lead ? divide_up(tiles - plan->lead, plan->depth.most) : 0);
}

uint64_t plan_buffers(const struct product *product, const struct plan *plan,
                      cradle_buffer *buffers)
{
    uint32_t block =
        divide_up(plan->rows.most, plan->band_rows) * plan->band_rows * plan->columns.most;
    const cradle_buffer none = {0};
    for (int which = 0; which < OPERANDS; which++) {
        const cradle_buffer chunk = {cradle_tensor_dtype(product->operands[which]),
                                     .pages = plan->depth.most * most_lines(plan, which)};
        for (uint32_t slot = 0; slot < MOST_SLOTS; slot++)
            buffers[chunk_cb(slot, which)] = slot < plan->slots ? chunk : none;
        buffers[CB_MAGNITUDES + which] = takes_offsets(product) ? chunk : none;
    }
    buffers[CB_SUMS] = (cradle_buffer){CRADLE_FP32, .pages = block};
    buffers[CB_OUT] = (cradle_buffer){cradle_tensor_dtype(product->out), .pages = block};
    buffers[CB_CREDIT] = (cradle_buffer){CRADLE_FP32, .pages = 1};
    buffers[CB_OWN_BOUNDS] = (cradle_buffer){CRADLE_FP32, .pages = OPERANDS};
    buffers[CB_MAIL] = (cradle_buffer){CRADLE_INT32, MOST_SLOTS, .page_bytes = sizeof(struct mail)};
    buffers[CB_BOUNDS] = (cradle_buffer){CRADLE_INT32, 1, .page_bytes = BOUNDS_BYTES};
    uint64_t bytes = 0;
    for (const cradle_buffer *buffer = buffers; buffer < buffers + MATMUL_BUFFERS; buffer++)
        bytes += (uint64_t)buffer->pages *
                 (buffer->page_bytes ? buffer->page_bytes : cradle_page_bytes(buffer->dtype));
    return bytes;
}

/*
 * The depth of a chunk that earns credit for all a block's, if the values are normal random ones,
 * twice over. Their least sum of magnitudes is then about 14 for each tile of depth, less 9. See
 * ckernels/matmul/compute/ways.c for the cost.
 */
static double depth_to_earn(const struct product *product, const struct plan *plan)
{
    double lines = sqrt(plan_measuring(product, plan, LEFT).lines *
                        plan_measuring(product, plan, RIGHT).lines);
    double offset = (64 * lines + 64) * plan->depth.most;
    double cost = 1e-4 * plan->phases * plan->depth.tiles * offset;
    return (2 * cost + 9) / 14;
}

/* For one block, with all its operands at hand. */
static double compute_cycles(const struct product *product, const struct plan *plan)
{
    double rows = plan->rows.most, columns = plan->columns.most, tiles = rows * columns;
    double bands = divide_up(plan->rows.most, plan->band_rows);
    double runs = divide_up(plan->columns.most, plan->run_columns);
    double chunks = plan->depth.parts, depth = plan->depth.tiles;
    double unpacking = UNPACK_CYCLES * (rows * runs + columns * bands); /* for a tile of depth */
    double products = depth * fmax(tiles * PHASE_CYCLES * plan->phases, unpacking) +
                      chunks * bands * runs * HALF_CYCLES;
    double cycles = chunks * CHUNK_CYCLES;
    if (product->math == MATMUL_CHECKED) {
        uint32_t lines =
            plan_measuring(product, plan, LEFT).lines + plan_measuring(product, plan, RIGHT).lines;
        cycles += chunks * CHOICE_CYCLES + lines * depth * UNPACK_CYCLES;
    }
    if (takes_offsets(product)) {
        double earned = chunks > 1 ? fmax(plan->lead, depth_to_earn(product, plan)) : depth;
        double times = ceil(earned / plan->depth.most);
        cycles += earned * (unpacking + (rows + columns) * MAGNITUDE_CYCLES) +
                  times * (MAGNITUDES_CYCLES + tiles * (chunks > 1 ? LEAST_CYCLES : 0));
        products += tiles * (chunks > 1 ? chunks * ONE_OFFSET_CYCLES : OWN_OFFSET_CYCLES);
    }
    return cycles + fmax(products, chunks * tiles * ADD_CYCLES) +
           (chunks > 1 ? tiles * FINISH_CYCLES + bands * BAND_CYCLES : 0);
}

/* The share of DRAM's banks that a left chunk this deep lies in. Rows may all start in a few. */
static double spread_of(const struct product *product, uint32_t depth)
{
    const struct tensor *left = cradle_tensor_descriptor(product->operands[LEFT]);
    uint32_t pitch = left->columns / TILE_SIDE, starts = 1;
    if (left->memory != MEMORY_DRAM || pitch % left->chunk_pages)
        return 1;
    while (starts * (pitch / left->chunk_pages) % left->banks)
        starts++;
    return fmin(1, (double)starts * divide_up(depth, left->chunk_pages) / left->banks);
}

static double blocks_of(const struct product *product, const struct plan *plan)
{
    return (double)product->matrices * plan->rows.parts * plan->columns.parts;
}

/* The most blocks that one core makes. */
static double turns_of(const struct product *product, const struct plan *plan)
{
    return ceil(blocks_of(product, plan) / (plan->loners * plan->rows.cores * plan->columns.cores));
}

static void estimate(const struct product *product, struct plan *plan)
{
    const cradle_chip *chip = chip_of(product);
    double link = chip->bytes_a_cycle.noc_link;
    double memory = chip->dram_banks * chip->bytes_a_cycle.dram_read;
    double blocks = blocks_of(product, plan), turns = turns_of(product, plan);
    double chunks = plan->depth.parts, depth = plan->depth.tiles;

    /* For a block: the most that one core reads and multicasts, and all that is read. */
    double own = 0, sent = 0, all[OPERANDS];
    bool has_two_senders = plan->rows.cores > 1 && plan->columns.cores > 1;
    for (int which = 0; which < OPERANDS; which++) {
        const struct axis *axis = which == LEFT ? &plan->rows : &plan->columns;
        double line = depth * cradle_page_bytes(cradle_tensor_dtype(product->operands[which]));
        double asking = ROW_CYCLES * (which == LEFT ? chunks * axis->most : depth);
        double reading = fmax(line * axis->most / link, asking);
        own = has_two_senders ? fmax(own, reading) : own + reading;
        sent = fmax(sent, sharers_of(plan, which) > 1 ? line * axis->most / link : 0);
        all[which] =
            product->slices * blocks * line * axis->tiles / axis->parts / sharers_of(plan, which);
    }
    double reading = fmax(turns * (own + chunks * FETCH_CYCLES),
                          (all[LEFT] / spread_of(product, plan->depth.most) + all[RIGHT]) / memory);
    double feeding = reading + turns * sent * (plan->slots > 2 ? 0.5 : 1);
    double writing = (double)cradle_tensor_pages(product->out) *
                     cradle_page_bytes(cradle_tensor_dtype(product->out)) / memory;
    writing = fmax(writing, turns * plan->rows.most * plan->columns.most *
                                cradle_page_bytes(cradle_tensor_dtype(product->out)) / link);
    double computing = turns * compute_cycles(product, plan);

    /* With two slots, a chunk has from the end of one chunk to the last band of the next. */
    double bands = divide_up(plan->rows.most, plan->band_rows);
    double moving = feeding + writing * (turns - 1) / turns;
    if (plan->slots == 2 && plan->shares_bounds)
        moving += computing / bands;

    /* Nothing overlaps the first chunk's way in, and the last band or more has yet to go out. */
    double crowded = (all[LEFT] / spread_of(product, plan->lead) + all[RIGHT]) / memory / turns;
    double first = (fmax(own, crowded) + sent) * plan->lead / depth;
    moving += first - feeding / turns * plan->lead / depth;
    double last = computing / turns * plan->depth.most / depth;
    /* The second is asked for late, and comes slowly since all cores ask at once. */
    double second = 1.5 * (reading / turns + sent) * fmin(plan->depth.most, depth - plan->lead);
    double stall = fmax(0, (second - computing / turns * plan->lead) / depth -
                               (takes_offsets(product) ? MAGNITUDES_CYCLES + CHOICE_CYCLES : 0));
    plan->cycles = fmax(moving + last, first + stall + computing) +
                   fmax(writing / turns - last * (bands - 1) / bands, writing / turns / bands);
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

/* With as many slots as fit. Returns false if not even two do. */
static bool try_depth(struct search *search, struct plan plan)
{
    cradle_buffer buffers[MATMUL_BUFFERS];
    for (plan.slots = MOST_SLOTS; plan_buffers(search->product, &plan, buffers) > search->room;)
        if (--plan.slots < 2)
            return false;
    plan.depth.parts = plan_chunks(&plan, plan.depth.tiles);
    estimate(search->product, &plan);
    if (plan.cycles < search->best.cycles)
        search->best = plan;
    return true;
}

/* A short first chunk is soon there, and earns credit cheaply. */
static void try_chunks(struct search *search, struct plan plan)
{
    const struct product *product = search->product;
    uint64_t blocks = (uint64_t)product->matrices * plan.rows.parts * plan.columns.parts;
    uint64_t cores = product->most_cores / product->slices;
    bool shares = plan.rows.cores * plan.columns.cores > 1;
    plan.loners = shares ? 1 : blocks < cores ? blocks : cores;
    plan.writer_operand = plan.columns.cores > 1 ? LEFT : RIGHT;
    shape_halves(&plan);
    /* Bounds go round while the last band is multiplied, and few lines are not worth that. */
    plan.shares_bounds = product->math == MATMUL_CHECKED && shares && !plan.is_line &&
                         plan.rows.most * plan.columns.most > DST_TILES;
    uint32_t tiles = plan.depth.tiles;
    for (uint32_t depth = 1; depth <= MOST_DEPTH && depth <= tiles; depth++) {
        plan.depth.most = depth;
        double earning = takes_offsets(product) ? ceil(depth_to_earn(product, &plan)) : 0;
        plan.lead = depth == tiles ? depth : fmin(fmax(earning, 2), depth);
        if (!try_depth(search, plan))
            return;
        plan.lead = depth;
        try_depth(search, plan);
    }
}

/* No part may be empty, since all the cores of a grid take every step. */
static void try_grid(struct search *search, uint32_t down, uint32_t across, bool is_line)
{
    struct plan plan = search->best;
    plan.is_line = is_line;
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

static bool should_pad_first(const struct product *product, const struct plan *plan, int which)
{
    const struct axis *axis = which == LEFT ? &plan->rows : &plan->columns;
    if (product->is_padded[which] || !(axis->size % (which == LEFT ? TILE_SIDE : FACE_SIDE)))
        return false;
    double edges = (double)cradle_tensor_pages(product->operands[which]) / axis->tiles;
    double edge_turns = ceil(turns_of(product, plan) * axis->cores / axis->parts);
    double saved = edge_turns * plan->depth.tiles - ceil(edges / product->most_cores);
    return saved * (which == LEFT ? PAD_ROWS_CYCLES : PAD_COLUMNS_CYCLES) > 2 * PADDING_CYCLES;
}

/* In fp32 there is no error to spare for the sum of the slices. */
uint32_t plan_slices(const struct product *product)
{
    enum { STEP_CYCLES = 290, SUM_CYCLES = 16000, TERM_CYCLES = 450, SHORTEST = 16 };
    uint64_t tiles = (uint64_t)product->matrices * divide_up(product->rows, TILE_SIDE) *
                     divide_up(product->columns, TILE_SIDE);
    uint32_t depth = divide_up(product->depth, TILE_SIDE), most = product->most_cores / tiles;
    if (most < 2 || depth < SHORTEST || cradle_tensor_dtype(product->operands[LEFT]) == CRADLE_FP32)
        return 1;
    uint32_t length = fmax(divide_up(depth, most), SHORTEST), slices = divide_up(depth, length);
    uint64_t saved = (uint64_t)(depth - length) * STEP_CYCLES;
    return saved > SUM_CYCLES + slices * tiles * TERM_CYCLES ? slices : 1;
}

struct plan plan_product(const struct product *product)
{
    const cradle_chip *chip = chip_of(product);
    struct search search = {
        product,
        cradle_l1_room(cradle_tensor_device(product->out)).size,
        {.rows = cut(product->rows, 1, 1),
         .columns = cut(product->columns, 1, 1),
         .depth = cut(divide_up(divide_up(product->depth, TILE_SIDE), product->slices) * TILE_SIDE,
                      1, 1),
         .lead = 1,
         .slots = 2,
         .band_rows = 1,
         .run_columns = 1,
         .phases = phases_for(cradle_tensor_dtype(product->operands[LEFT])),
         .cycles = INFINITY}};
    uint64_t tiles = cradle_tensor_pages(product->out) / product->slices;
    uint64_t most = product->most_cores / product->slices;
    search.best.loners = tiles < most ? tiles : most;
    if (product->math == MATMUL_ON_SFPU)
        return search.best;

    /* A grid lies as the chip's cores do, or it is one line through whole rows of them. */
    uint32_t width = chip->core_columns, height = chip->cores / width;
    most = product->slices > 1 ? 1 : most;
    for (uint32_t down = 1; down <= height; down++)
        for (uint32_t across = 1; across <= width && down * across <= most; across++)
            try_grid(&search, down, across, false);
    for (uint32_t line = 2 * width; line <= most; line += width) {
        try_grid(&search, 1, line, true);
        try_grid(&search, line, 1, true);
    }
    for (int which = 0; which < OPERANDS; which++)
        search.best.pads_first[which] = should_pad_first(product, &search.best, which);
    return search.best;
}
