/*
 * Sweeps, on the bf16 path. GMPOOL takes the maximum of 16 rows of SrcA in a cycle, and
 * SrcA keeps the rows that are not written. So each 16 rows are a ring that holds one window, and
 * as the window slides the unpacker replaces only the taps that leave it. A tap outside the image
 * repeats the edge. SrcA's two banks hold four rings each, for neighbouring groups of channels.
 *
 * GMPOOL loses a negative NaN, and the packers turn a positive one into infinity. So a watch keeps
 * the maximum and the sum of everything in the rings. The matrix unit takes a NaN as 2^128 or more:
 * if one came by, either the maximum is huge or nothing could cancel it in the sum.
 */
#ifndef CRADLE_MAXPOOL_GMPOOL_H
#define CRADLE_MAXPOOL_GMPOOL_H

#include "ckernels/maxpool/recode.h"

/* GMPOOL writes four rows of Dst. A half has a slot for each ring, with room for 12 steps. */
enum { BANKS = 2, RESULT_ROWS = 4, HALF_STEPS = 12, RING_SLOT_ROWS = HALF_STEPS * RESULT_ROWS };
enum { BANK_ROWS = QUAD * RING_SLOT_ROWS, BF16_HALF_ROWS = BF16_HALF_TILES * TILE_ROWS };

_Static_assert(BANKS *BANK_ROWS <= WATCH_ROW, "results would overwrite the watch");

/* Each routine goes through a bank's rings, and its tail serves where there are fewer. */
enum { LOAD_WORDS = QUAD + 1, REPLAY_LOAD = 0, REPLAY_LOAD_AND_FLIP = LOAD_WORDS };
enum { REPLAY_POOL = 0, REPLAY_WATCH = BANKS * QUAD, REPLAY_PAD = REPLAY_WATCH + 2 * QUAD };
enum { PACK_WORDS = BANKS * QUAD, PACK_ROUTINES = 3 }; /* for one, two and four packers */

enum ring_modifier { TO_WEIGHTS, NEXT_RING, FIRST_RING, NEXT_STEP };

#define SEEK_DST ISA(SETC16, .cfg_index = CFG_WORD(THREAD_DEST_OFFSET))

/* The word that plays the last `count` of a routine's `words`. */
INLINE uint32_t tail_of(uint32_t routine, uint32_t words, uint32_t count)
{
    return ISA(REPLAY, .index = routine + words) +
           count * (ONE(REPLAY, count) - ONE(REPLAY, index));
}

/* ---- The unpack thread */

/* Rows that no tap uses must never win. Math hands each bank straight back. */
static void clear_rings(void)
{
    for (uint32_t bank = 0; bank < BANKS; bank++) {
        if (COMPILE_FOR_UNPACK) {
            tensix_stall(BLOCK_UNPACKERS, UNTIL_SRCA_FREE | UNTIL_UNPACKER0_IDLE);
            TENSIX(UNPACR_NOP, .mode = UNPACR_NOP_ZEROSRC | UNPACR_NOP_NEGATIVE_INF);
            TENSIX(UNPACR_NOP, .mode = UNPACR_NOP_SETDVALID);
        }
        if (COMPILE_FOR_MATH) {
            tensix_stall(BLOCK_FPU, UNTIL_SRCA_VALID);
            TENSIX(SETRWC, .flip_srca = 1, .dst = 1, .srca = 1);
        }
    }
}

INLINE void record_loads(uint32_t index, bool flip)
{
    replay_record(index, LOAD_WORDS);
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < QUAD; ring++)
        UNPACK_ROWS(.ch1_z_inc = 1, .ch0_z_inc = 1, .flip_src = flip && ring == QUAD - 1, );
    TENSIX(SETADCZW, .unpacker0 = 1, .z1 = 1, .z0 = 1);
}

/* The last tap of a step hands the bank over. */
INLINE void load_tap(uint32_t rings, uint32_t seek, bool flip)
{
    tensix_push(seek);
    if (flip)
        tensix_push(tail_of(REPLAY_LOAD_AND_FLIP, LOAD_WORDS, rings + 1));
    else
        tensix_push(tail_of(REPLAY_LOAD, LOAD_WORDS, rings + 1));
}

