/*
 * The general engine: any window, any value, and indices, all in fp32. It pools across and then
 * down, which finds the same first maximum as torch's scan. Each pass takes a chunk of 32 rows
 * from every tap into Dst, and SFPSWAP keeps the larger lane by lane. Taps outside the image are
 * left out.
 */
#ifndef CRADLE_MAXPOOL_SFPSWAP_H
#define CRADLE_MAXPOOL_SFPSWAP_H

#include "ckernels/maxpool/recode.h"
#include "firmware/hw/sfpu.h"

/* A half of Dst, in chunks: the taps, or one tap and its indices, and the best so far. */
enum { TAP_INDICES_ROW = CHUNK_ROWS, BEST_ROW = 6 * CHUNK_ROWS, BEST_INDICES_ROW = 7 * CHUNK_ROWS };

enum { BEST, VALUE, SQUARES, INDEX, BEFORE, TAP_INDEX, INFINITE };
enum { NEXT_VECTOR = 1, VECTOR_ROWS = 2 };
enum { BF16_INFINITY = 0x7F80, BF16_MINUS_INFINITY = 0xFF80, BF16_NAN = 0x7FC0 };
enum { WIDE_ROW_BYTES = FACE_SIDE * sizeof(float) };

/* Pairs of addresses are for values and indices. Pitches are in rows. */
struct pass {
    enum stage stage;
    const struct pool_axis *axis;
    int32_t output, outputs; /* along the axis */
    int32_t start, end;      /* the taps that the strip has */
    bool first_strip;        /* of the block */
    bool line_begun;         /* an earlier strip had a piece of the same line */
    uint32_t from[2], tap_pitch;
    uint32_t lanes, lane_pitch, groups;
    uint32_t to[2], to_pitch;
    uint32_t index_step; /* of a tap */
};

/* The part of one window that a strip has. */
struct window {
    int32_t first;     /* tap that is not padding: torch's index if there is no other */
    int32_t tap, taps; /* in the strip */
    bool resumed;      /* an earlier strip has left a result */
};

/* `pieces` runs of `rows` rows each, a lane apart, at `offset` bytes into a tap. */
struct chunk {
    uint32_t offset, pieces, rows;
};

/* ---- The math thread. Each function records its words for one vector, and runs them. */

INLINE void load(uint32_t reg, uint32_t row)
{
    TENSIX(SFPLOAD, .vd = reg, .mod0 = SFPU_FORMAT_INT32, .imm10 = row);
}

INLINE void store(uint32_t reg, uint32_t row, bool next)
{
    TENSIX(SFPSTORE, .vd = reg, .mod0 = SFPU_FORMAT_INT32, .addr_mod = next ? NEXT_VECTOR : 0,
           .imm10 = row);
}

INLINE void set_bf16(uint32_t reg, uint32_t bits)
{
    TENSIX(SFPLOADI, .vd = reg, .mod0 = SFPLOADI_BF16, .imm16 = bits);
}

INLINE void keep_larger(void)
{
    TENSIX(SFPSWAP, .vc = BEST, .vd = VALUE, .mod1 = SFPSWAP_MIN);
}

/* A NaN of either sign has a positive NaN as its square, and nothing else has. */
INLINE void add_square(uint32_t reg, bool first)
{
    TENSIX(SFPMAD, .va = reg, .vb = reg, .vc = first ? SFPU_REG_ZERO : SQUARES, .vd = SQUARES);
}

INLINE void where_nan(void)
{
    TENSIX(SFPIADD, .vc = INFINITE, .vd = SQUARES,
           .mod1 = SFPIADD_SUBTRACT | SFPIADD_FLAG_NEGATIVE);
}

INLINE void everywhere(void)
{
    TENSIX(SFPENCC, );
}

INLINE void record_and_run(uint32_t words)
{
    math_seek(0);
    TENSIX(REPLAY, .count = words, .exec = 1, .load = 1);
}

INLINE void repeat(uint32_t words, uint32_t vectors)
{
    uint32_t word = ISA(REPLAY, .count = words);
    while (--vectors)
        tensix_push(word);
}

