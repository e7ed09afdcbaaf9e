#include "host/model/tensix/dst_order.h"

enum { VECTOR_ROWS = 4, ODD_COLUMNS = 2 }; /* of an SFPU address: its rows, and its bit for odd */

static const struct interval *booking(const struct dst_bookings *bookings, unsigned age)
{
    return &bookings->ring[(bookings->last - age) % DST_BOOKINGS];
}

/* The first that ends after `time`, or NULL. */
static const struct interval *booking_after(const struct dst_bookings *bookings, uint64_t time)
{
    if (booking(bookings, 0)->end <= time)
        return NULL;
    unsigned age = 0;
    for (unsigned step = DST_BOOKINGS / 2; step; step /= 2)
        if (booking(bookings, age + step)->end > time)
            age += step;
    return booking(bookings, age);
}

static bool is_booked(const struct dst_bookings *bookings, uint64_t start, uint64_t end)
{
    const struct interval *next = booking_after(bookings, start);
    return next && next->start < end;
}

static void change_user(struct dst_half *half, enum tensix_unit unit)
{
    if (half->user == unit)
        return;
    half->user = unit;
    half->others_leave = 0;
    for (unsigned other = 0; other < DST_USERS; other++)
        if (other != unit)
            half->others_leave = later(half->others_leave, booking(&half->bookings[other], 0)->end);
}

/*
 * The first stretch from `time` on that `units` leave free. Threads do not run in the order of
 * time, so as on the NoC whoever asked first in the model keeps its cycles.
 */
static struct interval find_gap(const struct dst_half *half, unsigned units, uint64_t time)
{
    while (time < half->others_leave) {
        struct interval first = {NEVER, NEVER};
        for (unsigned left = units; left; left &= left - 1) {
            const struct interval *next = booking_after(&half->bookings[__builtin_ctz(left)], time);
            if (next && next->start < first.start)
                first = *next;
        }
        if (first.start > time)
            return (struct interval){time, first.start};
        time = first.end;
    }
    return (struct interval){time, NEVER};
}

static unsigned all_but(enum tensix_unit unit)
{
    return ((1u << DST_USERS) - 1) & ~(1u << unit);
}

/*
 * The SFPU gets in between the rows of an unpack or a pack, which then waits for it. One that is
 * already timed cannot be moved, so it keeps the half that much longer, at the next user's cost.
 */
static uint64_t interrupt(struct dst_half *half, enum tensix_unit unit, uint64_t time,
                          unsigned cycles)
{
    struct dst_bookings *bookings = &half->bookings[unit];
    if (!is_booked(bookings, time, time + 1))
        return time;
    uint64_t held = booking(&half->bookings[TENSIX_SFPU], 0)->end;
    if (held < time)
        time += TIME_DST_ACCESS;
    struct interval *last = &bookings->ring[bookings->last % DST_BOOKINGS];
    last->end += later(time + cycles, held) - later(time, held);
    bookings->resumes = last->end;
    half->others_leave = later(half->others_leave, last->end);
    return time;
}

uint64_t dst_half_await(struct dst_half *half, enum tensix_unit unit, uint64_t time,
                        unsigned cycles)
{
    change_user(half, unit);
    if (unit != TENSIX_SFPU)
        return find_gap(half, all_but(unit), time).start;
    time = find_gap(half, 1u << TENSIX_FPU, time).start;
    return interrupt(half, TENSIX_PACKERS, interrupt(half, TENSIX_UNPACKER0, time, cycles), cycles);
}

static void report_zeroing_race(struct thread *thread, const char *other)
{
    thread_fail(thread, TENSIX_DST_HAZARD,
                "hazard: meets %s in the same half of Dst, so that ZEROACC may miss rows", other);
}

uint64_t dst_half_share(struct tensix *tensix, enum tensix_unit unit, unsigned row, uint64_t start,
                        uint64_t cycles)
{
    struct dst_half *half = dst_half_of(tensix, row);
    change_user(half, unit);
    start = later(start, half->bookings[unit].resumes);
    while (cycles) {
        struct interval gap = find_gap(half, all_but(unit), start);
        start = gap.start + earlier(cycles, gap.end - gap.start);
        cycles -= start - gap.start;
        dst_half_book(half, gap.start, start);
    }
    return start;
}

void dst_check_write_path(struct thread *thread, enum tensix_unit other, uint64_t start,
                          uint64_t end)
{
    for (unsigned row = 0; row < DST_ROWS; row += DST_HALF_ROWS) {
        if (is_booked(&dst_half_of(thread->tensix, row)->bookings[other], start, end)) {
            thread_fail(thread, TENSIX_DST_HAZARD,
                        "hazard: writes Dst while %s does, and even in different halves the two "
                        "writes merge",
                        other == TENSIX_FPU ? "the FPU" : "unpacker 0");
            return;
        }
    }
}

void dst_check_zeroing(struct thread *thread, unsigned row, uint64_t start, uint64_t end)
{
    const struct dst_half *half = dst_half_of(thread->tensix, row);
    if (half->zeroed > start && half->zeroed <= end)
        report_zeroing_race(thread, "a ZEROACC");
}

void dst_check_marking(struct thread *thread, enum dst_marking_kind kind, struct interval during)
{
    if (!ZEROACC_RACES_ACROSS_HALVES)
        return;
    struct dst_marking *markings = thread->tensix->dst_markings;
    const struct dst_marking *other = &markings[!kind];
    if (other->thread != thread && other->during.start < during.end &&
        during.start < other->during.end)
        thread_fail(thread, TENSIX_DST_HAZARD,
                    "hazard: a ZEROACC meets another thread's write to undefined rows, which then "
                    "stay undefined even in the other half of Dst");
    markings[kind] = (struct dst_marking){during, thread};
}