INLINE void load_first_window(const struct pool_sweep *sweep, const struct pool_load *last,
                              uint32_t rings, uint32_t row)
{
    for (const struct pool_load *next = sweep->loads;; next++) {
        struct pool_load load = *next;
        tensix_push(load.length);
        tensix_push(load.slot);
        load_tap(rings, load.tap + row, next == last);
        if (next == last)
            return;
    }
}

/* The words that seek the next tap and its slot, and their bounds. */
struct ring {
    uint32_t tap, slot;
    uint32_t pitch, last_tap, first_slot, end_slot;
};

struct tap {
    uint32_t seek, slot;
};

INLINE struct tap take_tap(struct ring *ring)
{
    struct tap tap = {min_u32(ring->tap, ring->last_tap), ring->slot};
    ring->tap += ring->pitch;
    if (UNLIKELY(++ring->slot == ring->end_slot))
        ring->slot = ring->first_slot;
    return tap;
}

INLINE void load_taps(struct ring *ring, uint32_t rings, uint32_t row, uint32_t count, bool flip)
{
    for (uint32_t left = count; left; left--) {
        struct tap tap = take_tap(ring);
        tensix_push(tap.slot);
        load_tap(rings, tap.seek + row, flip && left == 1);
    }
}

/* The second bank starts with the tap that the first ended with, whose slot is still chosen. */
INLINE void load_step(struct ring *ring, const uint32_t *rings, const uint32_t *rows,
                      uint32_t fresh)
{
    struct ring again = *ring;
    load_taps(ring, rings[0], rows[0], fresh - 1, false);
    struct tap last = take_tap(ring);
    tensix_push(last.slot);
    load_tap(rings[0], last.seek + rows[0], true);
    load_tap(rings[1], last.seek + rows[1], fresh == 1);
    load_taps(&again, rings[1], rows[1], fresh - 1, true);
}

/* The fields are read where they are first needed: by then the unpacker has work. */
INLINE void unpack_pairs(const struct pool_sweep *sweep, uint32_t first_rings,
                         uint32_t second_rings, uint32_t fresh)
{
    const struct pool_load *end = (const void *)((const char *)sweep + sweep->command.bytes);
    uint32_t row = 0, pairs = sweep->pairs;
    do {
        uint32_t second_row = row + sweep->bank_pitch;
        load_first_window(sweep, end - 1, first_rings, row);
        load_first_window(sweep, end - 1, second_rings, second_row);
        compiler_barrier();
        struct ring ring = {sweep->next_tap, sweep->next_slot,  sweep->tap_pitch,
                            sweep->last_tap, sweep->first_slot, sweep->end_slot};
        uint32_t left = sweep->steps, skip = sweep->skip_pitch, next_row = row + sweep->pair_pitch;
        tensix_push(sweep->length);
        for (;; ring.tap += skip) {
            /* ttsim holds back a RISC whose queue is full only at a word in its code. */
            if (!__builtin_constant_p(first_rings))
                TENSIX(NOP, );
            if (!--left)
                break;
            load_step(&ring, (uint32_t[]){first_rings, second_rings}, (uint32_t[]){row, second_row},
                      fresh);
        }
        row = next_row;
    } while (--pairs);
}

/* The usual cases have loops of their own, with constant words. */
HOT void unpack_ones(const struct pool_sweep *sweep)
{
    unpack_pairs(sweep, QUAD, QUAD, 1);
}

HOT void unpack_twos(const struct pool_sweep *sweep)
{
    unpack_pairs(sweep, QUAD, QUAD, 2);
}

APART void unpack_any(const struct pool_sweep *sweep)
{
    if (sweep->fresh == 1)
        unpack_pairs(sweep, sweep->rings[0], sweep->rings[1], 1);
    else if (sweep->fresh == 2)
        unpack_pairs(sweep, sweep->rings[0], sweep->rings[1], 2);
    else
        unpack_pairs(sweep, sweep->rings[0], sweep->rings[1], sweep->fresh);
}

