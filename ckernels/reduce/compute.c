/* The layers, each as its passes over this core's part of a band. */
#include "llk/compute.h"
#include "ckernels/reduce/args.h"

#define ARGS ((const struct reduce_args *)get_args())

/* fp32's, and the most that a 16-bit format has. */
enum { ALL_BITS = 24, SHORT_BITS = 11 };

/* This band's, so far. */
static uint32_t passes;
static bool untilizes;

/* ---- A pass's blocks of tiles */

/* A 16-bit Dst rearranges 16-bit values without converting them. */
static void rearrange(bool to_tiles, uint32_t from_cb, uint32_t to_cb)
{
    uint32_t block = ARGS->block;
    dst_set_format(get_dataformat(from_cb));
    cb_wait_front(from_cb, block);
    cb_reserve_back(to_cb, block);
    if (to_tiles)
        tilize_block(from_cb, block, to_cb);
    else
        untilize_block(from_cb, block, to_cb);
    cb_pop_front(from_cb, block);
    cb_push_back(to_cb, block);
    dst_set_format(FORMAT_FP32);
}

/* A block that is short of tiles is filled up with whatever its buffer holds. */
static void untilize(uint32_t count)
{
    cb_reserve_back(CB_RESULTS, ARGS->block - count);
    cb_push_back(CB_RESULTS, ARGS->block - count);
    rearrange(false, CB_RESULTS, CB_OUT);
}

/* Calls `use` for each block, with its first page in CB_TILES and its first tile in the band. */
static void pass(void (*use)(uint32_t page, uint32_t tile, uint32_t count))
{
    uint32_t tile = ARGS->first_tile, end = tile + ARGS->tiles, block = ARGS->block;
    bool stays = ARGS->layer >= LAYER_SOFTMAX && ARGS->reads == 1;
    bool tilizes = ARGS->tilizes && !(stays && passes);
    for (uint32_t left = ARGS->blocks, page = 0; left; left--) {
        uint32_t count = min_u32(end - tile, block);
        if (tilizes)
            rearrange(true, CB_ROWS, CB_TILES);
        copy_tile_init(CB_TILES);
        cb_wait_front(CB_TILES, page + block);
        use(page, tile, count);
        if (UNLIKELY(untilizes) && count)
            untilize(count);
        tile += count;
        if (stays)
            page += block;
        else
            cb_pop_front(CB_TILES, block);
    }
    passes++;
}

/* ---- Padding, of the tile that is first in Dst */

/* Each row of the tensor ends in a face row with padding, and the band may end before the page. */
static void ignore_in_page(uint32_t tile)
{
    uint32_t groups = ARGS->input.tensor.columns / FACE_SIDE, ragged = ARGS->columns % FACE_SIDE;
    uint32_t first = tile * PAGE_FACE_ROWS, real = ARGS->lines - first;
    uint32_t next_end = ragged ? groups - 1 - first % groups : PAGE_FACE_ROWS;
    for (uint32_t face = 0, top = 0; face < TILE_FACES; face++, top += FACE_SIDE) {
        uint32_t ends = 0;
        for (; next_end < top + FACE_SIDE; next_end += groups)
            ends |= 1u << (next_end - top);
        if (ends)
            sfpu_reduce_ignore_in_face(0, face, ends, ragged);
        if (real < top + FACE_SIDE)
            sfpu_reduce_ignore_in_face(0, face, UINT32_MAX << (real - min_u32(real, top)), 0);
    }
}

static void ignore_in_tile(uint32_t tile)
{
    uint32_t across = ARGS->input.tensor.columns / TILE_SIDE, down = tile / across;
    uint32_t rows = ARGS->rows - down * TILE_SIDE;
    uint32_t columns = ARGS->columns - (tile - down * across) * TILE_SIDE;
    uint32_t missing = ARGS->rows * ARGS->columns - ARGS->input.length; /* of a wrapped row */
    if (columns < TILE_SIDE)
        sfpu_reduce_ignore(0, 0, columns);
    if (rows < TILE_SIDE)
        sfpu_reduce_ignore(0, rows, 0);
    if (rows <= TILE_SIDE && missing)
        sfpu_reduce_ignore(0, rows - 1, TILE_SIDE - missing);
}