void dst_report_overlap(struct thread *thread, unsigned row, const char *access,
                        enum tensix_unit other, const char *other_access)
{
    thread_fail(thread, TENSIX_DST_HAZARD, "hazard: %s Dst row %u before the %s by the %s is over",
                access, row, other_access, tensix_unit_name(other));
}

void dst_check_whole(struct thread *thread, unsigned row, unsigned count)
{
    const struct dst_block *block = dst_block_of(thread->tensix, row);
    unsigned rows = (block->unwritten[0] | block->unwritten[1]) & dst_row_bits(row, count);
    if (rows)
        thread_fail(
            thread, TENSIX_DST_HAZARD,
            "hazard: reads Dst row %u, in which ZEROACC left columns undefined, or the SFPU "
            "stored what it made of such",
            row - row % DST_BLOCK_ROWS + __builtin_ctz(rows));
}

static void check_others_writing(struct thread *thread, struct dst_half *half)
{
    if (half->zeroed == thread->now + 1)
        return;
    half->zeroed = thread->now + 1;
    if (is_booked(&half->bookings[TENSIX_UNPACKER0], thread->now, thread->now + 1))
        report_zeroing_race(thread, "an unpack");
    if (half->vector_thread != thread->index &&
        is_booked(&half->bookings[TENSIX_SFPU], thread->now, thread->now + 1))
        report_zeroing_race(thread, "another thread's SFPU work");
}

void dst_undefine(struct thread *thread, unsigned first, unsigned count, bool wide)
{
    struct tensix *tensix = thread->tensix;
    unsigned step = count == 1 ? 1 : DST_BLOCK_ROWS;
    dst_check_marking(thread, DST_ZEROING, (struct interval){thread->now, thread->now + 1});
    for (unsigned i = 0; i < count; i += step) {
        unsigned row = dst_remapped_row(tensix, first + i);
        row = wide ? dst_high_row(row) : row;
        dst_order_write(thread, TENSIX_FPU, row, thread->now, thread->now + 1);
        check_others_writing(thread, dst_half_of(tensix, row));
        dst_define(tensix, row, step);
        dst_block_of(tensix, row)->undefined |= dst_row_bits(row, step);
    }
}

/* Within a thread, only words in between are sure to keep the SFPU behind the FPU. */
static bool follows_fpu_too_soon(const struct thread *thread, const struct dst_block *block)
{
    if (block->writer != TENSIX_FPU)
        return false;
    if (block->writing_thread == thread->index)
        return thread->sequence - block->writing_sequence <= FPU_TO_SFPU_WORDS;
    return thread->now < block->written + FPU_TO_SFPU_WORDS;
}

/* The SFPU reaches only the even or only the odd columns, but a store defines whole rows. Returns
 * whether a load meets undefined values. */
static bool use_undefined_rows(struct thread *thread, unsigned row, bool odd, bool store)
{
    struct dst_block *block = dst_block_of(thread->tensix, row);
    unsigned rows = dst_row_bits(row, VECTOR_ROWS);
    if (store) {
        block->unwritten[!odd] |= block->undefined & rows;
        block->unwritten[odd] &= ~rows;
        block->undefined &= ~rows;
    }
    return (block->undefined | block->unwritten[odd]) & rows;
}

void dst_vector_spoil(struct tensix *tensix, unsigned address, bool wide)
{
    unsigned row = wide ? dst_high_row(address & -VECTOR_ROWS) : address & -VECTOR_ROWS;
    dst_block_of(tensix, row)->unwritten[!!(address & ODD_COLUMNS)] |=
        dst_row_bits(row, VECTOR_ROWS);
}

struct vector_access dst_vector_access(struct thread *thread, unsigned address, bool wide,
                                       bool store)
{
    struct tensix *tensix = thread->tensix;
    unsigned row = dst_physical_row(tensix, address & -VECTOR_ROWS, wide);
    const struct dst_block *block = dst_block_of(tensix, row);
    if (follows_fpu_too_soon(thread, block))
        thread_fail(thread, TENSIX_DST_HAZARD,
                    "hazard: uses Dst row %u within %d words of the FPU's write to it", row,
                    FPU_TO_SFPU_WORDS);
    bool defines = store && block->undefined & dst_row_bits(row, VECTOR_ROWS);
    bool is_undefined = block->undefined | block->unwritten[0] | block->unwritten[1] &&
                        use_undefined_rows(thread, row, address & ODD_COLUMNS, store);

    uint64_t asked = thread->now;
    dst_half_take(thread, TENSIX_SFPU, row, TIME_SFPU_HOLDS_DST);
    dst_half_of(tensix, row)->vector_thread = thread->index;
    if (store) {
        dst_check_zeroing(thread, row, thread->now, thread->now + 1);
        if (defines)
            dst_check_marking(thread, DST_DEFINING,
                              (struct interval){thread->now, thread->now + 1});
        dst_order_write(thread, TENSIX_SFPU, row, asked, thread->now + 1);
    } else {
        dst_order_read(thread, TENSIX_SFPU, row, asked, thread->now + 1);
    }
    return (struct vector_access){
        wide ? dst_remapped_row(tensix, address) : row + address % VECTOR_ROWS, is_undefined};
}
