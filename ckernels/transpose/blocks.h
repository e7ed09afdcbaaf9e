/* Moves a block between its tensor and L1, where its bands lie with no gaps. */
#ifndef CRADLE_TRANSPOSE_BLOCKS_H
#define CRADLE_TRANSPOSE_BLOCKS_H

#include "ckernels/transpose/args.h"
#include "firmware/dataflow.h"
#include "firmware/padding.h"
#include "firmware/strided.h"

#define READING (RISC == RISC_NCRISC)

struct move {
    const struct matrices *matrices;
    struct block block;
    uint32_t first_row;         /* in the tensor */
    uint32_t tiles, aside;      /* in L1 */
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

INLINE void move_strided(const struct move *move, const struct strided *runs, uint32_t local)
{
    if (READING)
        noc_async_read_strided(&move->matrices->tensor, runs, local);
    else
        noc_async_write_strided(local, &move->matrices->tensor, runs);
}

static void move_tiles(const struct move *move)
{
    const struct tensor *tensor = &move->matrices->tensor;
    uint32_t pitch = tensor->columns / TILE_SIDE;
    const struct strided rows = {IN_PAGES,
                                 move->first_row / TILE_SIDE * pitch +
                                     move->block.column / TILE_SIDE,
                                 move->across,
                                 pitch,
                                 tiles_for(move->block.rows),
                                 move->across * format_page_bytes(tensor->format)};
    move_strided(move, &rows, move->tiles);
}

static void move_rows(const struct move *move)
{
    const struct tensor *tensor = &move->matrices->tensor;
    uint32_t whole = tensor->columns / FACE_SIDE, bytes = move->row_bytes;
    uint32_t pitch = 2 * move->across * bytes;
    struct strided rows = {
        IN_FACE_ROWS,     move->first_row * whole + move->block.column / FACE_SIDE,
        move->face_rows,  move->matrices->step * whole,
        move->block.rows, pitch};
    uint32_t shift = rows.first * bytes % NOC_DRAM_READ_ALIGNMENT;
    uint32_t drift = rows.step * bytes % NOC_DRAM_READ_ALIGNMENT;
    if ((shift || drift) && READING && tensor->memory == MEMORY_DRAM) {
        rows.local_step += drift;
        move_strided(move, &rows, move->aside + shift);
        noc_async_read_barrier();
        noc_async_read_runs(
            get_noc_addr(get_core_index(), move->aside + shift), move->tiles,
            &(struct noc_runs){rows.length * bytes, rows.count, pitch + drift, pitch});
        return;
    }
    if (rows.step == 2 * move->across && rows.step == rows.length) {
        rows.length *= rows.count;
        rows.count = 1;
    }
    move_strided(move, &rows, move->tiles);
}

/* ---- Tiled, out of step: a piece is the rows that a face of the tensor and the block share. */

/* Returns whether some pieces went aside, for their alignment. `mends` fetches them. */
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
            uint32_t aside = move->aside + (local - move->tiles) + shift;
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
                       uint32_t aside)
{
    uint32_t group = block.matrix / matrices->group;
    const struct move move = {.matrices = matrices,
                              .block = block,
                              .first_row = group * matrices->group_pitch + block.matrix -
                                           group * matrices->group + block.row * matrices->step,
                              .tiles = tiles,
                              .aside = aside,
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

#endif