static RARE void ignore_padding(uint32_t tile)
{
    uint32_t walk = ARGS->walk, length = ARGS->input.length;
    if (walk == WALK_ROWS)
        sfpu_reduce_ignore(0, 0, length % TILE_SIDE);
    else if (walk == WALK_COLUMNS)
        sfpu_reduce_ignore(0, length % TILE_SIDE, 0);
    else if (walk == WALK_TILES)
        ignore_in_tile(tile);
    else if (walk == WALK_PAGES)
        ignore_in_page(tile);
    else
        for (uint32_t face = length % TILE_FACES; face < TILE_FACES; face++)
            sfpu_reduce_ignore_in_face(0, face, UINT32_MAX, 0);
}

/* ---- Reductions */

static void take_in(uint32_t page, uint32_t tile, uint32_t count)
{
    uint32_t clean = min_u32(ARGS->clean_tiles - min_u32(ARGS->clean_tiles, tile), count);
    sfpu_reduce_block(CB_TILES, page, clean);
    for (uint32_t i = clean; i < count; i++) {
        tile_regs_acquire();
        copy_tile(CB_TILES, page + i, 0);
        ignore_padding(tile + i);
        sfpu_reduce_tiles(0, 1);
        tile_regs_commit();
        tile_regs_wait();
        tile_regs_release();
    }
}

/* Over several rows, indices count their padding too. */
static void take_in_with_indices(uint32_t page, uint32_t tile, uint32_t count)
{
    uint32_t walk = ARGS->walk, pitch = ARGS->input.tensor.columns;
    uint32_t step = walk == WALK_PAGES ? PAGE_VALUES : walk == WALK_FACES ? TILE_FACES : TILE_SIDE;
    uint32_t across = walk == WALK_TILES ? pitch / TILE_SIDE : UINT32_MAX;
    for (uint32_t run; count; count -= run, tile += run, page += run) {
        uint32_t down = tile / across, column = tile - down * across;
        sfpu_argmax_seek(down * TILE_SIDE * pitch + column * step, pitch);
        take_in(page, tile, run = min_u32(count, across - column));
    }
}

static void reduce(enum sfpu_reduce_op op)
{
    sfpu_reduce_begin(op);
    pass(op == SFPU_ARGMAX ? take_in_with_indices : take_in);
    sfpu_reduce_end();
}

/* Returns whether this core has the result of all the team's parts. */
static bool exchange(void)
{
    for (uint32_t round = 0; round < ARGS->rounds; round++) {
        sfpu_reduce_share(CB_SHARE);
        if (!ARGS->round[round].senders)
            return false;
        sfpu_reduce_merge(CB_SHARES, ARGS->round[round].senders);
    }
    return ARGS->layer >= LAYER_SOFTMAX || !ARGS->first_tile;
}

/* ---- The last pass, of the layers whose result has the input's shape */

static void give_softmax(uint32_t page, uint32_t tile, uint32_t count)
{
    (void)tile;
    sfpu_softmax_block(CB_TILES, page, count);
}

/* Where the parts stay in L1, the weights do too. */
static void keep_affine(uint32_t tile)
{
    bool weights = ARGS->weight.tensor.pages, biases = ARGS->bias.tensor.pages;
    bool stays = ARGS->reads == 1, any = weights || biases;
    uint32_t page = stays ? tile / AFFINE_TILES - ARGS->first_tile / AFFINE_TILES : 0;
    if (any)
        cb_wait_front(CB_AFFINE, page + 1);
    sfpu_normalize_affine(CB_AFFINE, page, weights, biases);
    if (any && !stays)
        cb_pop_front(CB_AFFINE, 1);
}

