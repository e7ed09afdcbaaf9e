/*
 * The fast engine, for bf16 values. GMPOOL takes the maximum of 16 rows of SrcA in a cycle, and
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

/* GMPOOL writes four rows of Dst. A half has a slot for 8 steps of each ring. */
enum { BANKS = 2, RESULT_ROWS = 4, HALF_STEPS = 8, RING_SLOT_ROWS = HALF_STEPS * RESULT_ROWS };
enum { BANK_ROWS = QUAD_ROWS * RING_SLOT_ROWS, WATCH_ROW = DST_HALVES * HALF_ROWS };

enum { ROW_BYTES = FACE_SIDE * sizeof(uint16_t) };

/* Each routine goes through a bank's rings. Its tail serves where there are fewer than four. */
enum {
    LOAD_WORDS = QUAD_ROWS + 1,
    REPLAY_LOAD = 0, /* on the unpack thread */
    REPLAY_LOAD_AND_FLIP = LOAD_WORDS,
    REPLAY_POOL = 0, /* on the math thread */
    REPLAY_WATCH = QUAD_ROWS,
};

enum ring_modifier { SAME_RING, NEXT_RING, FIRST_RING };

/* One axis of a box in L1, and where its results go. */
struct walk {
    uint32_t count;
    uint32_t from_pitch, to_pitch;
};

/* Windows that slide along `steps`, on each of `lanes`, for `width` rows side by side. */
struct sweep {
    enum stage stage;
    uint32_t from, to;
    struct walk steps, lanes; /* steps.from_pitch is from one tap to the next */
    uint32_t width;
    int32_t kernel, stride;
    int32_t first_tap, taps;     /* of the first window, and how many are inside the box */
    uint32_t depth, depth_pitch; /* a tap is this many rows, across the sweep */
};

/* The rings of one bank: where they start, in rows, and how many there are. */
struct quad {
    uint32_t from, to, rings;
};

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
    for (uint32_t ring = 0; ring < QUAD_ROWS; ring++)
        UNPACK_ROWS(.ch1_z_inc = 1, .ch0_z_inc = 1, .flip_src = flip && ring == QUAD_ROWS - 1, );
    TENSIX(SETADCZW, .unpacker0 = 1, .z1 = 1, .z0 = 1);
}

/* The words that load a quad, worked out once for a whole sweep. */
struct loader {
    uint32_t seek, load, load_and_flip;
};

#define SEEK_SLOT ISA(SETADC, .unpacker0 = 1, .channel = 1, .xyzw = ADC_Y)

INLINE struct loader loader_of(uint32_t from, uint32_t rings)
{
    uint32_t load = ISA(REPLAY, .index = REPLAY_LOAD + QUAD_ROWS - rings, .count = rings + 1);
    uint32_t to_flipping = ISA(REPLAY, .index = REPLAY_LOAD_AND_FLIP) - ISA(REPLAY, );
    return (struct loader){ISA(SETADC, .unpacker0 = 1, .xyzw = ADC_Y) + from, load,
                           load + to_flipping};
}

INLINE void load_tap(struct loader loader, uint32_t row, uint32_t slot, bool flip)
{
    tensix_push(slot);
    tensix_push(loader.seek + row);
    tensix_push(flip ? loader.load_and_flip : loader.load);
}

/* A sweep's constants, and its state: the next tap's row, and the word that seeks its slot. */
struct ring {
    uint32_t pitch, last_row, slots_end;
    uint32_t row, slot;
};

INLINE void ring_advance(struct ring *ring)
{
    ring->row += ring->pitch;
    if (++ring->slot == ring->slots_end)
        ring->slot = SEEK_SLOT;
}

/* The first window's taps from row 0 of the box on take the slots from 0 on, padding the rest. */
INLINE void load_first_window(const struct sweep *sweep, struct loader loader)
{
    int32_t kernel = sweep->kernel, inside = kernel + sweep->first_tap;
    if (sweep->depth == 1 && inside <= sweep->taps && 2 * inside > kernel) {
        /* Then one UNPACR runs along the sweep. Any of these taps can stand for the padding. */
        if (inside < kernel) {
            unpack_length(kernel - (inside & ~1));
            load_tap(loader, 0, SEEK_SLOT + (inside & ~1), false);
        }
        unpack_length(inside);
        load_tap(loader, 0, SEEK_SLOT, true);
        unpack_length(1);
        return;
    }
    for (int32_t slot = 0; slot < kernel; slot++) {
        int32_t tap = slot < inside ? min_i32(slot, sweep->taps - 1) : 0;
        load_tap(loader, tap * sweep->steps.from_pitch, SEEK_SLOT + slot, slot == kernel - 1);
    }
    TENSIX(NOP, ); /* see slide() */
}