/* Where the half before this one left its result. Dst addresses wrap. */
INLINE uint32_t carried(uint32_t row)
{
    return dst.half ? row - HALF_ROWS : row + HALF_ROWS;
}

/* SFPSWAP orders by sign and magnitude, so the first pass makes every NaN a positive one. */
static void merge_values(uint32_t taps, bool carry, bool raw, uint32_t vectors)
{
    uint32_t others = taps - !carry, words = 2 + 2 * others + (raw ? others + 4 + !others : 0);
    record_and_run(words);
    load(BEST, carry ? carried(BEST_ROW) : 0);
    if (raw)
        add_square(BEST, true);
    for (uint32_t tap = !carry; tap < taps; tap++) {
        load(VALUE, tap * CHUNK_ROWS);
        if (raw)
            add_square(VALUE, false);
        keep_larger();
    }
    if (raw) {
        if (!others)
            TENSIX(SFPNOP, );
        where_nan();
        set_bf16(BEST, BF16_NAN);
        everywhere();
    }
    store(BEST, BEST_ROW, true);
    repeat(words, vectors);
}

INLINE void set_tap_index(uint32_t index)
{
    TENSIX(SFPLOADI, .vd = TAP_INDEX, .mod0 = SFPLOADI_USHORT, .imm16 = index & UINT16_MAX);
    TENSIX(SFPLOADI, .vd = TAP_INDEX, .mod0 = SFPLOADI_UPPER, .imm16 = index >> 16);
}

/*
 * As in torch, a tap wins if it is larger or a NaN, and zeros are equal: the MAD makes them +0.
 * Its index is `index`, plus in the second pass what the first pass found.
 */
static void merge_with_index(bool carry, bool raw, uint32_t index, uint32_t vectors)
{
    uint32_t words = 9 + !raw + (carry ? 8 : 0), value = carry ? VALUE : BEST;
    set_tap_index(index);
    record_and_run(words);
    load(value, 0);
    add_square(value, true);
    TENSIX(SFPMAD, .va = value, .vb = SFPU_REG_ONE, .vc = SFPU_REG_ZERO, .vd = value);
    if (carry) {
        load(BEST, carried(BEST_ROW));
        load(INDEX, carried(BEST_INDICES_ROW));
    }
    where_nan();
    set_bf16(value, BF16_NAN);
    if (carry)
        set_bf16(BEST, BF16_MINUS_INFINITY);
    everywhere();
    if (carry) {
        TENSIX(SFPMOV, .vc = BEST, .vd = BEFORE);
        keep_larger();
        TENSIX(SFPXOR, .vc = BEST, .vd = BEFORE);
        TENSIX(SFPSETCC, .vc = BEFORE, .mod1 = SFPSETCC_NONZERO);
    }
    if (raw) {
        TENSIX(SFPMOV, .vc = TAP_INDEX, .vd = INDEX);
    } else {
        load(INDEX, TAP_INDICES_ROW);
        TENSIX(SFPIADD, .vc = TAP_INDEX, .vd = INDEX, .mod1 = SFPIADD_KEEP_FLAGS);
    }
    if (carry)
        everywhere();
    store(INDEX, BEST_INDICES_ROW, false);
    store(BEST, BEST_ROW, true);
    repeat(words, vectors);
}

/* Dilation can carry a window right over the image, or over a strip. */
static void merge_nothing(uint32_t index, uint32_t vectors)
{
    set_tap_index(index);
    set_bf16(BEST, BF16_MINUS_INFINITY);
    record_and_run(2);
    store(TAP_INDEX, BEST_INDICES_ROW, false);
    store(BEST, BEST_ROW, true);
    repeat(2, vectors);
}

/* ---- The unpack and pack threads */

INLINE void gather(uint32_t address, uint32_t row, uint32_t pieces)
{
    unpack_from(address);
    unpack_to(dst.half + row);
    unpack_rewind();
    TENSIX(MOP, .count1 = pieces - 1);
}

