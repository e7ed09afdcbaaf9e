/* The layers, each as its passes over this core's part of a band. */
#include "llk/compute.h"
#include "ckernels/reduce/args.h"

#define ARGS ((const struct reduce_args *)get_args())

/* fp32's, and the most that a 16-bit format has. */
enum { ALL_BITS = 24, SHORT_BITS = 11 };

/* This band's, so far. */
static uint32_t passes;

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
        cb_wait_front(CB_TILES, page + block);
        use(page, tile, count);
        tile += count;
        if (stays)
            page += block;
        else
            cb_pop_front(CB_TILES, block);
    }
    passes++;
}

INLINE void release_unpacked(void)
{
    tile_regs_commit();
    tile_regs_wait();
    tile_regs_release();
}

/* Two tiles, unless only one is left. Returns how many. */
INLINE uint32_t copy_tiles(uint32_t page, uint32_t left)
{
    copy_tile(CB_TILES, page, 0);
    if (left > 1)
        copy_tile(CB_TILES, page + 1, 1);
    return min_u32(left, 2);
}

/* ---- Padding, and indices */

/* Each row of the tensor ends in a face row with padding, and the band may end before the page. */
static void ignore_in_page(uint32_t idst, uint32_t tile)
{
    uint32_t groups = ARGS->input.tensor.columns / FACE_SIDE, ragged = ARGS->columns % FACE_SIDE;
    uint32_t first = tile * PAGE_FACE_ROWS, real = ARGS->lines - first;
    uint32_t next_end = ragged ? groups - 1 - first % groups : PAGE_FACE_ROWS;
    for (uint32_t face = 0, top = 0; face < TILE_FACES; face++, top += FACE_SIDE) {
        uint32_t ends = 0;
        for (; next_end < top + FACE_SIDE; next_end += groups)
            ends |= 1u << (next_end - top);
        if (ends)
            sfpu_reduce_ignore_in_face(idst, face, ends, ragged);
        if (real < top + FACE_SIDE)
            sfpu_reduce_ignore_in_face(idst, face, UINT32_MAX << (real - min_u32(real, top)), 0);
    }
}

static void ignore_in_tile(uint32_t idst, uint32_t tile)
{
    uint32_t across = ARGS->input.tensor.columns / TILE_SIDE, down = tile / across;
    uint32_t rows = ARGS->rows - down * TILE_SIDE;
    uint32_t columns = ARGS->columns - (tile - down * across) * TILE_SIDE;
    uint32_t missing = ARGS->rows * ARGS->columns - ARGS->input.length; /* of a wrapped row */
    if (columns < TILE_SIDE)
        sfpu_reduce_ignore(idst, 0, columns);
    if (rows < TILE_SIDE)
        sfpu_reduce_ignore(idst, rows, 0);
    if (rows <= TILE_SIDE && missing)
        sfpu_reduce_ignore(idst, rows - 1, TILE_SIDE - missing);
}

static RARE void ignore_padding(uint32_t idst, uint32_t tile)
{
    uint32_t walk = ARGS->walk, length = ARGS->input.length;
    if (walk == WALK_ROWS)
        sfpu_reduce_ignore(idst, 0, length % TILE_SIDE);
    else if (walk == WALK_COLUMNS)
        sfpu_reduce_ignore(idst, length % TILE_SIDE, 0);
    else if (walk == WALK_TILES)
        ignore_in_tile(idst, tile);
    else if (walk == WALK_PAGES)
        ignore_in_page(idst, tile);
    else
        for (uint32_t face = length % TILE_FACES; face < TILE_FACES; face++)
            sfpu_reduce_ignore_in_face(idst, face, UINT32_MAX, 0);
}

/* Over several rows, indices count their padding too. */
static uint32_t first_index(uint32_t tile)
{
    uint32_t walk = ARGS->walk, pitch = ARGS->input.tensor.columns;
    if (walk == WALK_TILES)
        return tile * TILE_SIDE + tile / (pitch / TILE_SIDE) * (TILE_SIDE - 1) * pitch;
    return tile * (walk == WALK_PAGES ? PAGE_VALUES : walk == WALK_FACES ? TILE_FACES : TILE_SIDE);
}