INLINE void load_new_taps(struct ring *ring, struct loader loader, uint32_t count)
{
#pragma GCC unroll 2
    for (uint32_t left = count; left; left--) {
        load_tap(loader, min_u32(ring->row, ring->last_row), ring->slot, left == 1);
        ring_advance(ring);
    }
}

/* `fresh` taps enter the window at each step. */
INLINE void slide(const struct sweep *sweep, struct loader first, struct loader second,
                  uint32_t fresh)
{
    uint32_t pitch = sweep->steps.from_pitch, skip = (sweep->stride - fresh) * pitch;
    int32_t inside = sweep->kernel + sweep->first_tap;
    struct ring ring = {.pitch = pitch,
                        .last_row = (sweep->taps - 1) * pitch,
                        .slots_end = SEEK_SLOT + sweep->kernel,
                        .row = inside * pitch,
                        .slot = SEEK_SLOT + (sweep->first_tap ? inside : 0)};
    for (uint32_t left = sweep->steps.count - 1; left; left--) {
        /* ttsim holds back a RISC whose queue is full only at a word in its code. */
        if (!__builtin_constant_p(first.load))
            TENSIX(NOP, );
        ring.row += skip;
        struct ring same = ring;
        load_new_taps(&same, first, fresh);
        if (fresh == 1) {
            tensix_push(second.seek + min_u32(ring.row, ring.last_row));
            tensix_push(second.load_and_flip);
            ring = same;
        } else {
            load_new_taps(&ring, second, fresh);
        }
    }
}

INLINE void unpack_quads(const struct sweep *sweep, const struct quad *quads)
{
    for (uint32_t bank = 0; bank < BANKS; bank++)
        load_first_window(sweep, loader_of(quads[bank].from, quads[bank].rings));
    /* The usual cases have loops of their own, with constant words. */
    uint32_t fresh = min_i32(sweep->stride, sweep->kernel);
    bool full = quads[0].rings + quads[1].rings == BANKS * QUAD_ROWS;
    struct loader first = loader_of(quads[0].from, QUAD_ROWS);
    struct loader second = loader_of(quads[1].from, QUAD_ROWS);
    if (full && fresh == 1)
        slide(sweep, first, second, 1);
    else if (full && fresh == 2)
        slide(sweep, first, second, 2);
    else
        slide(sweep, loader_of(quads[0].from, quads[0].rings),
              loader_of(quads[1].from, quads[1].rings), fresh);
}

/* ---- The math thread */

INLINE void record_pooling(void)
{
    thread_config_write(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, NEXT_RING),
                        CFG_BITS(THREAD_MOD_SRCA_INCR, RING_ROWS));
    thread_config_write(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, FIRST_RING),
                        CFG_BITS(THREAD_MOD_SRCA_CLEAR, 1));
    replay_record(REPLAY_POOL, 3 * QUAD_ROWS);
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < QUAD_ROWS; ring++)
        TENSIX(GMPOOL, .flip_srca = ring == QUAD_ROWS - 1, .whole_face = 1,
               .addr_mod = ring == QUAD_ROWS - 1 ? FIRST_RING : NEXT_RING,
               .dst_row = ring * RING_SLOT_ROWS);
#pragma GCC unroll 4
    for (uint32_t ring = 0; ring < QUAD_ROWS; ring++) {
        TENSIX(GAPOOL, .whole_face = 1, .addr_mod = SAME_RING, .dst_row = ring * WATCH_RING_ROWS);
        TENSIX(GMPOOL, .whole_face = 1, .addr_mod = ring == QUAD_ROWS - 1 ? FIRST_RING : NEXT_RING,
               .dst_row = ring * WATCH_RING_ROWS + WATCH_MAX_ROW);
    }
}

#define SEEK_DST ISA(SETC16, .cfg_index = CFG_WORD(THREAD_DEST_OFFSET))

/* The words that pool a quad. The tail of a routine writes the last of the bank's slots. */
struct pooler {
    uint32_t pool, watch;
};

