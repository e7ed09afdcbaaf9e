/* Moves a block between its tensor and L1, where its tiles lie row by row with no gaps. */
#ifndef CRADLE_TRANSPOSE_BLOCKS_H
#define CRADLE_TRANSPOSE_BLOCKS_H

#include "ckernels/transpose/args.h"
#include "firmware/dataflow.h"
#include "firmware/padding.h"

#define READING (RISC == RISC_NCRISC)

struct move {
    const struct matrices *matrices;
    struct block block;
    uint32_t first_row;         /* in the tensor */
    uint32_t tiles, rows_page;  /* in L1 */
    uint32_t across, face_rows; /* tiles, and rows of a face, side by side in the block */
    uint32_t row_bytes;         /* of a face */
};

INLINE void transfer(uint64_t remote, uint32_t local, uint32_t bytes)
{
    if (READING)
        noc_async_read(remote, local, bytes);
    else
        noc_async_write(local, remote, bytes);
}

/* In L1: the block's row `row`, from its column 16 `face` on. */
INLINE uint32_t in_block(const struct move *move, uint32_t row, uint32_t face)
{
    uint32_t tile = row / TILE_SIDE * move->across + face / 2;
    uint32_t face_row = tile_face_row(row % TILE_SIDE) + face % 2 * FACE_SIDE;
    return move->tiles + (tile * (PAGE_VALUES / FACE_SIDE) + face_row) * move->row_bytes;
}

static void move_tiles(const struct move *move)
{
    const struct tensor *tensor = &move->matrices->tensor;
    uint32_t pitch = tensor->columns / TILE_SIDE;
    uint32_t page = move->first_row / TILE_SIDE * pitch + move->block.column / TILE_SIDE;
    for (uint32_t row = 0; row < move->block.rows; row += TILE_SIDE, page += pitch) {
        if (READING)
            noc_async_read_pages(tensor, page, move->across, in_block(move, row, 0));
        else
            noc_async_write_pages(in_block(move, row, 0), tensor, page, move->across);
    }
}

/* ---- Row-major: long runs go between the tensor and L1, and short ones within L1. */

/* `first` and `count` are in rows of a face. */
static void move_run(const struct move *move, uint32_t first, uint32_t count, uint32_t local)
{
    enum { PAGE_ROWS = PAGE_VALUES / FACE_SIDE };
    const struct tensor *tensor = &move->matrices->tensor;
    while (count) {
        struct tensor_place place = tensor_locate(tensor, first / PAGE_ROWS);
        uint32_t part = min_u32(count, place.run * PAGE_ROWS - first % PAGE_ROWS);
        place.address += first % PAGE_ROWS * move->row_bytes;
        transfer(tensor_noc_addr(tensor, place), local, part * move->row_bytes);
        first += part;
        count -= part;
        local += part * move->row_bytes;
    }
}

/* Between the tiles and rows that lie `pitch` bytes apart. */
static void rearrange(const struct move *move, uint32_t rows, uint32_t pitch)
{
    uint32_t row_bytes = move->row_bytes;
    uint64_t here = get_noc_addr(get_core_index(), 0);
    for (uint32_t row = 0; row < move->block.rows; row += FACE_SIDE) {
        const struct noc_runs runs = {row_bytes, min_u32(move->block.rows - row, FACE_SIDE),
                                      READING ? pitch : row_bytes, READING ? row_bytes : pitch};
        for (uint32_t face = 0; face < move->face_rows; face++) {
            uint32_t in_rows = rows + row * pitch + face * row_bytes;
            uint32_t in_tiles = in_block(move, row, face);
            noc_async_read_runs(here + (READING ? in_rows : in_tiles), READING ? in_tiles : in_rows,
                                &runs);
        }
    }
}