INLINE void unpack_sweep(const struct pool_sweep *sweep)
{
    uint32_t fresh = sweep->fresh, rings = sweep->rings[0] + sweep->rings[1];
    unpack_from(sweep->from);
    if (rings == BANKS * QUAD && fresh == 2)
        unpack_twos(sweep);
    else if (rings == BANKS * QUAD && fresh == 1)
        unpack_ones(sweep);
    else
        unpack_any(sweep);
}

/* ---- The math thread */

INLINE void set_ring_modifier(enum ring_modifier modifier, uint32_t sources, uint32_t dst_rows)
{
    thread_config_write(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, modifier), sources);
    thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, modifier),
                        CFG_BITS(THREAD_MOD_DEST_INCR, dst_rows));
}

/* The results of the first ring go to `first`, and those of the others at these steps from it. */
INLINE void record_pooling(uint32_t first, int32_t ring_step, uint32_t bank_step)
{
    replay_record(REPLAY_POOL, BANKS * QUAD);
#pragma GCC unroll 8
    for (uint32_t ring = 0; ring < BANKS * QUAD; ring++) {
        bool last = ring % QUAD == QUAD - 1;
        TENSIX(GMPOOL, .flip_srca = last, .whole_face = 1,
               .addr_mod = !last         ? NEXT_RING
                           : ring < QUAD ? FIRST_RING
                                         : NEXT_STEP,
               .dst_row = first + ring % QUAD * ring_step + ring / QUAD * bank_step);
    }
}

/* With two rows of each kind, no word of the watch waits long. */
INLINE void record_watch_and_padding(void)
{
    uint32_t to_scale = CFG_BITS(THREAD_MOD_SRCB_CLEAR, 1);
    set_ring_modifier(TO_WEIGHTS, CFG_BITS(THREAD_MOD_SRCB_INCR, WEIGHTS_ROW), 0);
    set_ring_modifier(NEXT_RING, CFG_BITS(THREAD_MOD_SRCA_INCR, RING_ROWS) | to_scale, 0);
    set_ring_modifier(FIRST_RING, CFG_BITS(THREAD_MOD_SRCA_CLEAR, 1) | to_scale, 0);
    set_ring_modifier(NEXT_STEP, CFG_BITS(THREAD_MOD_SRCA_CLEAR, 1), RESULT_ROWS);
    replay_record(REPLAY_WATCH, REPLAY_PAD + QUAD - REPLAY_WATCH);
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < QUAD; ring++) {
        uint32_t row = ring % 2 * 2 * FACE_ROWS;
        TENSIX(GMPOOL, .whole_face = 1, .addr_mod = TO_WEIGHTS, .dst_row = row);
        TENSIX(GAPOOL, .whole_face = 1, .addr_mod = ring == QUAD - 1 ? FIRST_RING : NEXT_RING,
               .dst_row = row + FACE_ROWS);
    }
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < QUAD; ring++)
        TENSIX(MOVB2A, .move4_rows = 1, .addr_mod = ring == QUAD - 1 ? FIRST_RING : NEXT_RING,
               .srcb_row = PADDING_ROW);
}

/* The watch's rows stay where they are as the counter of Dst moves on by `row`. */
INLINE void watch_bank(uint32_t watch, uint32_t half, uint32_t row)
{
    tensix_push(SEEK_DST + WATCH_ROW - row);
    tensix_push(watch);
    tensix_push(SEEK_DST + half);
}

/* GMPOOL merges with what a row holds, unless it is marked as undefined. Marks go by 16 rows. */
INLINE void forget_results(uint32_t row)
{
    uint32_t word = ISA(ZEROACC, .mode = ZEROACC_16_ROWS) + row / FACE_ROWS;
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < QUAD; ring++)
        tensix_push(word + ring * RING_SLOT_ROWS / FACE_ROWS);
}

/* Only where there is no watch to lose. */
INLINE void forget_half(uint32_t half)
{
    tensix_push(ISA(ZEROACC, .mode = ZEROACC_HALF) + half / BF16_HALF_ROWS);
}

