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
enum { BANKS = 2, RESULT_ROWS = 4, BANK_ROWS = BF16_HALF_TILES * TILE_ROWS / BANKS };
enum { RING_SLOT_ROWS = BANK_ROWS / QUAD, HALF_STEPS = RING_SLOT_ROWS / RESULT_ROWS };
enum { WATCH_TILE = DST_HALVES * BF16_HALF_TILES, WATCH_ROW = WATCH_TILE * TILE_ROWS };

/* Each routine goes through a bank's rings, and its tail serves where there are fewer. */
enum { LOAD_WORDS = QUAD + 1, REPLAY_LOAD = 0, REPLAY_LOAD_AND_FLIP = LOAD_WORDS };
enum { REPLAY_POOL = 0, REPLAY_WATCH = BANKS * QUAD };
enum { PACK_WORDS = BANKS * QUAD, PACK_ROUTINES = 3 }; /* for one, two and four packers */

enum ring_modifier { SAME_RING, NEXT_RING, FIRST_RING, NEXT_STEP };

#define SEEK_TAP  ISA(SETADC, .unpacker0 = 1, .xyzw = ADC_Y)
#define SEEK_SLOT ISA(SETADC, .unpacker0 = 1, .channel = 1, .xyzw = ADC_Y)
#define SEEK_DST  ISA(SETC16, .cfg_index = CFG_WORD(THREAD_DEST_OFFSET))

/* The word that plays the last `count` of a routine's `words`. */
INLINE uint32_t tail_of(uint32_t routine, uint32_t words, uint32_t count)
{
    return ISA(REPLAY, .index = routine + words - count, .count = count);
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

/* The words that load one tap into a quad's rings. The last tap of a step hands the bank over. */
struct loader {
    uint32_t seek, load, load_and_flip;
};

INLINE struct loader loader_of(uint32_t row, uint32_t rings)
{
    return (struct loader){SEEK_TAP + row, tail_of(REPLAY_LOAD, LOAD_WORDS, rings + 1),
                           tail_of(REPLAY_LOAD_AND_FLIP, LOAD_WORDS, rings + 1)};
}

INLINE void load_tap(struct loader loader, uint32_t row, bool flip)
{
    tensix_push(loader.seek + row);
    if (flip)
        tensix_push(loader.load_and_flip);
    else
        tensix_push(loader.load);
}

INLINE void load_first_window(const struct pool_load *load, const struct pool_load *last,
                              struct loader loader)
{
    for (; load <= last; load++) {
        struct pool_load taps = *load;
        unpack_length(taps.rows);
        tensix_push(SEEK_SLOT + taps.slot);
        load_tap(loader, taps.row, load == last);
    }
}

/* The next tap's row, and the word that seeks its slot. */
struct ring {
    uint32_t row, slot;
    uint32_t pitch, last_row, slots_end;
};

INLINE void load_fresh_taps(struct ring *ring, struct loader loader, uint32_t count, bool seek_slot)
{
#pragma GCC unroll 2
    for (uint32_t left = count; left; left--) {
        if (seek_slot)
            tensix_push(ring->slot);
        load_tap(loader, min_u32(ring->row, ring->last_row), left == 1);
        ring->row += ring->pitch;
        if (UNLIKELY(++ring->slot == ring->slots_end))
            ring->slot = SEEK_SLOT;
    }
}

INLINE void unpack_pairs(const struct pool_sweep *sweep, uint32_t first_rings,
                         uint32_t second_rings, uint32_t fresh)
{
    struct loader first = loader_of(0, first_rings);
    struct loader second = loader_of(sweep->bank_pitch, second_rings);
    const struct ring start = {sweep->next_row, SEEK_SLOT + sweep->next_slot, sweep->tap_pitch,
                               sweep->last_row, SEEK_SLOT + sweep->slots};
    const struct pool_load *last_load = &sweep->loads[sweep->load_count - 1];
    uint32_t steps = sweep->steps, skip = sweep->skip_pitch, pair_pitch = sweep->pair_pitch;
    uint32_t tap_rows = sweep->tap_rows;
    for (uint32_t pairs = sweep->pairs; pairs; pairs--) {
        load_first_window(sweep->loads, last_load, first);
        load_first_window(sweep->loads, last_load, second);
        unpack_length(tap_rows);
        struct ring ring = start;
        for (uint32_t left = steps;; ring.row += skip) {
            /* ttsim holds back a RISC whose queue is full only at a word in its code. */
            if (!__builtin_constant_p(first_rings))
                TENSIX(NOP, );
            if (!--left)
                break;
            struct ring same = ring;
            load_fresh_taps(&same, first, fresh, true);
            load_fresh_taps(&ring, second, fresh, fresh > 1);
        }
        first.seek += pair_pitch;
        second.seek += pair_pitch;
    }
}

/* The usual cases have loops of their own, with constant words. */
INLINE void unpack_sweep(const struct pool_sweep *sweep)
{
    bool full = sweep->rings[0] + sweep->rings[1] == BANKS * QUAD;
    unpack_from(sweep->from);
    if (full && sweep->fresh == 1)
        unpack_pairs(sweep, QUAD, QUAD, 1);
    else if (full && sweep->fresh == 2)
        unpack_pairs(sweep, QUAD, QUAD, 2);
    else
        unpack_pairs(sweep, sweep->rings[0], sweep->rings[1], sweep->fresh);
}

/* ---- The math thread */

INLINE void set_ring_modifier(enum ring_modifier modifier, uint32_t srca, uint32_t dst_rows)
{
    thread_config_write(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, modifier), srca);
    thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, modifier),
                        CFG_BITS(THREAD_MOD_DEST_INCR, dst_rows));
}

