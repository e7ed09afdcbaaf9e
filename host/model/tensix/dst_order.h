/*
 * The order in which the units use Dst. Rows here are physical: of a 32-bit value, the row of its
 * high half.
 *
 * Each half of Dst serves one unit at a time, which costs cycles. That does not keep a unit off
 * rows that another has yet to finish with, so two uses of a block are a hazard if their times
 * would overlap or cross without that wait.
 */
#ifndef CRADLE_MODEL_DST_ORDER_H
#define CRADLE_MODEL_DST_ORDER_H

#include "host/model/tensix/registers.h"

/*
 * Remapping reorders the eight blocks of each tile. CFG_DST_SWIZZLE_32B is left out: it shows only
 * if 32-bit rows are read as 16-bit ones, or it changes while Dst holds values.
 */
static inline unsigned dst_remapped_row(const struct tensix *tensix, unsigned row)
{
    if (!DST_CAN_BE_REMAPPED || !CFG_GET(tensix->config[0], CFG_DST_REMAP_ADDRESSES))
        return row % DST_ROWS;
    return (row & 0x3c7) | (row & 0x030) >> 1 | (row & 0x008) << 2;
}

static inline unsigned dst_physical_row(const struct tensix *tensix, unsigned row, bool wide)
{
    bool as_wide = wide || tensix->disabled_features & FEATURE_DST_16_BIT_ROWS;
    row = dst_remapped_row(tensix, row);
    return as_wide ? dst_high_row(row) : row;
}

/* What the FPU and the SFPU add to an instruction's row. */
static inline unsigned dst_math_offset(struct thread *thread)
{
    return CFG_GET(thread->config, THREAD_DEST_OFFSET) + thread->rwc.dst.value +
           config_sample(thread, CFG_DEST_REGW_BASE);
}

/* ---- The halves */

static inline struct dst_half *dst_half_of(struct tensix *tensix, unsigned row)
{
    return &tensix->dst_halves[row / DST_HALF_ROWS];
}

/* The first cycle from `time` on at which the FPU or the SFPU gets the half, for `cycles`. */
uint64_t dst_half_await(struct dst_half *half, enum tensix_unit unit, uint64_t time,
                        unsigned cycles);

static inline void dst_half_book(struct dst_half *half, uint64_t start, uint64_t end)
{
    struct dst_bookings *bookings = &half->bookings[half->user];
    struct interval *last = &bookings->ring[bookings->last % DST_BOOKINGS];
    if (start <= last->end)
        last->end = later(last->end, end);
    else
        bookings->ring[++bookings->last % DST_BOOKINGS] = (struct interval){start, end};
}

/* An FPU or SFPU word: puts `now` off until it can have the half, which it keeps for `cycles`. */
static inline void dst_half_take(struct thread *thread, enum tensix_unit unit, unsigned row,
                                 unsigned cycles)
{
    struct dst_half *half = dst_half_of(thread->tensix, row);
    if (half->user != unit || thread->now < half->others_leave)
        thread->now = dst_half_await(half, unit, thread->now, cycles);
    dst_half_book(half, thread->now, thread->now + cycles);
}

/* An unpack or a pack: takes the first `cycles` that the others leave, and returns their end. */
uint64_t dst_half_share(struct tensix *tensix, enum tensix_unit unit, unsigned row, uint64_t start,
                        uint64_t cycles);

/* The FPU and unpacker 0 write Dst by one path. Each reports a write during one of the other's. */
void dst_check_write_path(struct thread *thread, enum tensix_unit other, uint64_t start,
                          uint64_t end);

/* Reports a write by the SFPU or unpacker 0 that a ZEROACC of the same half falls into. */
void dst_check_zeroing(struct thread *thread, unsigned row, uint64_t start, uint64_t end);

/* If ZEROACC_RACES_ACROSS_HALVES, reports one that meets another thread's write to undefined rows.
 */
enum dst_marking_kind { DST_ZEROING, DST_DEFINING };
void dst_check_marking(struct thread *thread, enum dst_marking_kind kind, struct interval during);

/* ---- Blocks of rows */

static inline struct dst_block *dst_block_of(struct tensix *tensix, unsigned row)
{
    return &tensix->dst_blocks[row / DST_BLOCK_ROWS];
}

/* `count` rows of one block, a bit for each. */
static inline unsigned dst_row_bits(unsigned row, unsigned count)
{
    return ((1u << count) - 1) << row % DST_BLOCK_ROWS;
}

static inline bool dst_is_undefined(struct tensix *tensix, unsigned row)
{
    return dst_block_of(tensix, row)->undefined & dst_row_bits(row, 1);
}

__attribute__((cold)) void dst_report_overlap(struct thread *thread, unsigned row,
                                              const char *access, enum tensix_unit other,
                                              const char *other_access);

/* Reports a read of rows in which some columns hold nothing. */
void dst_check_whole(struct thread *thread, unsigned row, unsigned count);

static inline void dst_order_read(struct thread *thread, enum tensix_unit unit, unsigned row,
                                  uint64_t start, uint64_t end)
{
    struct dst_block *block = dst_block_of(thread->tensix, row);
    if (block->written > start && block->writer != unit)
        dst_report_overlap(thread, row, "reads", block->writer, "write");
    if (end > block->read) {
        block->read = end;
        block->reader = unit;
    }
}

static inline void dst_order_write(struct thread *thread, enum tensix_unit unit, unsigned row,
                                   uint64_t start, uint64_t end)
{
    struct dst_block *block = dst_block_of(thread->tensix, row);
    if (block->written > start && block->writer != unit)
        dst_report_overlap(thread, row, "writes", block->writer, "write");
    if (block->read > start && block->reader != unit)
        dst_report_overlap(thread, row, "writes", block->reader, "read");
    block->written = end;
    block->writer = unit;
    block->writing_thread = thread->index;
    block->writing_sequence = thread->sequence;
}

/* Every column of these rows of one block has been written. */
static inline void dst_define(struct tensix *tensix, unsigned row, unsigned count)
{
    struct dst_block *block = dst_block_of(tensix, row);
    unsigned others = ~dst_row_bits(row, count);
    block->undefined &= others;
    block->unwritten[0] &= others;
    block->unwritten[1] &= others;
}

/* ZEROACC on one row, or on whole blocks. */
void dst_undefine(struct thread *thread, unsigned first, unsigned count, bool wide);

/* The hardware does hold the FPU and the packers off a block just after a word that wrote it. */
static inline uint64_t dst_readable(struct tensix *tensix, uint64_t time, unsigned row)
{
    const struct dst_block *block = dst_block_of(tensix, row);
    if (block->written > time || block->writer == TENSIX_UNPACKER0)
        return time;
    return later(time, block->written + TIME_DST_WRITE);
}

struct vector_access {
    unsigned address;  /* that the SFPU is to use */
    bool is_undefined; /* what a load gets from there */
};

/* An SFPLOAD or SFPSTORE at `address`: checks it, and puts `now` off until it can have its half. */
struct vector_access dst_vector_access(struct thread *thread, unsigned address, bool wide,
                                       bool store);

/* The SFPU stores there what it has computed from undefined values. */
void dst_vector_spoil(struct tensix *tensix, unsigned address, bool wide);

#endif