/* Four rows a cycle: cheaper than the unpacker's loads, but the watch would take fright at it. */
INLINE void pad_bank(uint32_t slots)
{
    tensix_stall(BLOCK_FPU, UNTIL_SRCA_VALID);
    TENSIX(REPLAY, .index = REPLAY_PAD, .count = QUAD);
    for (uint32_t slot = PADDING_ROWS; slot < slots; slot += PADDING_ROWS) {
        tensix_push(ISA(SETRWC, .srca = 1) + slot * ONE(SETRWC, srca_val));
        TENSIX(REPLAY, .index = REPLAY_PAD, .count = QUAD);
    }
}

/* What math needs of a sweep for its steps. */
struct stepper {
    uint32_t pool[BANKS], watch[BANKS], steps, period, padded;
    uint32_t left, due; /* steps of this pair, and at how many the rings are watched or padded */
};

INLINE struct stepper stepper_of(const struct pool_sweep *sweep)
{
    struct stepper stepper = {
        .steps = sweep->steps, .period = sweep->watch_period, .padded = sweep->padded_slots};
#pragma GCC unroll 2
    for (uint32_t bank = 0; bank < BANKS; bank++) {
        stepper.pool[bank] = tail_of(REPLAY_POOL + bank * QUAD, QUAD, sweep->rings[bank]);
        stepper.watch[bank] = tail_of(REPLAY_WATCH, 2 * QUAD, 2 * sweep->rings[bank]);
    }
    return stepper;
}

INLINE void start_pair(struct stepper *stepper)
{
    stepper->left = stepper->steps;
    stepper->due = stepper->period || stepper->padded ? stepper->steps : 0;
}

/* Its results go `row` on from `first`, which was sought. The last step is watched too. */
INLINE void take_step(struct stepper *stepper, uint32_t first, uint32_t row, bool watched)
{
    if (stepper->left != stepper->due) {
        tensix_push(stepper->pool[0]);
    } else if (watched) {
        stepper->due = stepper->due > stepper->period ? stepper->due - stepper->period : 1;
        watch_bank(stepper->watch[0], first, row);
        tensix_push(stepper->pool[0]);
        watch_bank(stepper->watch[1], first, row);
    } else {
        pad_bank(stepper->padded);
        tensix_push(stepper->pool[0]);
        pad_bank(stepper->padded);
    }
    tensix_push(stepper->pool[1]);
    stepper->left--;
}

/* Its loops must fit TRISC1's small cache, so it does without the LLK's records of tiles. */
INLINE void math_pairs(const struct pool_sweep *sweep, bool watched)
{
    struct stepper stepper = stepper_of(sweep);
    uint32_t half = dst.half, pairs = sweep->pairs;
    do {
        start_pair(&stepper);
        do {
            bool spares_watch = (watched || watching) && !half;
            math_await_half();
            math_seek_row(half);
            if (!spares_watch)
                forget_half(half);
            uint32_t row = 0;
            do {
                if (spares_watch) {
                    forget_results(half + row);
                    forget_results(half + row + BANK_ROWS);
                }
                do {
                    take_step(&stepper, half, row, watched);
                    row += RESULT_ROWS;
                } while (stepper.left && row % FACE_ROWS);
            } while (stepper.left && row < RING_SLOT_ROWS);
            math_hand_over_half();
            half ^= BF16_HALF_ROWS;
        } while (stepper.left);
    } while (--pairs);
    dst.half = half;
}

HOT void math_watched(const struct pool_sweep *sweep)
{
    math_pairs(sweep, true);
}

HOT void math_unwatched(const struct pool_sweep *sweep)
{
    math_pairs(sweep, false);
}

/* ---- The pack thread: each packer takes one step, and of that step a row from ring after ring. */

INLINE void record_packing(void)
{
    replay_record(0, PACK_ROUTINES * PACK_WORDS);
#pragma GCC unroll 24
    for (uint32_t word = 0; word < PACK_ROUTINES * PACK_WORDS; word++) {
        bool last = word % PACK_WORDS == PACK_WORDS - 1;
        TENSIX(PACR, .addr_mod = last ? PACK_NEXT_Z : PACK_Y_3,
               .packer_mask = (1 << (1 << word / PACK_WORDS)) - 1, .last = last);
    }
}