INLINE struct pooler pooler_of(struct quad quad)
{
    uint32_t unused = QUAD_ROWS - quad.rings;
    return (struct pooler){
        ISA(REPLAY, .index = REPLAY_POOL + unused, .count = quad.rings),
        ISA(REPLAY, .index = REPLAY_WATCH + 2 * unused, .count = 2 * quad.rings)};
}

INLINE void pool_bank(struct pooler pooler, uint32_t seek, bool watch)
{
    if (watch) {
        tensix_push(SEEK_DST + WATCH_ROW);
        tensix_push(pooler.watch);
    }
    tensix_push(seek);
    tensix_push(pooler.pool);
}

/* The watch need only see every tap once, and only in the first pass. */
INLINE void pool_quads(const struct sweep *sweep, const struct quad *quads)
{
    struct pooler first = pooler_of(quads[0]), second = pooler_of(quads[1]);
    bool watching = sweep->stage == FIRST_PASS;
    int32_t stride = sweep->stride, kernel = sweep->kernel, unseen = kernel;
    for (uint32_t left = sweep->steps.count; left;) {
        uint32_t seek = SEEK_DST + dst.half, end = seek + RING_SLOT_ROWS;
        tile_regs_acquire();
        for (; left && seek != end; seek += RESULT_ROWS) {
            bool watch = watching && (unseen + stride > kernel || left == 1);
            unseen = (watch ? 0 : unseen) + stride;
            pool_bank(first, seek, watch);
            pool_bank(second, seek + BANK_ROWS, watch);
            left--;
        }
        tile_regs_commit();
        half_release();
    }
}

/* ---- The pack thread: each packer takes one step, and of that step a row from ring after ring. */

INLINE void pack_steps(uint32_t rings, uint32_t packers)
{
    for (uint32_t ring = 1; ring < rings; ring++)
        TENSIX(PACR, .addr_mod = PACK_Y_2, .packer_mask = packers);
    TENSIX(PACR, .addr_mod = PACK_NEXT_Z, .packer_mask = packers, .last = 1);
}

INLINE void pack_bank(uint32_t bank, uint32_t rings, uint32_t to, uint32_t step_bytes,
                      uint32_t steps)
{
    pack_from(dst.half + bank * BANK_ROWS + (QUAD_ROWS - rings) * RING_SLOT_ROWS);
    for (uint32_t step = 0, count; step < steps; step += count) {
        count = steps - step == 3 ? 2 : min_u32(steps - step, PACKER_COUNT);
        pack_to(to + step * step_bytes);
        pack_skip(step * RESULT_ROWS);
        pack_steps(rings, (1u << count) - 1);
    }
}

INLINE void pack_quads(const struct sweep *sweep, const struct quad *quads)
{
    uint32_t step_bytes = sweep->steps.to_pitch * ROW_BYTES, to = sweep->to;
    for (uint32_t left = sweep->steps.count, steps; left; left -= steps) {
        steps = min_u32(left, HALF_STEPS);
        tile_regs_wait();
        for (uint32_t bank = 0; bank < BANKS; bank++)
            pack_bank(bank, quads[bank].rings, to + quads[bank].to * ROW_BYTES, step_bytes, steps);
        half_release();
        to += HALF_STEPS * step_bytes;
    }
}

/* ---- Sweeps */

INLINE void sweep_set_up(const struct sweep *sweep)
{
    uint32_t depth = sweep->depth;
    if (COMPILE_FOR_UNPACK)
        unpack_set_up((struct unpacking){DATA_BF16, depth,
                                         depth == 1 ? sweep->steps.from_pitch : sweep->depth_pitch,
                                         1, ring_slot_rows(depth)});
    if (COMPILE_FOR_PACK)
        pack_set_up((struct packing){DATA_BF16, DATA_BF16, 1, RESULT_ROWS, 2 * RESULT_ROWS,
                                     sweep->steps.to_pitch});
    clear_rings();
}

INLINE void sweep_quads(const struct sweep *sweep, const struct quad *quads)
{
    if (COMPILE_FOR_UNPACK)
        unpack_quads(sweep, quads);
    if (COMPILE_FOR_MATH)
        pool_quads(sweep, quads);
    if (COMPILE_FOR_PACK)
        pack_quads(sweep, quads);
}