static void give_normalized(uint32_t page, uint32_t tile, uint32_t count)
{
    for (uint32_t run; count; count -= run, tile += run, page += run) {
        uint32_t first = tile % AFFINE_TILES;
        if (!first || tile == ARGS->first_tile)
            keep_affine(tile);
        run = min_u32(count, AFFINE_TILES - first);
        sfpu_normalize_block(CB_TILES, page, run, first, ARGS->affine_is_tiled);
    }
}

/* The next reads wait until all is written, since DRAM is slower while it does both. */
static void last_pass(void (*give)(uint32_t page, uint32_t tile, uint32_t count))
{
    untilizes = ARGS->tilizes;
    pass(give);
    if (ARGS->reads == 1)
        cb_pop_front(CB_TILES, ARGS->blocks * ARGS->block);
    untilizes = false;
}

/* ---- The layers */

static void sum(void)
{
    reduce(SFPU_SUM);
    if (exchange())
        sfpu_reduce_result();
}

static void mean(void)
{
    reduce(SFPU_SUM);
    if (exchange()) {
        sfpu_reduce_divide(ARGS->input.length);
        sfpu_reduce_result();
    }
}

static void amax(void)
{
    reduce(SFPU_MAX);
    if (exchange())
        sfpu_reduce_result();
}

static void argmax(void)
{
    reduce(SFPU_ARGMAX);
    if (exchange())
        sfpu_reduce_result();
}

/* Each core measures from its own maximum, and the exchange makes up for that. */
static void softmax(void)
{
    reduce(SFPU_MAX);
    sfpu_reduce_centre(ALL_BITS);
    reduce(SFPU_EXP_SUM);
    exchange();
    sfpu_softmax_init();
    last_pass(give_softmax);
}

/*
 * No value may lie nearer to the mean than the centre does, or the variance would cancel. For
 * 16-bit values the rounded mean is such a centre. For fp32 that takes one more pass.
 */
static void layer_norm(void)
{
    bool wide = ARGS->input.tensor.format == FORMAT_FP32;
    uint32_t count = min_u32(ARGS->tiles * TILE_SIDE, ARGS->columns - ARGS->first_tile * TILE_SIDE);
    reduce(SFPU_SUM);
    for (uint32_t centres = 1 + wide; centres; centres--) {
        sfpu_reduce_divide(count);
        sfpu_reduce_centre(wide ? ALL_BITS : SHORT_BITS);
        reduce(SFPU_MOMENTS);
    }
    sfpu_reduce_divide(count);
    exchange();
    sfpu_normalize_init(ARGS->eps);
    last_pass(give_normalized);
}

static void rms_norm(void)
{
    reduce(SFPU_SQUARES);
    exchange();
    sfpu_reduce_divide(ARGS->columns);
    sfpu_normalize_init(ARGS->eps);
    last_pass(give_normalized);
}

void kernel_main(void)
{
    static void (*const layers[])(void) = {
        [LAYER_SUM] = sum,          [LAYER_MEAN] = mean,       [LAYER_AMAX] = amax,
        [LAYER_ARGMAX] = argmax,    [LAYER_SOFTMAX] = softmax, [LAYER_LAYER_NORM] = layer_norm,
        [LAYER_RMS_NORM] = rms_norm};
    if (ARGS->layer == LAYER_PAD)
        return;
    init_sfpu(CB_TILES, ARGS->rounds ? CB_SHARE : CB_OUT);
    dst_set_format(FORMAT_FP32);
    sfpu_reduce_init(ARGS->walk, ARGS->tilizes && ARGS->layer >= LAYER_SOFTMAX ? CB_RESULTS : CB_OUT);
    for (uint32_t left = ARGS->bands; left; left--) {
        passes = 0;
        layers[ARGS->layer]();
    }
}