/* Where each bank's next results go in L1, and how far two and four steps take that. */
enum { GPR_BANK = GPR_STRIDE + 1, GPR_TWO_STEPS = GPR_BANK + BANKS, GPR_FOUR_STEPS };

/* Has 1 << `routine` packers take as many steps of a bank. `rings` is the word for one packer. */
INLINE void pack_steps(uint32_t bank, uint32_t rings, uint32_t routine)
{
    tensix_push(config_from_gpr(CFG_PACKER_L1_DEST_ADDR, GPR_BANK + bank));
    tensix_push(rings + routine * PACK_WORDS * ONE(REPLAY, index));
    if (routine) {
        TENSIX(INCADCZW, .packers = 1, .z0_inc = (1 << routine) - 1);
        gpr_add(GPR_BANK + bank, routine == 1 ? GPR_TWO_STEPS : GPR_FOUR_STEPS);
    }
}

INLINE void pack_bank(uint32_t bank, uint32_t row, uint32_t rings, uint32_t steps)
{
    pack_from(dst.half + row);
    pack_skip(0);
    for (uint32_t fours = steps / PACKER_COUNT; fours; fours--)
        pack_steps(bank, rings, 2);
    if (steps & 2)
        pack_steps(bank, rings, 1);
    if (steps & 1)
        pack_steps(bank, rings, 0);
}

/* Eight rings whose results lie side by side go as one bank. */
HOT void pack_sweep(const struct pool_sweep *sweep)
{
    uint32_t second = sweep->rings[1], bank_step = sweep->bank_step;
    bool joined =
        sweep->rings[0] + second == BANKS * QUAD && bank_step == QUAD * data_row_bytes(DATA_BF16);
    uint32_t first = joined ? BANKS * QUAD : sweep->rings[0];
    uint32_t first_row = joined ? 0 : BANK_ROWS - first * RING_SLOT_ROWS;
    for (uint32_t pairs = sweep->pairs, to = sweep->to; pairs; pairs--, to += sweep->pair_step) {
        gpr_set_address(GPR_BANK, to, CFG_MASK(CFG_PACKER_OTHERS_RELATIVE));
        gpr_set_address(GPR_BANK + 1, to + bank_step, CFG_MASK(CFG_PACKER_OTHERS_RELATIVE));
        for (uint32_t left = sweep->steps, steps; left; left -= steps) {
            steps = min_u32(left, HALF_STEPS);
            tile_regs_wait();
            pack_bank(0, first_row, tail_of(0, PACK_WORDS, first), steps);
            if (!joined)
                pack_bank(1, BANKS * BANK_ROWS - second * RING_SLOT_ROWS,
                          tail_of(0, PACK_WORDS, second), steps);
            tile_regs_release();
        }
    }
}

APART void pack_set_up_steps(uint32_t pitch)
{
    uint32_t step_units = pitch * data_row_bytes(DATA_BF16) / CFG_L1_UNIT;
    pack_set_up((struct packing){DATA_BF16, DATA_BF16, 1, RESULT_ROWS, 2 * RESULT_ROWS, pitch,
                                 RESULT_ROWS});
    gpr_set(GPR_TWO_STEPS, 2 * step_units);
    gpr_set(GPR_FOUR_STEPS, 4 * step_units);
}

/* ---- Sweeps */

INLINE void sweep_set_up(const struct pool_setup *setup)
{
    if (COMPILE_FOR_PACK)
        pack_set_up_steps(setup->pack_pitch);
    if (COMPILE_FOR_MATH)
        record_pooling(0, RING_SLOT_ROWS, BANK_ROWS);
    clear_rings();
}

