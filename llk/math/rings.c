#include "llk/math/rings.h"

enum ring_modifier { TO_WEIGHTS, NEXT_RING, FIRST_RING, NEXT_STEP };

INLINE enum ring_modifier after(uint32_t ring)
{
    return ring == BANK_RINGS - 1 ? FIRST_RING : NEXT_RING;
}

/* With two rows of each kind, no word of the NaN check waits long for the one before. */
INLINE void record_check_and_padding(void)
{
    replay_record(REPLAY_CHECK, REPLAY_PAD + BANK_RINGS - REPLAY_CHECK);
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < BANK_RINGS; ring++) {
        uint32_t row = ring % 2 * 2 * FACE_SIDE;
        TENSIX(GMPOOL, .whole_face = 1, .addr_mod = TO_WEIGHTS, .dst_row = row);
        TENSIX(GAPOOL, .whole_face = 1, .addr_mod = after(ring), .dst_row = row + FACE_SIDE);
    }
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < BANK_RINGS; ring++)
        TENSIX(MOVB2A, .move4_rows = 1, .addr_mod = after(ring), .srcb_row = PADDING_ROW);
}

void math_rings_start(void)
{
    uint32_t to_scale = CFG_BITS(THREAD_MOD_SRCB_CLEAR, 1);
    config_set(CFG_SRCB_FORMAT, DATA_BF16);
    config_set(CFG_ZERO_FLAG_DISABLED_SRC, 0);
    math_clear_fidelity_base();
    dst_allow_strides(true);
    TENSIX(SETRWC, .fidelity = 1, .dst = 1, .srcb = 1, .srca = 1);
    TENSIX(ZEROACC, .mode = ZEROACC_ALL);
    math_set_modifier(TO_WEIGHTS, CFG_BITS(THREAD_MOD_SRCB_INCR, WEIGHTS_ROW), 0);
    math_set_modifier(NEXT_RING, CFG_BITS(THREAD_MOD_SRCA_INCR, RING_ROWS) | to_scale, 0);
    math_set_modifier(FIRST_RING, CFG_BITS(THREAD_MOD_SRCA_CLEAR, 1) | to_scale, 0);
    math_set_modifier(NEXT_STEP, CFG_BITS(THREAD_MOD_SRCA_CLEAR, 1), RESULT_ROWS);
    record_check_and_padding();
}

/* The results of the first ring go to `first`, and those of the others at these steps from it. */
INLINE void init(uint32_t first, int32_t ring_step, uint32_t bank_step)
{
    enum { RINGS = SRC_BANKS * BANK_RINGS };
    replay_record(REPLAY_POOL, RINGS);
#pragma GCC unroll 8
    for (uint32_t ring = 0; ring < RINGS; ring++)
        TENSIX(GMPOOL, .flip_srca = ring % BANK_RINGS == BANK_RINGS - 1, .whole_face = 1,
               .addr_mod = ring == RINGS - 1 ? NEXT_STEP : after(ring),
               .dst_row = first + ring % BANK_RINGS * ring_step + ring / BANK_RINGS * bank_step);
    for (uint32_t bank = 0; bank < SRC_BANKS; bank++) {
        tensix_stall(BLOCK_FPU, UNTIL_SRCA_VALID);
        TENSIX(SETRWC, .flip_srca = 1, .dst = 1, .srca = 1);
    }
}

void math_rings_init_steps(void)
{
    init(0, STEPS_RING_ROWS, STEPS_BANK_ROWS);
}

void math_rings_init_faces(void)
{
    init((BANK_RINGS - 1) * FACES_TILE_ROWS, -FACES_TILE_ROWS, FACES_RING_ROWS);
}