/* ---- Reductions */

static void take_in(uint32_t page, uint32_t tile, uint32_t count)
{
    uint32_t clean = ARGS->clean_tiles;
    for (uint32_t end = tile + count, tiles; tile < end; tile += tiles, page += tiles) {
        tile_regs_acquire();
        tiles = copy_tiles(page, end - tile);
        if (tile + tiles > clean)
            for (uint32_t i = tile < clean; i < tiles; i++)
                ignore_padding(i, tile + i);
        sfpu_reduce_tiles(0, tiles);
        release_unpacked();
    }
}

static void take_in_with_indices(uint32_t page, uint32_t tile, uint32_t count)
{
    for (uint32_t end = tile + count; tile < end; tile++, page++) {
        tile_regs_acquire();
        copy_tile(CB_TILES, page, 0);
        if (tile >= ARGS->clean_tiles)
            ignore_padding(0, tile);
        sfpu_argmax_tile(0, first_index(tile));
        release_unpacked();
    }
}

/* Tile 0, as a page of its own. */
static void send(uint32_t cb)
{
    tile_regs_commit();
    cb_reserve_back(cb, 1);
    tile_regs_wait();
    pack_tile(0, cb);
    tile_regs_release();
    cb_push_back(cb, 1);
}

/* Every core of the team ends up with the result of all their parts. */
static void exchange(void)
{
    for (uint32_t round = 0; round < ARGS->rounds; round++) {
        pack_reconfig_data_format(CB_SHARE);
        tile_regs_acquire();
        sfpu_reduce_share(0);
        send(CB_SHARE);

        copy_tile_init(CB_SHARES);
        cb_wait_front(CB_SHARES, 1);
        tile_regs_acquire();
        copy_tile(CB_SHARES, 0, 0);
        sfpu_reduce_merge(0, ARGS->round[round].count);
        release_unpacked();
        cb_pop_front(CB_SHARES, 1);
    }
}

static void reduce(enum sfpu_reduce_op op)
{
    sfpu_reduce_begin(op);
    pass(op == SFPU_ARGMAX ? take_in_with_indices : take_in);
    sfpu_reduce_end();
    exchange();
}

static void reduce_to_means(enum sfpu_reduce_op op)
{
    reduce(op);
    sfpu_reduce_divide(ARGS->input.length);
}

/* The team's first core has it written. */
static void send_result(void)
{
    if (ARGS->first_tile)
        return;
    tile_regs_acquire();
    sfpu_reduce_result(0);
    send(CB_OUT);
}

/* ---- The last pass, of the layers whose result has the input's shape */

static uint32_t softmax_tiles(uint32_t page, uint32_t tile, uint32_t left)
{
    (void)tile;
    uint32_t tiles = copy_tiles(page, left);
    sfpu_softmax_tiles(0, tiles);
    return tiles;
}

/* Where a tile's weights or biases lie in their half of a page of CB_AFFINE. */
INLINE struct sfpu_columns columns_of(const struct view *view, uint32_t tile, uint32_t half)
{
    bool tiled = view->tensor.layout == LAYOUT_TILED;
    uint32_t left = half * PAGE_FACE_ROWS / 2 + tile % AFFINE_TILES * (tiled ? 1 : 2);
    return (struct sfpu_columns){view->tensor.pages, left, left + (tiled ? FACE_SIDE : 1)};
}

static uint32_t normalize_tile(uint32_t page, uint32_t tile, uint32_t left)
{
    (void)left;
    struct sfpu_affine affine = {1, columns_of(&ARGS->weight, tile, 0),
                                 columns_of(&ARGS->bias, tile, 1)};
    copy_tile(CB_TILES, page, 0);
    if (affine.weight.present || affine.bias.present) {
        bool stays = ARGS->reads == 1;
        uint32_t first = ARGS->first_tile;
        uint32_t affine_page = stays ? tile / AFFINE_TILES - first / AFFINE_TILES : 0;
        cb_wait_front(CB_AFFINE, affine_page + 1);
        copy_tile(CB_AFFINE, affine_page, affine.idst);
        if (!stays && ((tile + 1) % AFFINE_TILES == 0 || tile + 1 == first + ARGS->tiles))
            cb_pop_front(CB_AFFINE, 1);
    }
    sfpu_normalize_tile(0, &affine);
    return 1;
}