INLINE void sweep(const struct pool_sweep *sweep)
{
    if (COMPILE_FOR_UNPACK)
        unpack_sweep(sweep);
    if (COMPILE_FOR_MATH && sweep->watch_period)
        math_watched(sweep);
    else if (COMPILE_FOR_MATH)
        math_unwatched(sweep);
    if (COMPILE_FOR_PACK)
        pack_sweep(sweep);
}

/* ---- The start and the end of a core's work */

/* SrcB stays with the matrix unit until the end. Its other rows only reach unused rows of Dst. */
INLINE void load_weights(void)
{
    uint32_t address = ARGS->weights;
    config_write(CFG_UNPACKER(CFG_TILE_IN_FORMAT, 1),
                 CFG_BITS(CFG_TILE_IN_FORMAT, DATA_BF16) | CFG_BITS(CFG_TILE_UNCOMPRESSED, 1));
    config_write(CFG_UNPACKER(CFG_UNPACKER_OUT_FORMAT, 1),
                 CFG_BITS(CFG_UNPACKER_OUT_FORMAT, DATA_BF16));
    config_write(CFG_UNPACKER(CFG_CONTEXT_UNCOMPRESSED, 1), CFG_BITS(CFG_CONTEXT_UNCOMPRESSED, 1));
    config_write(CFG_UNPACKER(CFG_CONTEXT_BASE_ADDRESS, 1), l1_units(address));
    thread_config_write(THREAD_SRCA_SET_BASE, CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, 1));
    TENSIX(SETADCXY, .unpacker1 = 1, .y1 = 1, .y0 = 1);
    TENSIX(SETADCZW, .unpacker1 = 1, .w1 = 1, .z1 = 1, .w0 = 1, .z0 = 1);
    TENSIX(SETADCXX, .unpacker1 = 1, .x1_val = (WEIGHTS_ROW + RESULT_ROWS) * FACE_SIDE - 1);
    UNPACK_ROWS(.which_unpacker = 1, .flip_src = 1, );
}

INLINE void gmpool_init(void)
{
    watching = ARGS->watched;
    units_init(FORMAT_BF16);
    if (COMPILE_FOR_UNPACK) {
        load_weights();
        record_loads(REPLAY_LOAD, false);
        record_loads(REPLAY_LOAD_AND_FLIP, true);
    }
    if (COMPILE_FOR_MATH) {
        config_set(CFG_SRCB_FORMAT, DATA_BF16);
        config_set(CFG_ZERO_FLAG_DISABLED_SRC, 0);
        thread_config_write(THREAD_FIDELITY_BASE_PHASE, 0);
        TENSIX(SETRWC, .fidelity = 1, .dst = 1, .srcb = 1, .srca = 1);
        TENSIX(ZEROACC, .mode = ZEROACC_ALL);
        record_watch_and_padding();
    }
    if (COMPILE_FOR_PACK)
        record_packing();
}

/* Whether the watch saw 2^65 or more: a bf16 whose exponent has its top two bits set. */
INLINE bool watch_saw_huge(void)
{
    enum { TOP_EXPONENT_BITS = 0x40004000, ROW_PAIRS = FACE_SIDE / 2 };
    const uint32_t *pairs = (const uint32_t *)ARGS->watch;
    pack_to((uint32_t)pairs);
    pack_from(WATCH_ROW);
    pack_skip(0);
#pragma GCC unroll 4
    for (uint32_t row = 0; row < WATCH_ROWS; row++)
        TENSIX(PACR, .addr_mod = PACK_Y_1, .packer_mask = 1, .last = row == WATCH_ROWS - 1);
    tensix_sync();
    uint32_t both = 0;
    for (uint32_t row = 0; row < WATCH_ROWS; row++, pairs += ROW_PAIRS) {
        uint32_t loaded[ROW_PAIRS];
#pragma GCC unroll 8
        for (uint32_t i = 0; i < ROW_PAIRS; i++)
            loaded[i] = pairs[i];
        compiler_barrier(); /* the loads overlap only if none is used in between */
#pragma GCC unroll 8
        for (uint32_t i = 0; i < ROW_PAIRS; i++)
            both |= loaded[i] & loaded[i] << 1;
    }
    return both & TOP_EXPONENT_BITS;
}

#endif
