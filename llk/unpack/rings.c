#include "llk/unpack/rings.h"

#include "llk/unpack/walk.h"

enum { RINGS_MODE = UINT8_MAX }; /* of unpack_mode */

INLINE void record_loads(void)
{
    replay_record(0, LOAD_ROUTINES * LOAD_WORDS);
#pragma GCC unroll 4
    for (uint32_t how = 0; how < LOAD_ROUTINES; how++) {
#pragma GCC unroll 4
        for (uint32_t ring = 0; ring < BANK_RINGS; ring++)
            UNPACK_ROWS(.ch1_z_inc = 1, .ch0_z_inc = 1,
                        .flip_src = how & LOAD_ENDS_STEP && ring == BANK_RINGS - 1, );
        TENSIX(SETADCZW, .unpacker0 = 1, .z0_val = how & LOAD_GOES_ON ? BANK_RINGS : 0, .z1 = 1,
               .w0 = TAPS_GO_BY_LINES, .z0 = 1);
    }
}

INLINE void record_line(uint32_t w_steps)
{
    replay_record(LOAD_ROUTINES * LOAD_WORDS, LOAD_WORDS);
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < BANK_RINGS; ring++)
        UNPACK_ROWS(.ch1_y_inc = ring == BANK_RINGS - 1, .ch1_z_inc = 1, .ch0_z_inc = 1, );
    TENSIX(ADDRCRZW, .unpacker0 = 1, .w0_inc = w_steps, .z1 = 1, .w0 = 1, .z0 = 1);
}

/* The rows of SrcB that are left as they were reach only unused rows of Dst. */
INLINE void load_srcb(uint32_t address, uint32_t rows)
{
    config_write(CFG_UNPACKER(CFG_TILE_IN_FORMAT, 1),
                 CFG_BITS(CFG_TILE_IN_FORMAT, DATA_BF16) | CFG_BITS(CFG_TILE_UNCOMPRESSED, 1));
    config_write(CFG_UNPACKER(CFG_UNPACKER_OUT_FORMAT, 1),
                 CFG_BITS(CFG_UNPACKER_OUT_FORMAT, DATA_BF16));
    config_write(CFG_UNPACKER(CFG_CONTEXT_UNCOMPRESSED, 1), CFG_BITS(CFG_CONTEXT_UNCOMPRESSED, 1));
    config_write(CFG_UNPACKER(CFG_CONTEXT_BASE_ADDRESS, 1), l1_units(address));
    thread_config_write(THREAD_SRCA_SET_BASE, CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, 1));
    TENSIX(SETADCXY, .unpacker1 = 1, .y1 = 1, .y0 = 1);
    TENSIX(SETADCZW, .unpacker1 = 1, .w1 = 1, .z1 = 1, .w0 = 1, .z0 = 1);
    TENSIX(SETADCXX, .unpacker1 = 1, .x1_val = rows * FACE_SIDE - 1);
    UNPACK_ROWS(.which_unpacker = 1, .flip_src = 1, );
}

void unpack_rings_start(uint32_t srcb_rows)
{
    load_srcb(srcb_rows, WEIGHTS_ROW + RESULT_ROWS);
    record_loads();
}

/* Rows that no tap uses must never win. Math hands each bank straight back. */
CODE_GROUP(slides_set_up)
void unpack_rings_init(const struct unpack_walk *walk, uint32_t line_w_steps)
{
    if (TAPS_GO_BY_LINES)
        record_line(line_w_steps);
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER0_IDLE);
    if (unpack_mode != RINGS_MODE) {
        unpack_mode = RINGS_MODE;
        unpack_write_format(DATA_BF16);
        config_write(CFG_CONTEXT_BASE_ADDRESS, 0);
    }
    unpack_write_steps(
        DATA_BF16, &(struct unpack_walk){.rows = TAPS_GO_BY_LINES ? 1 : walk->rows,
                                         .row_pitch = TAPS_GO_BY_LINES ? 0 : walk->row_pitch,
                                         .in_pitch = 1,
                                         .in_z_steps = walk->in_z_steps,
                                         .out_pitch = TAPS_GO_BY_LINES ? 1 : walk->out_pitch,
                                         .in_w_steps = TAPS_GO_BY_LINES ? walk->in_w_steps : 0});
    for (uint32_t bank = 0; bank < SRC_BANKS; bank++)
        unpack_least_bank(true);
}
