/*
 * TRISC0: gathers pieces that lie at even steps in L1, and puts them end to end in a 32-bit Dst.
 * 16-bit values go through SrcA, a tile at a time, and math must move them on.
 */
#ifndef CRADLE_LLK_UNPACK_GATHER_H
#define CRADLE_LLK_UNPACK_GATHER_H

#include "llk/unpack/unpack.h"

/* Pieces of `rows` face rows, `pitch` apart. unpack_set_length must come before each use. */
INLINE void gather_init(cradle_dtype format, uint32_t rows, uint32_t pitch)
{
    const struct unpack_walk walk = {rows, 0, pitch, 1, rows, 0};
    unpack_change_source(format);
    unpack_set_walk(format == FORMAT_FP32 ? DATA_FP32 : DATA_BF16, &walk);
    mop_wait();
    mop_write(MOP0_FLAGS, 0);
    mop_write(MOP0_A0, UNPACK_ROWS_WORD(.ch1_y_inc = 1, .ch0_y_inc = 1, ));
}

INLINE void gather_change_pitch(uint32_t rows)
{
    tensix_stall(BLOCK_CONFIG, UNTIL_UNPACKER0_IDLE);
    unpack_set_in_pitch(rows);
}

/* The address of the first piece. */
INLINE void gather_from(uint32_t address)
{
    gpr_set_address(GPR_ADDRESS, address, 0);
}

/* Starts at that address, and at `row` of this half of Dst. */
INLINE void gather_to(uint32_t row)
{
    tensix_push(unpack_address_word(GPR_ADDRESS));
    unpack_to(dst.half + row);
    unpack_rewind();
}

/* Goes on from the first piece at another address. Its place in Dst stays. */
INLINE void gather_continue_from(uint32_t address)
{
    unpack_from(address);
    unpack_seek_input(0);
}

/* From 1 to 128. */
INLINE void gather_pieces(uint32_t count)
{
    tensix_push(ISA(MOP, ) + (count - 1) * FIELD_UNIT(MOP, count1));
}

/* For SrcA, in place of gather_to and gather_pieces. */
INLINE void gather_to_srca(uint32_t pieces)
{
    tensix_push(unpack_address_word(GPR_ADDRESS));
    unpack_rewind();
    if (pieces > 1)
        gather_pieces(pieces - 1);
    UNPACK_ROWS(.flip_src = 1, );
}

#endif