static void give_out(uint32_t page, uint32_t tile, uint32_t count)
{
    uint32_t cb = ARGS->tilizes ? CB_RESULTS : CB_OUT, block = ARGS->out_block;
    bool softmax = ARGS->layer == LAYER_SOFTMAX;
    for (uint32_t end = tile + count; tile < end;) {
        cb_reserve_back(cb, block);
        for (uint32_t left = min_u32(end - tile, block), tiles; left; left -= tiles) {
            tile_regs_acquire();
            tiles = softmax ? softmax_tiles(page, tile, left) : normalize_tile(page, tile, left);
            tile_regs_commit();
            tile_regs_wait();
            pack_block(0, cb, tiles);
            tile_regs_release();
            page += tiles;
            tile += tiles;
        }
        cb_push_back(cb, block);
        if (cb == CB_RESULTS)
            rearrange(false, CB_RESULTS, CB_OUT);
    }
}

/* The next reads wait until all is written, since DRAM is slower while it does both. */
static void last_pass(void)
{
    pass(give_out);
    if (ARGS->reads == 1)
        cb_pop_front(CB_TILES, ARGS->blocks * ARGS->block);
}

/* ---- The layers */

static void sum(void)
{
    reduce(SFPU_SUM);
    send_result();
}

static void mean(void)
{
    reduce_to_means(SFPU_SUM);
    send_result();
}

static void amax(void)
{
    reduce(SFPU_MAX);
    send_result();
}

static void argmax(void)
{
    reduce(SFPU_ARGMAX);
    sfpu_argmax_locate(ARGS->input.tensor.columns);
    exchange();
    send_result();
}

static void softmax(void)
{
    reduce(SFPU_MAX);
    sfpu_reduce_centre(ALL_BITS);
    reduce(SFPU_EXP_SUM);
    sfpu_softmax_init();
    last_pass();
}

/*
 * No value may lie nearer to the mean than the centre does, or the variance would cancel. For
 * 16-bit values the rounded mean is such a centre. For fp32 that takes one more pass.
 */
static void layer_norm(void)
{
    bool wide = ARGS->input.tensor.format == FORMAT_FP32;
    reduce_to_means(SFPU_SUM);
    sfpu_reduce_centre(wide ? ALL_BITS : SHORT_BITS);
    if (wide) {
        reduce_to_means(SFPU_MOMENTS);
        sfpu_reduce_centre(ALL_BITS);
    }
    reduce_to_means(SFPU_MOMENTS);
    sfpu_normalize_init(ARGS->eps);
    last_pass();
}

static void rms_norm(void)
{
    reduce_to_means(SFPU_SQUARES);
    sfpu_normalize_init(ARGS->eps);
    last_pass();
}

void kernel_main(void)
{
    static void (*const layers[])(void) = {
        [LAYER_SUM] = sum,          [LAYER_MEAN] = mean,       [LAYER_AMAX] = amax,
        [LAYER_ARGMAX] = argmax,    [LAYER_SOFTMAX] = softmax, [LAYER_LAYER_NORM] = layer_norm,
        [LAYER_RMS_NORM] = rms_norm};
    if (ARGS->layer == LAYER_PAD)
        return;
    init_sfpu(CB_TILES, CB_OUT);
    dst_set_format(FORMAT_FP32);
    sfpu_reduce_init(ARGS->walk, CB_OUT);
    copy_tile_init(CB_TILES);
    for (uint32_t left = ARGS->bands; left; left--) {
        passes = 0;
        layers[ARGS->layer]();
    }
}
