/* The layers, each as its passes over this core's part of a band. */
#include "llk/compute.h"
#include "ckernels/reduce/args.h"

#define ARGS ((const struct reduce_args *)get_args())

/* fp32's, and the most that a 16-bit format has. */
enum { ALL_BITS = 24, SHORT_BITS = 11 };

/* Local RAM is quicker to read than the arguments. */
static struct part part;
static unsigned clean_tiles, ragged_across, tilizes;
static unsigned stays; /* the part is kept in CB_TILES for further passes */

/* ---- A pass's runs of tiles */

/* A 16-bit Dst rearranges 16-bit values without converting them. */
static __attribute__((noinline)) void rearrange(bool to_tiles, uint32_t from_cb, uint32_t to_cb)
{
    dst_set_format(get_dataformat(from_cb));
    cb_wait_front(from_cb, part.block);
    cb_reserve_back(to_cb, part.block);
    if (to_tiles)
        tilize_block(from_cb, part.block, to_cb);
    else
        untilize_block(from_cb, part.block, to_cb);
    cb_pop_front(from_cb, part.block);
    cb_push_back(to_cb, part.block);
    dst_set_format(FORMAT_FP32);
}

/* A run of `pages` has `count` tiles. It starts at `page` of its buffer, and `tile` of its band. */
struct run {
    uint32_t page, pages, tile, count;
};

/* Blocks that are short of tiles are filled up with whatever their buffer holds. */
INLINE void fill_up(uint32_t cb, struct run run)
{
    for (uint32_t left = COMPILE_FOR_PACK ? run.pages - run.count : 0; left; left--) {
        cb_reserve_back(cb, 1);
        cb_push_back(cb, 1);
    }
}

enum pass {
    FIRST_PASS = 1,
    LAST_PASS = 2,
    BY_OUT_BLOCKS = 4,
    /* Math waits for no pages, and its halves are the same with or without the blocks' ends. */
    MATH_RUNS_ON = 8,
};

/* A run is a block while the tiles are arriving. Once they are there, it is as long as it can be.
 */
INLINE void pass(uint32_t cb, unsigned kind, void (*use)(struct run run))
{
    bool arriving = kind & FIRST_PASS || !stays;
    bool by_blocks =
        arriving && !(COMPILE_FOR_MATH && kind & MATH_RUNS_ON && !(tilizes | ragged_across));
    for (uint32_t done = 0, offset = part.start; done < part.pages;) {
        uint32_t pages = by_blocks              ? part.block
                         : kind & BY_OUT_BLOCKS ? ARGS->out_block
                                                : part.pages - (done ? done : offset);
        uint32_t page = stays && !(kind & LAST_PASS) ? done : 0;
        if (UNLIKELY(tilizes) && arriving)
            rearrange(true, CB_ROWS, CB_TILES);
        if (cb == CB_TILES)
            copy_tile_init(cb);
        cb_wait_front(cb, page + pages);
        use((struct run){page, pages, part.first + offset, part_tiles(&part, offset, pages)});
        if (!stays || kind & LAST_PASS)
            cb_pop_front(cb, pages);
        offset = part_step(&part, offset, pages);
        done += pages;
    }
}

/* ---- Padding, of the tile that is first in Dst */

/* Each row of the tensor ends in a face row with padding, and the band may end before the page. */
static RARE void ignore_in_page(uint32_t tile)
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

static __attribute__((noinline)) void ignore_in_tile(uint32_t tile)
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

INLINE void ignore_faces_from(uint32_t face)
{
    sfpu_reduce_ignore(0, FACE_SIDE, face == TILE_FACES - 1 ? FACE_SIDE : 0);
    if (face == 1)
        sfpu_reduce_ignore(0, 0, FACE_SIDE);
}

INLINE void ignore_padding(uint32_t tile)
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
        ignore_faces_from(length % TILE_FACES);
}

/* How many tiles from this one on have none. Over a matrix, that goes by its rows of tiles. */
INLINE uint32_t count_clean(uint32_t tile)
{
    uint32_t left = clean_tiles - min_u32(clean_tiles, tile);
    return UNLIKELY(ragged_across) && left ? ragged_across - 1 - tile % ragged_across : left;
}

/* ---- Reductions */