static void sweep(const struct sweep *sweep)
{
    if (stage_enter(sweep->stage))
        sweep_set_up(sweep);
    if (COMPILE_FOR_UNPACK)
        unpack_from(sweep->from);
    uint32_t from = 0, to = 0, row = 0, bank = 0;
    struct quad quads[BANKS];
    for (uint32_t lanes = sweep->lanes.count; lanes || bank; bank ^= 1) {
        /* The banks take turns, so a quad that is left over gets one of its own rings as partner.
         */
        quads[bank] =
            lanes ? (struct quad){from + row, to + row, min_u32(sweep->width - row, QUAD_ROWS)}
                  : (struct quad){quads[0].from, quads[0].to, 1};
        if (bank)
            sweep_quads(sweep, quads);
        row += QUAD_ROWS;
        if (lanes && row >= sweep->width) {
            row = 0;
            from += sweep->lanes.from_pitch;
            to += sweep->lanes.to_pitch;
            lanes--;
        }
    }
}

INLINE struct sweep sweep_along(int which, const struct box *block, const struct box *input)
{
    const struct pool_axis *axis = &ARGS->axes[which];
    return (struct sweep){.stage = FIRST_PASS,
                          .steps.count = block->size[which],
                          .width = block->groups,
                          .kernel = axis->kernel,
                          .stride = axis->stride,
                          .first_tap = first_tap(axis, block->at[which]) - input->at[which],
                          .taps = input->size[which],
                          .depth = 1};
}

/* Down the columns. Where pixels lie end to end, a quad need not stop at a pixel's end. */
INLINE void sweep_down(const struct pool_plan *plan, const struct box *block,
                       const struct box *input, uint32_t from)
{
    struct sweep down = sweep_along(AXIS_Y, block, input);
    down.from = from;
    down.to = plan->partial[0];
    down.steps.from_pitch = plan->in.line;
    down.steps.to_pitch = plan->halfway.line;
    down.lanes = (struct walk){input->size[AXIS_X], plan->in.pixel, plan->halfway.pixel};
    if (plan->in.pixel == down.width && plan->halfway.pixel == down.width) {
        down.width *= down.lanes.count;
        down.lanes.count = 1;
    }
    sweep(&down);
}

/* A window that fits a ring takes one sweep, whose taps are columns. Any other takes two. */
INLINE void gmpool_block(const struct pool_plan *plan, const struct box *block,
                         const struct box *input, uint32_t from, uint32_t to)
{
    struct sweep across = sweep_along(AXIS_X, block, input);
    const struct pool_pitch *pitch = &plan->in;
    across.lanes = (struct walk){block->size[AXIS_Y], pitch->line, plan->out.line};
    if (plan->one_sweep) {
        across.depth = ARGS->axes[AXIS_Y].kernel;
        across.depth_pitch = pitch->line;
        across.lanes.from_pitch *= ARGS->axes[AXIS_Y].stride;
    } else {
        sweep_down(plan, block, input, from);
        stage_barrier();
        from = plan->partial[0];
        pitch = &plan->halfway;
        across.stage = SECOND_PASS;
        across.lanes.from_pitch = pitch->line;
    }
    across.from = from;
    across.to = to;
    across.steps.from_pitch = pitch->pixel;
    across.steps.to_pitch = plan->out.pixel;
    sweep(&across);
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
    uint32_t address = cb_config(POOL_CB_WATCH)->address;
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
    stages_init(FORMAT_BF16);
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
        TENSIX(ZEROACC, .mode = ZEROACC_HALF);
        dst_forget(WATCH_ROW, TILE_ROWS);
        record_pooling();
    }
}

/* Sends the watch to the writer. Math has committed a half since it last added to it. */
INLINE void gmpool_finish(void)
{
    if (COMPILE_FOR_MATH)
        TENSIX(SETRWC, .flip_srcb = 1, .srcb = 1);
    if (COMPILE_FOR_PACK) {
        dst.out_format = FORMAT_BF16;
        pack_set_up_pages(FORMAT_BF16);
        cb_reserve_back(POOL_CB_WATCH, 1);
        pack_to(cb_pages(POOL_CB_WATCH, CB_PRODUCER, 0, 1));
        pack_from(WATCH_ROW);
        TENSIX(PACR, .packer_mask = ALL_PACKERS, .last = 1);
        packed_push(POOL_CB_WATCH);
    }
}

#endif
