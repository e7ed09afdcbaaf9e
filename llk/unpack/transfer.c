/* TRISC0's part of llk/transfer.h. */
#include "llk/transfer.h"

#include "llk/unpack/tiles.h"

/* What one UNPACR takes of a band: a tile if its runs span one, or else a face. */
enum { TILIZE_ROWS = TILIZE_INTERLEAVES ? DST_TILE_ROWS : FACE_SIDE };

void unpack_transfer_init(const struct transfer *how)
{
    bool by_rows = transfer_goes_by_rows(how);
    if (how->kind != TRANSFER_TILIZE && !by_rows) {
        unpack_tiles_init(how->from, false);
        return;
    }
    const struct unpack_walk rows = {
        .rows = 1, .in_pitch = 1, .in_z_steps = DST_TILE_ROWS, .out_pitch = 1};
    const struct unpack_walk faces = {
        .rows = TILIZE_ROWS, .row_pitch = how->pitch, .in_pitch = 1, .in_z_steps = 1};
    enum data_format format = dst_unpacked_as(how->from, false);
    unsigned mode = (by_rows ? 1 : how->pitch) << 8 | format;
    unpack_change_source(how->from);
    if (unpack_mode != mode)
        unpack_set_walk(format, by_rows ? &rows : &faces);
    unpack_mode = mode;
}

INLINE void tilize(uint32_t address, uint32_t to_lower_faces, uint32_t tile, bool direct)
{
    unpack_to(direct ? dst_row(tile) : 0);
    unpack_from(address);
    unpack_rewind();
    if (!TILIZE_INTERLEAVES) {
        UNPACK_ROWS(.ch1_z_inc = 1, .ch0_y_inc = 1, );
        UNPACK_ROWS(.ch1_z_inc = 1, );
        unpack_from(address + to_lower_faces);
        unpack_rewind();
        UNPACK_ROWS(.ch1_z_inc = 1, .ch0_y_inc = 1, );
    }
    if (direct)
        UNPACK_ROWS();
    else
        UNPACK_ROWS(.flip_src = 1, );
}

/* Which face row of the input, counted through its pages, becomes face row `row` of the output. */
static uint32_t source_row(const struct transfer *how, uint32_t row)
{
    if (how->kind == TRANSFER_TILIZE) {
        uint32_t face = row / FACE_SIDE % 4, y = face / 2 * FACE_SIDE + row % FACE_SIDE;
        return y * how->pitch + row / DST_TILE_ROWS * 2 + face % 2;
    }
    uint32_t y = row / how->pitch, x = row - y * how->pitch, face = y / FACE_SIDE * 2 + x % 2;
    return x / 2 * DST_TILE_ROWS + face * FACE_SIDE + y % FACE_SIDE;
}

static void gather_page(const struct transfer *how, uint32_t from, uint32_t page, uint32_t tile)
{
    uint32_t page_bytes = format_page_bytes(how->from);
    unpack_set_length(1);
    unpack_to(dst.direct ? dst_row(tile) : 0);
    unpack_rewind();
    for (uint32_t row = 0; row < DST_TILE_ROWS; row++) {
        uint32_t source = source_row(how, page * DST_TILE_ROWS + row);
        unpack_from(from + source / DST_TILE_ROWS * page_bytes);
        unpack_seek_input(source % DST_TILE_ROWS);
        if (row == DST_TILE_ROWS - 1 && !dst.direct)
            UNPACK_ROWS(.flip_src = 1, );
        else
            UNPACK_ROWS(.ch1_y_inc = 1, );
    }
}

enum way { AS_TILES, BY_FACES, BY_ROWS };

/* The `count` tiles of the result from `first` on. */
INLINE void unpack_half(enum way way, const struct transfer *how, uint32_t from, uint32_t first,
                        uint32_t count)
{
    bool direct = dst.direct;
    uint32_t row_bytes = face_row_bytes(direct ? DATA_FP32 : DATA_BF16);
    if (way == AS_TILES) {
        unpack_tiles(from + first * stream.page_bytes, 0, count);
        return;
    }
    if (way == BY_FACES)
        unpack_set_length(TILIZE_ROWS);
    for (uint32_t tile = 0; tile < count; tile++) {
        if (way == BY_ROWS)
            gather_page(how, from, first + tile, tile);
        else
            tilize(from + (first + tile) * 2 * row_bytes, FACE_SIDE * how->pitch * row_bytes, tile,
                   direct);
    }
    if (direct)
        unpack_finish_direct();
}

INLINE void unpack_batch(enum way way, const struct transfer *how,
                         const struct transfer_batch *batch)
{
    uint32_t from = batch->from, tiles = batch->tiles, left = batch->count, step = batch->from_step;
    for (; left; left--, from += step) {
        for (uint32_t done = 0, count; done < tiles; done += count) {
            count = min_u32(tiles - done, how->half_tiles);
            unpack_acquire();
            unpack_half(way, how, from, done, count);
            dst_flip();
        }
    }
}

static __attribute__((noinline)) void unpack_by_rows(const struct transfer *how,
                                                     const struct transfer_batch *batch)
{
    unpack_batch(BY_ROWS, how, batch);
}

CODE_GROUP(transfers)
void unpack_transfer(const struct transfer *how, const struct transfer_batch *batch)
{
    if (UNLIKELY(transfer_goes_by_rows(how)))
        unpack_by_rows(how, batch);
    else if (how->kind == TRANSFER_TILIZE)
        unpack_batch(BY_FACES, how, batch);
    else
        unpack_batch(AS_TILES, how, batch);
}