/* A whole chunk goes through all four packers. Of a part, one packer takes powers of two. */
INLINE void pack_chunk(uint32_t row, uint32_t address, uint32_t rows)
{
    pack_to(address);
    if (rows == CHUNK_ROWS) {
        pack_from(dst.half + row);
        pack_skip(0);
        pack_length(CHUNK_ROWS / PACKER_COUNT);
        TENSIX(PACR, .packer_mask = ALL_PACKERS, .last = 1);
        return;
    }
    for (uint32_t done = 0, part = CHUNK_ROWS / 2; part; part /= 2) {
        if (rows & part) {
            pack_from(dst.half + row);
            pack_skip(done);
            pack_length(part);
            done += part;
            TENSIX(PACR, .packer_mask = 1, .last = done == rows);
        }
    }
}

/* ---- Passes */

/* A chunk's result goes from half to half with the window's taps, and the last half is packed. */
static void pool_chunk(const struct pass *pass, const struct window *window, struct chunk chunk,
                       uint32_t to)
{
    bool indices = pass->to[1], raw = pass->stage == FIRST_PASS, resume = window->resumed;
    uint32_t rows = chunk.pieces * chunk.rows, vectors = 2 * divide_up(rows, 2 * VECTOR_ROWS);
    int32_t tap = window->tap, left = window->taps, dilation = pass->axis->dilation;
    for (bool carry = false;; carry = true, resume = false) {
        uint32_t count = resume ? 1 : min_u32(left, indices ? 1 : CHUNK_TAPS);
        tile_regs_acquire();
        if (COMPILE_FOR_UNPACK)
            unpack_length(resume ? rows : chunk.rows);
        for (uint32_t i = 0; COMPILE_FOR_UNPACK && i < count; i++) {
            uint32_t offset = chunk.offset +
                              (tap + i * dilation - pass->start) * pass->tap_pitch * WIDE_ROW_BYTES;
            for (uint32_t which = 0; which <= (indices && !raw); which++)
                gather(resume ? pass->to[which] + to : pass->from[which] + offset,
                       (i + which) * CHUNK_ROWS, resume ? 1 : chunk.pieces);
        }
        unpacked_to_dst();
        if (COMPILE_FOR_MATH && !count)
            merge_nothing(window->first * pass->index_step, vectors);
        else if (COMPILE_FOR_MATH && indices)
            merge_with_index(carry, raw, resume ? 0 : tap * pass->index_step, vectors);
        else if (COMPILE_FOR_MATH)
            merge_values(count, carry, raw, vectors);
        if (!resume) {
            tap += count * dilation;
            left -= count;
        }
        tile_regs_commit();
        tile_regs_wait();
        for (uint32_t which = 0; COMPILE_FOR_PACK && !left && which <= indices; which++)
            pack_chunk(BEST_ROW + which * CHUNK_ROWS, pass->to[which] + to, rows);
        half_release();
        if (!left)
            return;
    }
}

/* The first of the taps `tap`, `tap + step` and so on that is not before `start`. */
INLINE int32_t tap_from(int32_t tap, int32_t step, int32_t start)
{
    if (tap >= start)
        return tap;
    return step == 1 ? start : tap + (int32_t)divide_up(start - tap, step) * step;
}

INLINE struct window window_of(const struct pass *pass, int32_t output)
{
    const struct pool_axis *axis = pass->axis;
    int32_t step = axis->dilation, start = first_tap(axis, output);
    int32_t end = min_i32(start + (axis->kernel - 1) * step + 1, pass->end);
    struct window window = {tap_from(start, step, 0), tap_from(start, step, pass->start), 0, false};
    if (window.tap < end)
        window.taps = step == 1 ? end - window.tap : (int32_t)divide_up(end - window.tap, step);
    window.resumed = pass->stage == SECOND_PASS && (pass->line_begun || window.first < pass->start);
    return window;
}