static void move_rows(const struct move *move)
{
    uint32_t whole = move->matrices->tensor.columns / FACE_SIDE, count = move->face_rows;
    uint32_t first = move->first_row * whole + move->block.column / FACE_SIDE;
    uint32_t step = move->matrices->step * whole, bytes = move->row_bytes;
    /* Each row lies in L1 as it does in the tensor, modulo the alignment. */
    uint32_t local = move->rows_page + first * bytes % ROWS_ALIGNMENT;
    uint32_t pitch = count * bytes + (step - count) * bytes % ROWS_ALIGNMENT;
    if (!READING) {
        rearrange(move, local, pitch);
        noc_async_read_barrier();
    }
    if (step == count)
        move_run(move, first, move->block.rows * count, local);
    for (uint32_t row = 0; step != count && row < move->block.rows; row++)
        move_run(move, first + row * step, count, local + row * pitch);
    if (READING) {
        noc_async_read_barrier();
        rearrange(move, local, pitch);
    }
}

/* ---- Tiled, out of step: a piece is the rows that one face of the tensor shares with the block.
 */

/* Returns whether some pieces went to the rows' page, for their alignment. `mends` fetches them. */
static bool move_pieces(const struct move *move, bool mends)
{
    const struct matrices *matrices = move->matrices;
    const struct tensor *tensor = &matrices->tensor;
    bool is_vector = matrices->lying == LIES_AS_VECTOR, misaligned = false;
    for (uint32_t row = 0, count; row < move->block.rows; row += count) {
        uint32_t y = move->first_row + row * matrices->step;
        count = min_u32(move->block.rows - row, FACE_SIDE - row % FACE_SIDE);
        count = matrices->step == 1 ? min_u32(count, FACE_SIDE - y % FACE_SIDE) : 1;
        uint64_t remote = 0;
        for (uint32_t face = 0; face < move->face_rows; face++) {
            uint32_t x = move->block.column / TILE_SIDE + face / 2, bytes = count * move->row_bytes;
            y = is_vector ? x : y;
            uint32_t page = y / TILE_SIDE * (tensor->columns / TILE_SIDE) + (is_vector ? 0 : x);
            remote = face % 2 ? remote + FACE_SIDE * move->row_bytes
                              : tensor_noc_addr(tensor, tensor_locate(tensor, page)) +
                                    tile_face_row(y % TILE_SIDE) * move->row_bytes;
            uint32_t local = in_block(move, row, face);
            uint32_t shift = READING ? ((uint32_t)remote - local) % NOC_DRAM_READ_ALIGNMENT : 0;
            uint32_t aside = move->rows_page + (local - move->tiles) + shift;
            misaligned |= shift != 0;
            if (!mends)
                transfer(remote, shift ? aside : local, bytes);
            else if (shift)
                noc_async_read(get_noc_addr(get_core_index(), aside), local, bytes);
        }
    }
    return misaligned;
}

/* A barrier or a flush must follow. */
static void move_block(const struct matrices *matrices, struct block block, uint32_t tiles,
                       uint32_t rows_page)
{
    uint32_t group = block.matrix / matrices->group;
    const struct move move = {.matrices = matrices,
                              .block = block,
                              .first_row = group * matrices->group_pitch + block.matrix -
                                           group * matrices->group + block.row * matrices->step,
                              .tiles = tiles,
                              .rows_page = rows_page,
                              .across = tiles_for(block.columns),
                              .face_rows = (block.columns + FACE_SIDE - 1) / FACE_SIDE,
                              .row_bytes = format_face_row_bytes(matrices->tensor.format)};
    if (matrices->lying == LIES_IN_TILES) {
        move_tiles(&move);
    } else if (matrices->lying == LIES_IN_ROWS) {
        move_rows(&move);
    } else if (move_pieces(&move, false)) {
        noc_async_read_barrier();
        move_pieces(&move, true);
    }
}

/* Only matrices that do not lie in tiles have one. */
INLINE uint32_t take_rows_page(const struct matrices *matrices, uint32_t cb)
{
    if (matrices->lying == LIES_IN_TILES)
        return 0;
    cb_reserve_back(cb, 1);
    return get_write_ptr(cb);
}

#endif
