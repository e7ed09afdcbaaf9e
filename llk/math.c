#include "llk/math.h"

#include "firmware/hw/sfpu.h"

enum { MODIFIERS = 4 };

struct math math;

INLINE void set_modifier(uint32_t modifier, uint32_t rows)
{
    thread_config_write(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, modifier),
                        CFG_BITS(THREAD_MOD_SRCA_INCR, rows));
    thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, modifier),
                        CFG_BITS(THREAD_MOD_DEST_INCR, rows));
    thread_config_write(CFG_NTH(THREAD_MOD_BIAS_INCR, modifier), 0);
}

void math_init(void)
{
    semaphore_init(SEMAPHORE_COMMITTED, DST_HALVES);
    config_write(CFG_SRCA_FORMAT_OVERRIDE, 0);
    config_set(CFG_FPU_STOCHASTIC_ROUNDING, 0);
    config_set(CFG_INT8_MATH_ENABLED, 0);
    config_set(CFG_FP32_ENABLED, dst.format == FORMAT_FP32);
    config_set(CFG_SFPU_FP32_ENABLED, dst.format == FORMAT_FP32);
    /* Otherwise MOVA2D turns -0 and subnormals into +0. */
    config_set(CFG_ZERO_FLAG_DISABLED_SRC, 1);
    thread_config_write(THREAD_CLR_DVALID_SRCA_DISABLE, 0);
    thread_config_write(THREAD_ADDR_MOD_SET_BASE, 0);
#pragma GCC unroll 4
    for (uint32_t modifier = 0; modifier < MODIFIERS; modifier++)
        set_modifier(modifier, 0);
    TENSIX(SFPENCC, .imm2 = SFPENCC_PREDICATE | SFPENCC_FLAGS,
           .mod1 = SFPENCC_FROM_IMMEDIATE | SFPENCC_FLAGS_FROM_IMMEDIATE);
    TENSIX(SFPCONFIG, .vd = SFPCONFIG_LANES, .mod1 = SFPU_FROM_IMMEDIATE);
    TENSIX(SFPNOP, );
}

void math_select(uint32_t cb)
{
    enum data_format format = dst_select_source(cb);
    if (dst.sources != 1u << cb)
        return;
    math.copy_mask = dst.format == FORMAT_BF16 && format == DATA_INT16 ? 0 : UINT32_MAX;
    tensix_stall(BLOCK_ALL, UNTIL_FPU_IDLE);
    config_set(CFG_SRCA_FORMAT, dst.format == FORMAT_FP32 ? DATA_TF32 : format);
}

/* The lower four address modifiers are the ops', so the moves step by the first of the upper four.
 */
void math_configure_mop(uint32_t tiles)
{
    uint32_t move = ISA(MOVA2D, .move8_rows = 1);
    uint32_t lower_set = ISA(SETC16, .cfg_index = CFG_WORD(THREAD_ADDR_MOD_SET_BASE));
    set_modifier(MODIFIERS, MOVE_ROWS);
    mop_wait();
    mop_write(MOP1_OUTER_COUNT, tiles);
    mop_write(MOP1_INNER_COUNT, TILE_ROWS / MOVE_ROWS);
    mop_write(MOP1_START, lower_set | CFG_BITS(THREAD_ADDR_MOD_SET_BASE, 1));
    mop_write(MOP1_LOOP0, move);
    mop_write(MOP1_LOOP1, ISA(NOP, ));
    mop_write(MOP1_LAST_OF_ROUND, move);
    mop_write(MOP1_LAST_OF_ALL, move);
    mop_write(MOP1_END0, ISA(SETRWC, .flip_srca = 1, .srca = 1));
    mop_write(MOP1_END1, lower_set);
}

void math_await_unpacker(bool reused)
{
    if (reused) {
        tensix_stall(BLOCK_SYNC, UNTIL_FPU_IDLE | UNTIL_SFPU_IDLE);
        semaphore_post(SEMAPHORE_REUSABLE);
    }
    math_await_unpacked();
}

void math_set_up(sfpu_setup *setup)
{
    if (!dst.tiles)
        kernel_fail("init_sfpu must come before an op's _init");
    if (math.setup == setup)
        return;
    math.setup = setup;
    setup();
}
