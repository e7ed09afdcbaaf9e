/*
 * Copies a tile through every unit, with one precaution left out or one mistake made: the one whose
 * number is argument 0, as in tests/model/test_hazards.py. With 0 it is right.
 */
#include "llk/compute.h"
#include "firmware/hw/sfpu.h"

#define UNLESS(number, ...)                                                                        \
    if (get_arg_val(0) != (number)) {                                                              \
        __VA_ARGS__;                                                                               \
    }
#define ONLY_IF(number, ...)                                                                       \
    if (get_arg_val(0) == (number)) {                                                              \
        __VA_ARGS__;                                                                               \
    }

/* Enough that the packers are still at work when their RISC has pushed what follows. */
enum { PACKED_TILES = 4, LAST_ROW = PACKED_TILES * DST_TILE_ROWS - 4 };
enum { IN, OUT, SPARE_GPR = 10, SPARE_ROW = 128, PAST_L1 = L1_SIZE / CFG_L1_UNIT - 2 };

#if COMPILE_FOR_UNPACK
static __attribute__((noinline)) void unpack_thread(void)
{
    cb_wait_front(IN, 1);
    copy_tile_init(IN);
    ONLY_IF(1, stream.next = cb_config(IN)->address, gpr_set(GPR_ADDRESS, PAST_L1), gpr_settle())
    copy_tile(IN, 0, 0);
    UNLESS(2, tensix_stall(BLOCK_CONFIG, UNTIL_UNPACKER0_IDLE))
    config_set(CFG_UNPACKER_THROTTLE_MODE, UNPACK_16_BYTES_A_CYCLE);

    for (unsigned i = 0; i < 20; i++)
        TENSIX(ADDDMAREG, .result_reg = SPARE_GPR, .left_reg = SPARE_GPR);
    UNLESS(3, tensix_sync())
    mmio_write(GPR_BASE + 4 * SPARE_GPR, 0x12345);
    tensix_sync();

    uint32_t use = ISA(ADDDMAREG_IMM, .result_reg = SPARE_GPR + 1, .left_reg = SPARE_GPR);
    ONLY_IF(4, mmio_write(GPR_BASE + 4 * SPARE_GPR, 1), tensix_push(use))
    mmio_write(GPR_BASE + 4 * SPARE_GPR, 2);
    tensix_stall(BLOCK_SCALAR, UNTIL_RISC_STORES_DONE);
    tensix_push(use);

    mop_configure(ISA(NOP, ), ISA(NOP, ), ISA(NOP, ), ISA(NOP, ));
    mop_repeat(16);
    UNLESS(5, mop_wait())
    mop_write(MOP0_A0, ISA(DMANOP, ));
    ONLY_IF(6, TENSIX(SHIFTXA, ))

    gpr_set(SPARE_GPR, cb_config(OUT)->address / CFG_L1_UNIT);
    gpr_settle();
    tensix_push(config_from_gpr_word(CFG_CONTEXT_BASE_ADDRESS, SPARE_GPR));
    UNLESS(7, TENSIX(NOP, ))
    TENSIX(UNPACR, .multi_context_mode = 1);
    ONLY_IF(8, TENSIX(NOP, ), mmio_read(TTSYNC_COPROCESSOR))
}
#endif

#if COMPILE_FOR_MATH
static __attribute__((noinline)) void math_thread(void)
{
    tile_regs_acquire();
    TENSIX(MOVA2D, .move8_rows = 1, .dst_row = SPARE_ROW);
    TENSIX(NOP, );
    TENSIX(NOP, );
    UNLESS(10, TENSIX(NOP, ))
    TENSIX(SFPLOAD, .vd = 0, .mod0 = SFPU_FORMAT_BF16, .imm10 = SPARE_ROW);

    UNLESS(11, TENSIX(SFPLOADI, .vd = 1, .imm16 = 0x4000))
    TENSIX(SFPMAD, .va = 0, .vb = 1, .vc = 0, .vd = 2);
    UNLESS(12, TENSIX(SFPNOP, ))
    TENSIX(SFPSWAP, .vc = 0, .vd = 2, .mod1 = 1); /* for which no chip stalls */
    TENSIX(SFPNOP, );
    TENSIX(SFPSTORE, .vd = 2, .mod0 = SFPU_FORMAT_BF16, .imm10 = SPARE_ROW);

    ONLY_IF(13, TENSIX(ZEROACC, .mode = ZEROACC_16_ROWS, .imm10 = SPARE_ROW / FACE_SIDE))
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    gpr_set(SPARE_GPR, 8);
    gpr_settle();
    TENSIX(WRCFG, .input_reg = SPARE_GPR, .cfg_index = CFG_WORD(CFG_DEST_REGW_BASE));
    TENSIX(REPLAY, .count = 2, .load = 1);
    TENSIX(WRCFG, .input_reg = SPARE_GPR + 1, .cfg_index = CFG_WORD(CFG_DEST_REGW_BASE));
    TENSIX(SFPLOAD, .vd = 0, .mod0 = SFPU_FORMAT_BF16, .imm10 = SPARE_ROW);
    gpr_set(SPARE_GPR + 1, 0);
    gpr_settle();
    ONLY_IF(14, TENSIX(REPLAY, .count = 2))
    TENSIX(REPLAY, .count = 1);
    TENSIX(NOP, );
    TENSIX(REPLAY, .index = 1, .count = 1);

    copy_tile(IN, 0, 0);
    tile_regs_commit();
    /* The packers have this half now; wait until they are at work on it. */
    ONLY_IF(15, math_seek(0), thread_config_write(THREAD_DEST_OFFSET, 0),
            semaphore_wait(SEMAPHORE_UNPACKED, BLOCK_SFPU, UNTIL_NOT_ZERO),
            TENSIX(SFPSTORE, .vd = 2, .mod0 = SFPU_FORMAT_BF16, .imm10 = LAST_ROW))
}
#endif

#if COMPILE_FOR_PACK
static __attribute__((noinline)) void pack_thread(void)
{
    tile_regs_wait();
    uint32_t address = cb_config(OUT)->address;
    ONLY_IF(20, address = PAST_L1 * CFG_L1_UNIT)
    pack_tiles(0, address, PACKED_TILES - 1);
    semaphore_post(SEMAPHORE_UNPACKED);
    pack_tiles((PACKED_TILES - 1) * DST_TILE_ROWS, address, 1);
    UNLESS(21, tensix_stall(BLOCK_CONFIG, UNTIL_PACKERS_IDLE))
    config_set(CFG_PACK_READ_32B_DATA, 1);
    tile_regs_release();
}
#endif

void kernel_main(void)
{
    init_sfpu(IN, OUT);
    UNPACK(unpack_thread());
    MATH(math_thread());
    PACK(pack_thread());
}
