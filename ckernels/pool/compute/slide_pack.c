/* A slide's pack thread: it writes the maxima to L1, as face rows or as finished bfp8_b tiles. */
#include "ckernels/pool/compute/commands.h"

/* Eight rings whose results lie side by side go as one bank. */
CODE_GROUP(slides) void slide_pack(const struct pool_slide *slide)
{
    uint32_t first = slide->rings[0], second = slide->rings[1], bank_step = slide->bank_step;
    bool joined = first + second == SRC_BANKS * BANK_RINGS &&
                  bank_step == BANK_RINGS * face_row_bytes(DATA_BF16);
    for (uint32_t pairs = slide->pairs, to = slide->to; pairs; pairs--, to += slide->pair_step) {
        pack_steps_to(0, to);
        pack_steps_to(1, joined ? to : to + bank_step);
        for (uint32_t left = slide->steps, steps; left; left -= steps) {
            steps = min_u32(left, HALF_STEPS);
            tile_regs_wait();
            if (!joined)
                pack_steps(0, first, steps);
            pack_steps(1, joined ? first + second : second, steps);
            tile_regs_release();
        }
    }
}

/* Math hands over a half of Dst wherever a face ends. It holds a face for each ring. */
void slide_pack_to_tiles(const struct pool_slide *slide)
{
    uint32_t end = slide->first_pixel + slide->pairs * slide->steps, tiles = slide->rings[0];
    for (uint32_t pixel = slide->first_pixel & -FACE_SIDE; pixel < end; pixel += FACE_SIDE) {
        uint32_t address =
            slide->to + pixel / TILE_SIDE * slide->pair_step + pack_faces_choose(pixel);
        tile_regs_wait();
        pack_ring_faces(address, tiles, min_u32(end - pixel, FACE_SIDE));
        tile_regs_release();
    }
}