/* Its exponentials, if those are kept, go to CB_EXPS. */
static __attribute__((noinline)) void take_in_padded(uint32_t page, uint32_t tile, bool keeps)
{
    if (keeps)
        pack_reconfig_data_format(CB_EXPS);
    tile_regs_acquire();
    copy_tile(CB_TILES, page, 0);
    ignore_padding(tile);
    sfpu_reduce_tiles(0, 1);
    tile_regs_commit();
    tile_regs_wait();
    if (keeps) {
        cb_reserve_back(CB_EXPS, 1);
        pack_tile(0, CB_EXPS);
        cb_push_back(CB_EXPS, 1);
    }
    tile_regs_release();
}

INLINE void take_in_and(struct run run, bool keeps)
{
    for (uint32_t count; run.count; run.count -= count, run.page += count, run.tile += count) {
        count = min_u32(count_clean(run.tile), run.count);
        if (UNLIKELY(!count)) {
            take_in_padded(run.page, run.tile, keeps);
            count = 1;
        } else if (keeps) {
            sfpu_exp_block(CB_TILES, run.page, count, CB_EXPS);
        } else {
            sfpu_reduce_block(CB_TILES, run.page, count);
        }
    }
}

INLINE void take_in(struct run run)
{
    take_in_and(run, false);
}

INLINE void take_in_and_keep(struct run run)
{
    take_in_and(run, true);
    fill_up(CB_EXPS, run);
}

/* Over several rows, indices count their padding too. */
INLINE void take_in_with_indices(struct run run)
{
    uint32_t walk = ARGS->walk, pitch = ARGS->input.tensor.columns;
    uint32_t step = walk == WALK_PAGES ? PAGE_VALUES : walk == WALK_FACES ? TILE_FACES : TILE_SIDE;
    uint32_t across = walk == WALK_TILES ? pitch / TILE_SIDE : UINT32_MAX;
    for (uint32_t left = run.count; left; left -= run.count) {
        uint32_t down = walk == WALK_TILES ? run.tile / across : 0,
                 column = run.tile - down * across;
        sfpu_argmax_seek(down * TILE_SIDE * pitch + column * step, pitch);
        run.count = min_u32(left, across - column);
        take_in(run);
        run.tile += run.count;
        run.page += run.count;
    }
}

static __attribute__((noinline)) void reduce(enum sfpu_reduce_op op, unsigned kind)
{
    sfpu_reduce_begin(op);
    pass(CB_TILES, (kind & FIRST_PASS) | MATH_RUNS_ON, take_in);
    sfpu_reduce_end();
}

INLINE uint32_t results_cb(void)
{
    return tilizes && ARGS->layer >= LAYER_SOFTMAX ? CB_RESULTS : CB_OUT;
}

/* Where the parts stay in L1, the weights do too. */
static __attribute__((noinline)) void keep_affine(uint32_t tile)
{
    bool weights = ARGS->weight.tensor.pages, biases = ARGS->bias.tensor.pages;
    bool any = weights || biases;
    uint32_t page = stays ? tile / AFFINE_TILES - part.first / AFFINE_TILES : 0;
    if (any)
        cb_wait_front(CB_AFFINE, page + 1);
    sfpu_normalize_affine(CB_AFFINE, page, weights, biases);
    if (any && !stays)
        cb_pop_front(CB_AFFINE, 1);
}

/*
 * Returns whether this core has the result of all the team's parts. A norm takes its first weights
 * while it waits.
 */
static bool exchange(void)
{
    bool is_norm = ARGS->layer >= LAYER_LAYER_NORM;
    if (is_norm && !ARGS->rounds)
        keep_affine(part.first + part.start);
    for (uint32_t round = 0, rounds = ARGS->rounds; round < rounds; round++) {
        uint32_t senders = ARGS->round[round].senders;
        sfpu_reduce_share(CB_SHARE);
        if (!senders)
            return false;
        if (is_norm && !round)
            keep_affine(part.first + part.start);
        if (COMPILE_FOR_PACK && round + 1 == rounds)
            pack_reconfig_data_format(results_cb());
        sfpu_reduce_merge(CB_SHARES, senders);
    }
    return !part.first;
}

/* ---- The last pass, of the layers whose result has the input's shape */

INLINE void finish_results(struct run run)
{
    fill_up(results_cb(), run);
    if (UNLIKELY(tilizes))
        rearrange(false, CB_RESULTS, CB_OUT);
}

INLINE void give_softmax(struct run run)
{
    sfpu_softmax_block(CB_EXPS, run.page, run.count);
    finish_results(run);
}

INLINE void give_softmax_anew(struct run run)
{
    sfpu_exp_block(CB_TILES, run.page, run.count, CB_EXPS);
    fill_up(CB_EXPS, run);
    cb_wait_front(CB_EXPS, run.pages);
    run.page = 0;
    give_softmax(run);
    cb_pop_front(CB_EXPS, run.pages);
}