static void pool_pass(const struct pass *pass)
{
    uint32_t groups = pass->groups, rows = min_u32(groups, CHUNK_ROWS), pieces = CHUNK_ROWS / rows;
    dst.out_format = FORMAT_FP32;
    stage_enter(pass->stage);
    if (COMPILE_FOR_UNPACK) {
        unpack_set_up((struct unpacking){DATA_FP32, rows, 0, pass->lane_pitch, rows});
        mop_wait();
        mop_write(MOP0_FLAGS, 0);
        mop_write(MOP0_A0,
                  ISA(UNPACR, .ch1_y_inc = 1, .ch0_y_inc = 1, .multi_context_mode = 1, .last = 1));
    }
    if (COMPILE_FOR_MATH) {
        math.setup = NULL;
        thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, NEXT_VECTOR),
                            CFG_BITS(THREAD_MOD_DEST_INCR, SFPU_ADDRESS_STEP));
        set_bf16(INFINITE, BF16_INFINITY);
    }
    if (COMPILE_FOR_PACK) {
        uint32_t quarter = CHUNK_ROWS / PACKER_COUNT;
        pack_set_up((struct packing){DATA_FP32, DATA_FP32, quarter, quarter, 2 * quarter, quarter});
    }
    for (int32_t output = 0; output < pass->outputs; output++) {
        struct window window = window_of(pass, pass->output + output);
        if (!window.taps && pass->stage == SECOND_PASS && !pass->first_strip)
            continue;
        for (uint32_t lane = 0; lane < pass->lanes; lane += pieces) {
            for (uint32_t group = 0; group < groups; group += rows) {
                struct chunk chunk = {(lane * pass->lane_pitch + group) * WIDE_ROW_BYTES,
                                      min_u32(pieces, pass->lanes - lane),
                                      min_u32(rows, groups - group)};
                pool_chunk(pass, &window, chunk,
                           (output * pass->to_pitch + lane * groups + group) * WIDE_ROW_BYTES);
            }
        }
    }
    stage_barrier();
}

INLINE struct pass pass_along(int which, const struct box *block, const struct box *strip)
{
    return (struct pass){.axis = &ARGS->axes[which],
                         .output = block->at[which],
                         .outputs = block->size[which],
                         .start = strip->at[which],
                         .end = strip->at[which] + strip->size[which],
                         .groups = ARGS->block_groups};
}

/* Halfway, each column of outputs has its lines end to end. */
INLINE void sfpswap_across(const struct pool_plan *plan, const struct box *block,
                           const struct box *strip, uint32_t from)
{
    struct pass pass = pass_along(AXIS_X, block, strip);
    pass.stage = FIRST_PASS;
    pass.from[0] = from;
    pass.tap_pitch = plan->in.pixel;
    pass.lanes = strip->size[AXIS_Y];
    pass.lane_pitch = plan->in.line;
    pass.to[0] = plan->partial[0];
    pass.to[1] = plan->partial[1];
    pass.to_pitch = plan->halfway.pixel;
    pass.index_step = 1;
    pool_pass(&pass);
}

INLINE void sfpswap_down(const struct pool_plan *plan, const struct box *block,
                         const struct box *input, const struct box *strip, const uint32_t *to)
{
    struct pass pass = pass_along(AXIS_Y, block, strip);
    pass.stage = SECOND_PASS;
    pass.line_begun = strip->at[AXIS_X] != input->at[AXIS_X];
    pass.first_strip = strip->at[AXIS_Y] == input->at[AXIS_Y] && !pass.line_begun;
    pass.from[0] = plan->partial[0];
    pass.from[1] = plan->partial[1];
    pass.tap_pitch = plan->halfway.line;
    pass.lanes = block->size[AXIS_X];
    pass.lane_pitch = plan->halfway.pixel;
    pass.to[0] = to[0];
    pass.to[1] = to[1];
    pass.to_pitch = plan->out.line;
    pass.index_step = ARGS->axes[AXIS_X].size;
    pool_pass(&pass);
}

/* A vector may reach past a chunk's last row, and the SFPU must not meet rows that GMPOOL's engine
 * left undefined. Any bytes will do to fill them: these are the firmware's. */
INLINE void sfpswap_init(void)
{
    stages_init(FORMAT_FP32);
    if (COMPILE_FOR_UNPACK) {
        unpack_set_up((struct unpacking){DATA_FP32, CHUNK_ROWS, 0, 0, 0});
        unpack_from(FIRMWARE_BASE + CFG_L1_UNIT);
        for (uint32_t row = 0; row < DST_HALVES * HALF_ROWS; row += CHUNK_ROWS) {
            unpack_to(row);
            UNPACK_ROWS();
        }
    }
    unpacked_to_dst();
}

#endif
