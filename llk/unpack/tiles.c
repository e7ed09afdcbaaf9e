#include "llk/unpack/tiles.h"

/* In Dst the output's Y counter steps by half a tile: a whole one does not fit the stride. */
enum { STEPS_A_TILE = 2, STEP_ROWS = DST_TILE_ROWS / STEPS_A_TILE };

void unpack_tiles_init(cradle_dtype format, bool for_sfpu)
{
    const struct unpack_walk walk = {
        .rows = DST_TILE_ROWS, .in_pitch = DST_TILE_ROWS, .in_z_steps = 1, .out_pitch = STEP_ROWS};
    enum data_format unpacked = dst_unpacked_as(format, for_sfpu);
    unpack_change_source(format);
    if (unpack_mode == 1u + unpacked)
        return;
    unpack_set_walk(unpacked, &walk);
    unpack_mode = 1u + unpacked;
    stream_init(format);
    /* The step also keeps the UNPACR from following the change of its address at once. */
    mop_configure(unpack_address_word(GPR_ADDRESS), STREAM_STEP,
                  dst.direct ? UNPACK_ROWS_WORD(.ch1_y_inc = STEPS_A_TILE, )
                             : UNPACK_ROWS_WORD(.flip_src = 1, ),
                  GPR_SETTLE_WORD);
}

void unpack_tiles_direct(uint32_t tile, uint32_t count)
{
    tensix_push(UNPACK_SEEK_OUTPUT(dst_row(tile) / STEP_ROWS));
    mop_repeat(count);
    unpack_finish_direct();
}

void unpack_select(uint32_t cb)
{
    cradle_dtype format = operand_format(cb);
    unpack_tiles_init(format, dst.for_sfpu);
    dst.sources = operands_in[format];
}

/* Any bytes will do: these are the firmware's. */
void unpack_fill_dst(void)
{
    enum { TILES = 2 * DST_HALVES * DST_32_BIT_TILES };
    unpack_tiles_init(FORMAT_FP32, false);
    unpack_from(FIRMWARE_BASE + CFG_L1_UNIT);
    unpack_rewind();
    for (uint32_t tile = 0; tile < TILES; tile++)
        UNPACK_ROWS(.ch1_y_inc = STEPS_A_TILE, );
    stream_forget();
    unpack_finish_direct();
}