INLINE void give_normalized(struct run run)
{
    uint32_t page = run.page, tile = run.tile;
    for (uint32_t count, left = run.count; left; left -= count, tile += count, page += count) {
        uint32_t first = tile % AFFINE_TILES;
        if ((!first || tile == part.first) && tile != part.first + part.start)
            keep_affine(tile);
        count = min_u32(left, AFFINE_TILES - first);
        sfpu_normalize_block(CB_TILES, page, count, first, ARGS->affine_is_tiled);
    }
    finish_results(run);
}

INLINE unsigned last_pass(void)
{
    return LAST_PASS | (tilizes || ARGS->out_block == 1 ? BY_OUT_BLOCKS : 0);
}

static void normalize(void)
{
    sfpu_normalize_init(ARGS->eps);
    pass(CB_TILES, last_pass(), give_normalized);
}

/* ---- The layers */

static void sum(void)
{
    reduce(SFPU_SUM, FIRST_PASS);
    if (exchange())
        sfpu_reduce_result();
}

static void mean(void)
{
    reduce(SFPU_SUM, FIRST_PASS);
    if (exchange()) {
        sfpu_reduce_divide(ARGS->input.length);
        sfpu_reduce_result();
    }
}

static void amax(void)
{
    reduce(SFPU_MAX, FIRST_PASS);
    if (exchange())
        sfpu_reduce_result();
}

static void argmax(void)
{
    sfpu_reduce_begin(SFPU_ARGMAX);
    pass(CB_TILES, FIRST_PASS, take_in_with_indices);
    sfpu_reduce_end();
    if (exchange())
        sfpu_reduce_result();
}

/* Each core measures from its own maximum, and the exchange makes up for that. */
static void softmax(void)
{
    bool keeps = ARGS->keeps_exps;
    reduce(SFPU_MAX, FIRST_PASS);
    sfpu_reduce_centre(ALL_BITS);
    if (keeps) {
        sfpu_reduce_begin(SFPU_EXP_SUM);
        pass(CB_TILES, LAST_PASS, take_in_and_keep);
        sfpu_reduce_end();
    } else {
        reduce(SFPU_EXP_SUM, 0);
    }
    exchange();
    sfpu_softmax_init();
    if (keeps)
        pass(CB_EXPS, last_pass(), give_softmax);
    else
        pass(CB_TILES, LAST_PASS | BY_OUT_BLOCKS, give_softmax_anew);
}

/*
 * No value may lie nearer to the mean than the centre does, or the variance would cancel. For
 * 16-bit values the rounded mean is such a centre. For fp32 that takes one more pass.
 */
static void layer_norm(void)
{
    bool wide = ARGS->input.tensor.format == FORMAT_FP32;
    uint32_t count = min_u32(part.tiles * TILE_SIDE, ARGS->columns - part.first * TILE_SIDE);
    reduce(SFPU_SUM, FIRST_PASS);
    for (uint32_t centres = 1 + wide; centres; centres--) {
        sfpu_reduce_divide(count);
        sfpu_reduce_centre(wide ? ALL_BITS : SHORT_BITS);
        reduce(SFPU_MOMENTS, 0);
    }
    sfpu_reduce_divide(count);
    exchange();
    normalize();
}

static void rms_norm(void)
{
    reduce(SFPU_SQUARES, FIRST_PASS);
    exchange();
    sfpu_reduce_divide(ARGS->columns);
    normalize();
}

void kernel_main(void)
{
    static void (*const layers[])(void) = {
        [LAYER_SUM] = sum,          [LAYER_MEAN] = mean,       [LAYER_AMAX] = amax,
        [LAYER_ARGMAX] = argmax,    [LAYER_SOFTMAX] = softmax, [LAYER_LAYER_NORM] = layer_norm,
        [LAYER_RMS_NORM] = rms_norm};
    uint32_t layer = ARGS->layer;
    if (layer == LAYER_PAD)
        return;
    part = ARGS->part;
    clean_tiles = ARGS->clean_tiles;
    ragged_across = ARGS->ragged_across;
    tilizes = ARGS->tilizes;
    stays = layer >= LAYER_SOFTMAX && ARGS->reads == 1;
    init_sfpu(CB_TILES, ARGS->keeps_exps ? CB_EXPS : ARGS->rounds ? CB_SHARE : CB_OUT);
    dst_set_format(FORMAT_FP32);
    sfpu_reduce_init(ARGS->walk, results_cb());
    for (uint32_t left = ARGS->bands; left; left--)
        layers[layer]();
}