INLINE void record_pooling(void)
{
    set_ring_modifier(NEXT_RING, CFG_BITS(THREAD_MOD_SRCA_INCR, RING_ROWS), 0);
    set_ring_modifier(FIRST_RING, CFG_BITS(THREAD_MOD_SRCA_CLEAR, 1), 0);
    set_ring_modifier(NEXT_STEP, CFG_BITS(THREAD_MOD_SRCA_CLEAR, 1), RESULT_ROWS);
    replay_record(REPLAY_POOL, REPLAY_WATCH + 2 * QUAD);
#pragma GCC unroll 8
    for (uint32_t ring = 0; ring < BANKS * QUAD; ring++) {
        bool last = ring % QUAD == QUAD - 1;
        TENSIX(GMPOOL, .flip_srca = last, .whole_face = 1,
               .addr_mod = !last         ? NEXT_RING
                           : ring < QUAD ? FIRST_RING
                                         : NEXT_STEP,
               .dst_row = ring * RING_SLOT_ROWS);
    }
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < QUAD; ring++) {
        TENSIX(GAPOOL, .whole_face = 1, .addr_mod = SAME_RING, .dst_row = ring * WATCH_RING_ROWS);
        TENSIX(GMPOOL, .whole_face = 1, .addr_mod = ring == QUAD - 1 ? FIRST_RING : NEXT_RING,
               .dst_row = ring * WATCH_RING_ROWS + WATCH_MAX_ROW);
    }
}

/* The watch's rows stay where they are as the counter of Dst moves on by `row`. */
INLINE void watch_bank(uint32_t watch, uint32_t row)
{
    tensix_push(SEEK_DST + WATCH_ROW - row);
    tensix_push(watch);
    tensix_push(SEEK_DST + dst.half);
}

