/* A slide's math thread. Its loops must fit TRISC1's small instruction cache. */
#include "ckernels/pool/compute/commands.h"
#include "llk/math/rings.h"

/* What a step needs of the command, and how far the present pair of banks has got. */
struct stepper {
    struct ring_bank banks[SRC_BANKS];
    uint32_t steps, period, padded;
    uint32_t left; /* steps of this pair */
    uint32_t due;  /* when that many are left, the rings are checked or padded */
};

INLINE struct stepper stepper_of(const struct pool_slide *slide)
{
    return (struct stepper){
        .banks = {math_ring_bank(0, slide->rings[0]), math_ring_bank(1, slide->rings[1])},
        .steps = slide->steps,
        .period = slide->check_period,
        .padded = TAPS_GO_BY_LINES ? 0 : slide->padded_slots};
}

INLINE void start_pair(struct stepper *stepper)
{
    stepper->left = stepper->steps;
    stepper->due = stepper->period || stepper->padded ? stepper->steps : 0;
}

/* Its results go `row` on from `first`, which was sought. The last step is always checked. */
INLINE void take_step(struct stepper *stepper, uint32_t first, uint32_t row, bool checked)
{
    if (stepper->left != stepper->due) {
        math_pool_rings(stepper->banks[0]);
    } else if (checked) {
        stepper->due = stepper->due > stepper->period ? stepper->due - stepper->period : 1;
        math_check_rings(stepper->banks[0], first, row);
        math_pool_rings(stepper->banks[0]);
        math_check_rings(stepper->banks[1], first, row);
    } else if (!TAPS_GO_BY_LINES) {
        math_pad_rings(stepper->padded);
        math_pool_rings(stepper->banks[0]);
        math_pad_rings(stepper->padded);
    }
    math_pool_rings(stepper->banks[1]);
    stepper->left--;
}

INLINE void slide_by_steps(const struct pool_slide *slide, bool checked)
{
    struct stepper stepper = stepper_of(slide);
    uint32_t half = dst.half, pairs = slide->pairs;
    do {
        start_pair(&stepper);
        do {
            bool holds_totals = (checked || checks_nans) && !half;
            math_await_half();
            math_seek_row(half);
            if (!holds_totals)
                math_clear_half(half);
            uint32_t row = 0;
            do {
                uint32_t first = half;
                if (ROUND_STEPS < HALF_STEPS) {
                    first += row * (STEPS_ROUND_ROWS / STEPS_RING_ROWS - 1);
                    math_set_offset(first);
                }
                if (holds_totals)
                    math_clear_steps(first + row);
                do {
                    take_step(&stepper, first, row, checked);
                    row += RESULT_ROWS;
                } while (stepper.left && row % FACE_SIDE);
            } while (stepper.left && row < HALF_STEPS * RESULT_ROWS);
            math_hand_over_half();
            half ^= DST_SECOND_HALF;
        } while (stepper.left);
    } while (--pairs);
    dst.half = half;
}

CODE_GROUP(slides) void slide_math_checked(const struct pool_slide *slide)
{
    slide_by_steps(slide, true);
}

CODE_GROUP(slides) void slide_math_unchecked(const struct pool_slide *slide)
{
    slide_by_steps(slide, false);
}

INLINE void begin_faces(uint32_t half, uint32_t row, uint32_t tiles)
{
    math_await_half();
    math_seek_row(half + row);
    if (!checks_nans)
        math_clear_half(half);
    for (uint32_t at = 0; checks_nans && at < tiles * FACES_TILE_ROWS; at += FACE_SIDE)
        math_clear_face((half + at) / FACE_SIDE);
}

/* A half of Dst is handed over where a face ends, wherever that is in a line. */
void slide_math_to_tiles(const struct pool_slide *slide)
{
    struct stepper stepper = stepper_of(slide);
    uint32_t half = dst.half, pairs = slide->pairs, tiles = slide->rings[0];
    uint32_t start = slide->first_pixel % FACE_SIDE * RESULT_ROWS;
    start_pair(&stepper);
    do {
        begin_faces(half, start, tiles);
        uint32_t row = 0;
        do {
            uint32_t first = half + start;
            if (PACK_STRIDED_ROWS) {
                first = half + face_step_row((start + row) / RESULT_ROWS);
                math_seek_row(first);
            }
            take_step(&stepper, first, PACK_STRIDED_ROWS ? 0 : row, stepper.period);
            row += RESULT_ROWS;
            if (UNLIKELY(!stepper.left)) {
                if (!--pairs)
                    break;
                start_pair(&stepper);
            }
        } while (row != FACES_RING_ROWS - start);
        math_hand_over_half();
        half ^= DST_SECOND_HALF;
        start = 0;
    } while (pairs);
    dst.half = half;
}
