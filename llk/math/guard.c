#include "llk/math/guard.h"

#include "firmware/hw/sfpu.h"
#include "llk/pack/walk.h"

enum { Y_STEP_ROWS = 8 };
enum { GUARD_BANK = 1, SUMS = 2 * SFPU_LANES /* each is in an even and an odd column */ };

void guard_init(void)
{
    static bool done;

    if (done)
        return;
    done = true;
    thread_config_write(THREAD_STATE_ID, GUARD_BANK);
    config_write(CFG_DSTACC_FORMAT_OVERRIDE, 0);
    packers_reset();
    packers_write_formats(DATA_BF16, DATA_BFP8, 0);
    config_write(CFG_PACK_IN_YSTRIDE,
                 CFG_BITS(CFG_PACK_IN_YSTRIDE, Y_STEP_ROWS * FACE_SIDE * sizeof(uint16_t)));
    config_write(CFG_PACK_DEST_OFFSET, 0);
    /* The packer skips a tile's header. */
    config_write(CFG_PACKER_L1_DEST_ADDR, GUARD_RESULT / CFG_L1_UNIT - 1);
    thread_config_write(THREAD_PACK_MOD_YSRC_INCR, 0);
    packers_set_length(SUMS / FACE_SIDE);
    thread_config_write(THREAD_STATE_ID, 0);
}

/* The sums are 32-bit values, and their upper halves are bf16. */
void guard_pack_sums(void)
{
    uint32_t row = DST_UPPER_ROW(DST_SCRATCH_ROW + (math.row & DST_SECOND_HALF));

    thread_config_write(THREAD_STATE_ID, GUARD_BANK);
    tensix_stall(BLOCK_PACKERS, UNTIL_SFPU_IDLE);
    TENSIX(SETADC, .packers = 1, .xyzw = ADC_Y, .new_value = row / Y_STEP_ROWS);
    math_await_packers();
    tensix_push(PACK_FOUR_ROWS_WORD);
}