INLINE void math_sweep(const struct pool_sweep *sweep)
{
    uint32_t pool[BANKS], watch[BANKS], steps = sweep->steps, period = sweep->watch_period;
#pragma GCC unroll 2
    for (uint32_t bank = 0; bank < BANKS; bank++) {
        pool[bank] = tail_of(REPLAY_POOL + bank * QUAD, QUAD, sweep->rings[bank]);
        watch[bank] = tail_of(REPLAY_WATCH, 2 * QUAD, 2 * sweep->rings[bank]);
    }
    for (uint32_t pairs = sweep->pairs; pairs; pairs--) {
        /* Counts down, as `left` does: the last step is watched too. */
        uint32_t due = period ? steps : 0;
        for (uint32_t left = steps; left;) {
            tile_regs_acquire();
            math_seek(0);
            for (uint32_t row = 0; left && row < RING_SLOT_ROWS; row += RESULT_ROWS, left--) {
                if (UNLIKELY(left == due)) {
                    due = due > period ? due - period : 1;
                    watch_bank(watch[0], row);
                    tensix_push(pool[0]);
                    watch_bank(watch[1], row);
                } else {
                    tensix_push(pool[0]);
                }
                tensix_push(pool[1]);
            }
            tile_regs_commit();
            half_release();
        }
    }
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

/* `rings` whose slots end at row `end` of the half. */
INLINE void pack_rings(uint32_t end, uint32_t rings, uint32_t to, uint32_t to_step, uint32_t steps)
{
    uint32_t step = 0;
    pack_from(dst.half + end - rings * RING_SLOT_ROWS);
#pragma GCC unroll 3
    for (int routine = PACK_ROUTINES - 1; routine >= 0; routine--) {
        for (uint32_t count = 1u << routine; step + count <= steps; step += count) {
            pack_to(to + step * to_step);
            pack_skip(step * RESULT_ROWS);
            tensix_push(tail_of(routine * PACK_WORDS, PACK_WORDS, rings));
        }
    }
}

INLINE void pack_sweep(const struct pool_sweep *sweep)
{
    const uint32_t first = sweep->rings[0], second = sweep->rings[1], to_step = sweep->to_step;
    const uint32_t bank_step = sweep->bank_step, pair_step = sweep->pair_step, all = sweep->steps;
    bool side_by_side = second == QUAD && bank_step == QUAD * data_row_bytes(DATA_BF16);
    for (uint32_t pairs = sweep->pairs, start = sweep->to; pairs; pairs--, start += pair_step) {
        for (uint32_t left = all, to = start, steps; left; left -= steps, to += steps * to_step) {
            steps = min_u32(left, HALF_STEPS);
            tile_regs_wait();
            if (side_by_side) {
                pack_rings(BANKS * BANK_ROWS, BANKS * QUAD, to, to_step, steps);
            } else {
                pack_rings(BANK_ROWS, first, to, to_step, steps);
                pack_rings(BANKS * BANK_ROWS, second, to + bank_step, to_step, steps);
            }
            half_release();
        }
    }
}

/* ---- Sweeps */

INLINE void sweep_set_up(const struct pool_setup *setup)
{
    if (COMPILE_FOR_PACK)
        pack_set_up((struct packing){DATA_BF16, DATA_BF16, 1, RESULT_ROWS, 2 * RESULT_ROWS,
                                     setup->pack_pitch});
    clear_rings();
}

INLINE void sweep(const struct pool_sweep *sweep)
{
    if (COMPILE_FOR_UNPACK)
        unpack_sweep(sweep);
    if (COMPILE_FOR_MATH)
        math_sweep(sweep);
    if (COMPILE_FOR_PACK)
        pack_sweep(sweep);
}

/* ---- The start and the end of a core's work */

/* Row 0 is GMPOOL's scale. GAPOOL reads four rows, of which row 1 weighs the taps in a ring. */
INLINE void write_weights(uint32_t *pairs)
{
    enum { BF16_ONE = 0x3F80, ROW_PAIRS = FACE_SIDE / 2 };
    for (uint32_t pair = 0, used = ARGS->ring_rows; pair < ROW_PAIRS; pair++, used >>= 2) {
        pairs[pair] = BF16_ONE << 16 | BF16_ONE;
        pairs[WATCH_SUM_ROW * ROW_PAIRS + pair] = ((used & 2) << 15 | (used & 1)) * BF16_ONE;
    }
    l1_fence();
}

/* They pass through the watch's page, and SrcB stays with the matrix unit until the end. */
INLINE void load_weights(void)
{
    uint32_t address = ARGS->watch;
    write_weights((uint32_t *)address);
    config_write(CFG_UNPACKER(CFG_TILE_IN_FORMAT, 1),
                 CFG_BITS(CFG_TILE_IN_FORMAT, DATA_BF16) | CFG_BITS(CFG_TILE_UNCOMPRESSED, 1));
    config_write(CFG_UNPACKER(CFG_UNPACKER_OUT_FORMAT, 1),
                 CFG_BITS(CFG_UNPACKER_OUT_FORMAT, DATA_BF16));
    config_write(CFG_UNPACKER(CFG_CONTEXT_UNCOMPRESSED, 1), CFG_BITS(CFG_CONTEXT_UNCOMPRESSED, 1));
    config_write(CFG_UNPACKER(CFG_CONTEXT_BASE_ADDRESS, 1), l1_units(address));
    thread_config_write(THREAD_SRCA_SET_BASE, CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, 1));
    TENSIX(SETADCXY, .unpacker1 = 1, .y1 = 1, .y0 = 1);
    TENSIX(SETADCZW, .unpacker1 = 1, .w1 = 1, .z1 = 1, .w0 = 1, .z0 = 1);
    TENSIX(SETADCXX, .unpacker1 = 1, .x1_val = RESULT_ROWS * FACE_SIDE - 1);
    UNPACK_ROWS(.which_unpacker = 1, .flip_src = 1, );
}

INLINE void gmpool_init(void)
{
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
        record_pooling();
    }
    if (COMPILE_FOR_PACK)
        record_packing();
}

/* Sends the watch to the writer. Math has committed a half since it last added to it. */
INLINE void gmpool_finish(void)
{
    if (COMPILE_FOR_MATH)
        TENSIX(SETRWC, .flip_srcb = 1, .srcb = 1);
    if (COMPILE_FOR_PACK) {
        dst.out_format = FORMAT_BF16;
        pack_set_up_pages();
        cb_reserve_back(POOL_CB_WATCH, 1);
        pack_to(ARGS->watch);
        pack_from(WATCH_ROW);
        TENSIX(PACR, .packer_mask = ALL_PACKERS, .last = 1);
        packed_push(POOL_CB_WATCH);
    }
}

#endif
