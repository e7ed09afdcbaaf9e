#include "llk/math/tiles.h"

/* One tile from SrcA. Modifiers 0 to 3 are the ops', so the moves step by the first upper one. */
INLINE void program_move(void)
{
    enum { FIRST_UPPER_MODIFIER = 4 };
    uint32_t move = ISA(MOVA2D, .addr_mod = UPPER_MODIFIER(FIRST_UPPER_MODIFIER), .move8_rows = 1);
    math_set_modifier(FIRST_UPPER_MODIFIER, CFG_BITS(THREAD_MOD_SRCA_INCR, MOVE_ROWS), MOVE_ROWS);
    thread_config_write(CFG_NTH(THREAD_MOD_BIAS_INCR, FIRST_UPPER_MODIFIER), 0);
    mop_write(MOP1_INNER_COUNT, DST_TILE_ROWS / MOVE_ROWS);
    mop_write(MOP1_START, UPPER_MODIFIERS_WORD);
    mop_write(MOP1_LOOP0, move);
    mop_write(MOP1_LAST_OF_ALL, move);
    mop_write(MOP1_END0, ISA(SETRWC, .flip_srca = 1, .dst = 1, .srca = 1));
    mop_write(MOP1_END1, LOWER_MODIFIERS_WORD);
}

/* As math_await_unpacked. */
INLINE void program_wait(void)
{
    enum { MASK = 1 << SEMAPHORE_UNPACKED };
    mop_write(MOP1_INNER_COUNT, 1);
    mop_write(MOP1_START, ISA(NOP, ));
    mop_write(MOP1_LAST_OF_ALL, ISA(SEMWAIT, .block_mask = BLOCK_FPU | BLOCK_SFPU | BLOCK_SYNC,
                                    .semaphore_mask = MASK, .condition_mask = UNTIL_NOT_ZERO));
    mop_write(MOP1_END0, ISA(SEMGET, .semaphore_mask = MASK));
    mop_write(MOP1_END1, ISA(NOP, ));
}

INLINE bool needs_widening(uint32_t cb)
{
    return dst.format == FORMAT_FP32 && has_buffer(operands_in[FORMAT_FP16], cb);
}

void math_select(uint32_t cb)
{
    cradle_dtype format = operand_format(cb);
    math_change_source(format, dst.for_sfpu);
    dst.sources = operands_in[format];
    if (needs_widening(cb))
        return;
    dst.quick_sources = dst.sources;
    math_zero_counters();
    mop_wait();
    mop_write(MOP1_OUTER_COUNT, 1);
    mop_write(MOP1_LOOP1, ISA(NOP, ));
    if (dst.direct)
        program_wait();
    else
        program_move();
}

void math_copy_any(uint32_t cb, uint32_t tile, uint32_t count)
{
    unsigned set = tile_set(tile, count);
    math_prepare_for(cb);
    if (dst.direct) {
        if (dst.marks & set << MARK_WRITTEN)
            math_signal_unpacker();
        math_await_unpacked();
        return;
    }
    math_move_tiles(tile, count);
    if (needs_widening(cb))
        math_widen_fp16(set);
}

void math_copy_one(uint32_t cb, uint32_t tile)
{
    math_copy_any(cb, tile, 1);
}

void math_narrow_for(uint32_t cb, uint32_t tile, uint32_t count)
{
    cradle_dtype format = has_buffer(operands_in[FORMAT_FP16], cb) ? FORMAT_FP16 : FORMAT_BF16;
    unsigned tiles = dst_take_unnarrowed(tile, count, format);
    if (!tiles)
        return;
    if (2 * math.kept_row == dst_narrowed_tile(0, format) * DST_TILE_ROWS)
        math_use_scratch();
    math_narrow(tiles, format, dst_narrowed_tile(0, format));
    math_lend_scratch();
    signal_when(UNTIL_SFPU_IDLE, SEMAPHORE_NARROWED);
}
