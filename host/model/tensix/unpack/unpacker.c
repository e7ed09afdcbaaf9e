/* The unpackers: from L1 to SrcA or Dst (unpacker 0) and to SrcB (unpacker 1). */
#include <limits.h>
#include <string.h>

#include "host/model/tensix/dst_order.h"
#include "host/model/tensix/src.h"

enum {
    CONTEXTS = 8,
    X_RANGE_BYTES = 8192,
    BFP_RANGE_VALUES = 65536,                     /* for which an exponent can be addressed */
    BFP_GROUP_VALUES = CFG_L1_UNIT * DST_COLUMNS, /* whose exponents are fetched together */
    FIRST_ROW = UNPACK_FIRST_DATUM / DST_COLUMNS,
};

/* One UNPACR. */
struct unpack {
    struct thread *thread;
    struct isa_UNPACR op;
    enum src_index src;
    const struct unpack_setup *setup;
    struct thread *xy_owner; /* whose X and Y counters it uses */

    uint64_t address, exponent_address;
    unsigned count, rows; /* the last row may be short */
    unsigned row;         /* the first of the destination */
    uint64_t start, end, done;
    struct l1_rows input;
};

static bool undefined(const struct unpack *unpack, const char *why)
{
    thread_fail(unpack->thread, TENSIX_UNDEFINED, "%s", why);
    return false;
}

/* In L1. */
static uint64_t size_of(const struct unpack *unpack, uint64_t values)
{
    return divide_up(values * format_bits(unpack->setup->conversion.in), CHAR_BIT);
}

static unsigned run_rows(const struct unpack *unpack)
{
    return UNPACK_RUN_ROWS > 1 ? unpack->setup->run_rows : 1;
}

static unsigned run_bytes(const struct unpack *unpack)
{
    return size_of(unpack, DST_COLUMNS) * run_rows(unpack);
}

static unsigned runs(const struct unpack *unpack)
{
    return (unpack->rows + run_rows(unpack) - 1) / run_rows(unpack);
}

static bool choose_context(struct unpack *unpack)
{
    struct thread *thread = unpack->thread;
    unsigned context = 0;
    unpack->xy_owner = thread;
    if (unpack->op.multi_context_mode) {
        if (unpack->op.context_adc >= TENSIX_THREADS)
            return undefined(unpack, "there are no such counters");
        unpack->xy_owner = &thread->tensix->threads[unpack->op.context_adc];
        context = unpack->op.use_context_counter ? thread->context_counter[unpack->src]
                                                 : unpack->op.context_number;
        context += unpack->src == SRCA ? CFG_GET(thread->config, THREAD_UNPACK0_CONTEXT_OFFSET)
                                       : CFG_GET(thread->config, THREAD_UNPACK1_CONTEXT_OFFSET);
    }
    unpack->setup =
        unpack_setup(thread, unpack->src, unpack->op.multi_context_mode, context % CONTEXTS);
    return unpack->setup;
}

/* The thread is held while the address is worked out, so these may change straight after. */
static uint32_t address_setting(const struct unpack *unpack, unsigned field)
{
    return config_sample(unpack->thread,
                         CFG_UNPACKER(CFG_NTH(field, unpack->setup->context), unpack->src));
}

/* `first` counts values from the start of the tile. */
static bool check_bfp_input(const struct unpack *unpack, uint64_t first)
{
    const struct unpack_setup *setup = unpack->setup;
    unsigned bits = format_bits(setup->conversion.in), offset = unpack->address % CFG_L1_UNIT;
    if (first * bits % CHAR_BIT || (bits == 2 && unpack->count % 2))
        return undefined(unpack, "starts inside a byte, or takes an odd number of BFP2 values");
    if (setup->forces_exponent)
        return true;
    if (first + unpack->count > BFP_RANGE_VALUES)
        return undefined(unpack, "reaches past the last exponent that a tile can have");
    if (offset && (first % DST_COLUMNS || offset + size_of(unpack, unpack->count) > CFG_L1_UNIT))
        return undefined(unpack, "this format needs input aligned to 16 bytes");
    unsigned skipped = first % BFP_GROUP_VALUES;
    if (bits == 4 && 1u << setup->burst_log2 == CFG_L1_UNIT << UNPACK_64_BYTES_A_CYCLE && skipped &&
        skipped + unpack->count > BFP_GROUP_VALUES)
        return undefined(unpack, "at this speed, BFP4 that starts inside 16 rows must end in them");
    return true;
}

static bool find_input(struct unpack *unpack)
{
    const struct unpack_setup *setup = unpack->setup;
    const uint32_t *xy = unpack->xy_owner->adc[unpack->src][0].value;
    const uint32_t *zw = unpack->thread->adc[unpack->src][0].value;
    uint32_t last = unpack->xy_owner->adc[unpack->src][1].value[ADC_X];
    if (last < xy[ADC_X] || last * format_bytes(setup->conversion.in) >= X_RANGE_BYTES)
        return undefined(unpack, "its X counters span nothing, or reach past 8 KiB");
    if (xy[ADC_Y] > UINT8_MAX)
        thread_fail(unpack->thread, TENSIX_ERRATUM,
                    "erratum: its Y counter is %u, of which only 8 bits reach the address",
                    xy[ADC_Y]);
    unpack->count = last - xy[ADC_X] + 1;
    unpack->rows = divide_up(unpack->count, DST_COLUMNS);

    uint32_t units = address_setting(unpack, CFG_CONTEXT_BASE_ADDRESS) +
                     address_setting(unpack, CFG_CONTEXT_OFFSET_ADDRESS) + setup->header_units;
    uint64_t tile = (uint64_t)units * CFG_L1_UNIT;
    uint64_t first =
        ((zw[ADC_W] * setup->z_dim + zw[ADC_Z]) * setup->y_dim + xy[ADC_Y]) * setup->x_dim +
        xy[ADC_X];
    unpack->exponent_address = tile + first / DST_COLUMNS;
    unpack->address = tile + setup->exponent_bytes + size_of(unpack, first);
    if ((setup->tileize || setup->transpose) && unpack->address % CFG_L1_UNIT)
        return undefined(unpack, "this mode needs input aligned to 16 bytes");
    return !is_bfp(setup->conversion.in) || check_bfp_input(unpack, first);
}

/* Rows reach SrcA in bursts, and a burst that crosses into the next face loses the rest. */
static bool check_src_rows(struct unpack *unpack)
{
    enum { MOST_BURST_ROWS = 8 };
    bool wraps = UNPACK_WRAPS_IN_SRCA && unpack->src == SRCA;
    if (wraps)
        unpack->row %= SRC_ROWS;
    /* tt-llk follows each unpack to Dst with such a row, which nothing reads. */
    if (unpack->row >= SRC_ROWS && unpack->rows == 1 && unpack->op.all_datums_are_zero) {
        thread_fail(unpack->thread, TENSIX_SRC_HAZARD,
                    "hazard: writes a row of zeros past the last row of its bank");
        unpack->row %= SRC_ROWS;
    }
    if ((wraps ? 0 : unpack->row) + unpack->rows > SRC_ROWS)
        return undefined(unpack, "writes past the last row of its bank");
    if (unpack->src == SRCB || unpack->row % FACE_ROWS + unpack->rows <= FACE_ROWS)
        return true;
    if ((unpack->row % MOST_BURST_ROWS &&
         size_of(unpack, unpack->row * DST_COLUMNS) % (1u << unpack->setup->burst_log2)) ||
        (UNPACK_BURSTS_FOLLOW_L1 && unpack->address % CFG_L1_UNIT))
        thread_fail(unpack->thread, TENSIX_SRC_HAZARD,
                    "hazard: starts inside a burst of rows and runs into the next face, so that "
                    "SrcA may drop some");
    return true;
}

static bool find_output(struct unpack *unpack)
{
    struct thread *thread = unpack->thread;
    const struct unpack_setup *setup = unpack->setup;
    const uint32_t *adc = thread->adc[unpack->src][1].value;
    unsigned out_bytes = format_bytes(setup->conversion.out);
    uint32_t bytes = setup->first_position * out_bytes;
    if (setup->counts_output)
        bytes += setup->out_base + adc[ADC_Y] * setup->out_strides[ADC_Y] +
                 adc[ADC_Z] * setup->out_strides[ADC_Z] + adc[ADC_W] * setup->out_strides[ADC_W];
    unpack->row = bytes >> __builtin_ctz(DST_COLUMNS * out_bytes);
    if (unpack->row * DST_COLUMNS * out_bytes != bytes ||
        (unpack->src == SRCA && unpack->row < FIRST_ROW))
        return undefined(unpack, "its output does not start at the start of a row");
    if (unpack->src == SRCB) {
        unpack->row += thread->srcb_row;
        return check_src_rows(unpack);
    }
    unpack->row -= FIRST_ROW;
    bool to_dst = setup->conversion.to_dst;
    if (to_dst == CFG_GET(thread->config, THREAD_SRCA_SET_OVRD_WITH_ADDR))
        return undefined(unpack, "SetOvrdWithAddr must be set for SrcA, and clear for Dst");
    if (to_dst && unpack->op.flip_src)
        return undefined(unpack, "a hardware bug forbids handing over a bank after writing Dst");
    return to_dst || check_src_rows(unpack);
}

static uint64_t fetch_cycles(const struct unpack *unpack)
{
    enum { BANK_SPAN = L1_BANKS * CFG_L1_UNIT };
    uint64_t bytes = unpack->address % CFG_L1_UNIT + size_of(unpack, unpack->count);
    uint64_t cycles = divide_up(bytes, 1ull << unpack->setup->burst_log2);
    /* Runs that fall on the same banks of L1 cannot be read together. */
    unsigned distance = unpack->setup->stride % BANK_SPAN;
    bool collide = earlier(distance, BANK_SPAN - distance) < run_bytes(unpack);
    return collide ? later(cycles, runs(unpack)) : cycles;
}

/*
 * If both unpackers ask for more than 16 bytes a cycle, each gets half. That comes to the same as
 * taking turns, and the one that asked first in the model keeps its cycles.
 */
static uint64_t share_l1(const struct unpack *unpack, uint64_t end)
{
    struct src *sides = unpack->thread->tensix->src;
    if (1u << unpack->setup->burst_log2 == CFG_L1_UNIT)
        return end;
    struct interval other = sides[!unpack->src].wide_fetch;
    uint64_t start = unpack->start;
    if (start < other.end && end > other.start) {
        end += other.end - later(start, other.start);
        start = start < other.start ? start : other.end;
    }
    sides[unpack->src].wide_fetch = (struct interval){start, end};
    return end;
}

/* The rows are written as the values arrive, so a wait for Dst holds up the fetch as well. */
static uint64_t fetch_to_dst(const struct unpack *unpack)
{
    struct thread *thread = unpack->thread;
    struct tensix *tensix = thread->tensix;
    bool wide = format_bytes(unpack->setup->conversion.out) == sizeof(uint32_t);
    unsigned row = dst_physical_row(tensix, unpack->row, wide);
    uint64_t start = unpack->start + TIME_UNPACK_DRAIN, cycles = fetch_cycles(unpack);
    dst_check_write_path(thread, TENSIX_FPU, start, start + cycles);
    uint64_t end = dst_half_share(tensix, TENSIX_UNPACKER0, row, start, cycles);
    dst_check_zeroing(thread, row, start, end);
    tensix->dst_unpacked = later(tensix->dst_unpacked, end);
    return end - TIME_UNPACK_DRAIN;
}

/* The unpacker works out a word's address during the end of the fetch before. */
static void accept(struct thread *thread, enum src_index src)
{
    uint64_t fetch = thread->tensix->src[src].unpacker_free + TIME_UNPACK_GAP;
    thread->now = later(thread->now + TIME_UNPACK_ADDRESS, fetch) - TIME_UNPACK_ADDRESS;
}

/* Returns when the work is done. */
static uint64_t occupy(struct thread *thread, enum src_index src, uint64_t start, uint64_t end)
{
    thread->tensix->src[src].unpacker_free = end;
    unit_occupy(thread, TENSIX_UNPACKER0 + src, start, end, end + TIME_UNPACK_DRAIN);
    return end + TIME_UNPACK_DRAIN;
}

/* `room` is for runs of several rows, which are put side by side. */
static bool fetch(struct unpack *unpack, uint8_t room[X_RANGE_BYTES])
{
    static const uint8_t zeros[DST_COLUMNS * sizeof(uint32_t)];
    const struct unpack_conversion *conversion = &unpack->setup->conversion;
    if (unpack->op.all_datums_are_zero) {
        unpack->input = (struct l1_rows){zeros, zeros, 0, 0};
        return true;
    }
    if (!unpack->setup->converts) {
        thread_fail(unpack->thread, TENSIX_UNDEFINED, "cannot unpack format %d as format %d to %s",
                    conversion->in, conversion->out, conversion->to_dst ? "Dst" : "SrcA or SrcB");
        return false;
    }
    unsigned run = run_bytes(unpack), stride = unpack->setup->stride;
    bool has_gaps = stride != run && runs(unpack) > 1;
    struct l1_access access = {.address = unpack->address,
                               .size = has_gaps ? run : size_of(unpack, unpack->count),
                               .rows = has_gaps ? runs(unpack) : 1,
                               .stride = stride,
                               .start = unpack->start,
                               .end = unpack->end};
    const uint8_t *bytes = thread_l1(unpack->thread, &access);
    if (run_rows(unpack) > 1) {
        for (size_t i = 0; bytes && has_gaps && i < access.rows; i++)
            memcpy(room + i * run, bytes + i * stride, run);
        bytes = has_gaps ? room : bytes;
        stride = size_of(unpack, DST_COLUMNS);
    }
    unpack->input = (struct l1_rows){bytes, &unpack->setup->forced_exponent, stride, 0};
    if (is_bfp(unpack->setup->conversion.in) && !unpack->setup->forces_exponent) {
        access.address = unpack->exponent_address;
        access.size = unpack->rows;
        access.rows = 1;
        unpack->input.exponents = thread_l1(unpack->thread, &access);
        unpack->input.exponent_stride = 1;
    }
    return !unpack->thread->tensix->faulted;
}

static void convert_rows(const struct unpack *unpack, const struct l1_rows *from, unsigned rows,
                         row_bits *high, row_bits *low)
{
    if (!unpack_convert(high, low, from, rows, &unpack->setup->conversion))
        thread_fail(unpack->thread, TENSIX_SRC_HAZARD,
                    "hazard: a value is too small or too large for an exponent of 5 bits");
}

/* Converts `rows` rows of the input from the `first` on. A short row leaves the rest as it was. */
static void convert(const struct unpack *unpack, unsigned first, unsigned rows, row_bits *high,
                    row_bits *low)
{
    struct l1_rows from = unpack->input;
    from.bytes += first * from.stride;
    from.exponents += first * from.exponent_stride;
    unsigned whole = earlier(rows, unpack->count / DST_COLUMNS - first);
    convert_rows(unpack, &from, whole, high, low);
    if (whole == rows)
        return;
    size_t rest = unpack->count % DST_COLUMNS;
    uint8_t bytes[DST_COLUMNS * sizeof(uint32_t)] = {0};
    memcpy(bytes, from.bytes + whole * from.stride, size_of(unpack, rest));
    row_bits last_high, last_low;
    from.bytes = bytes;
    from.exponents += whole * from.exponent_stride;
    convert_rows(unpack, &from, 1, &last_high, &last_low);
    memcpy(high[whole], last_high, rest * sizeof *last_high);
    memcpy(low[whole], last_low, rest * sizeof *last_low);
}

static void write_dst(const struct unpack *unpack)
{
    const struct unpack_conversion *conversion = &unpack->setup->conversion;
    bool wide = format_bytes(conversion->out) == sizeof(uint32_t);
    struct tensix *tensix = unpack->thread->tensix;
    row_bits *dst = tensix->dst.bits, unused[DST_BLOCK_ROWS];
    for (unsigned i = 0, rows; i < unpack->rows; i += rows) {
        unsigned row = dst_physical_row(tensix, unpack->row + i, wide);
        rows = earlier(unpack->rows - i, DST_BLOCK_ROWS - row % DST_BLOCK_ROWS);
        if (i + rows == unpack->rows && unpack->count % DST_COLUMNS &&
            dst_is_undefined(tensix, row + rows - 1))
            thread_fail(unpack->thread, TENSIX_DST_HAZARD,
                        "hazard: writes only part of Dst row %u, which ZEROACC left undefined",
                        row + rows - 1);
        if (dst_block_of(tensix, row)->undefined)
            dst_check_marking(unpack->thread, DST_DEFINING,
                              (struct interval){unpack->start + TIME_UNPACK_DRAIN, unpack->done});
        dst_order_write(unpack->thread, TENSIX_UNPACKER0, row, unpack->start, unpack->done);
        dst_define(tensix, row, rows);
        convert(unpack, i, rows, dst + row, wide ? dst + row + DST_LOW_HALF_ROWS : unused);
    }
}

/* Rows that are written between two of these become columns. */
static void transpose_faces_written(const struct unpack *unpack, struct src_bank *bank)
{
    unsigned first = unpack->row - unpack->row % FACE_ROWS;
    unsigned end = earlier(unpack->row + unpack->rows, first + SRC_ROWS);
    for (unsigned row = first; row < end; row += FACE_ROWS)
        src_transpose_face(bank, row % SRC_ROWS);
}

static void write_src(const struct unpack *unpack)
{
    struct src_bank *bank = src_unpacker_bank(unpack->thread->tensix, unpack->src);
    bank->unpacked_into = true;
    bank->unpacked = unpack->done;
    bank->format = unpack->setup->conversion.out;
    unsigned fit = earlier(unpack->rows, SRC_ROWS - unpack->row);
    if (unpack->setup->transpose)
        transpose_faces_written(unpack, bank);
    convert(unpack, 0, fit, bank->high + unpack->row, bank->low + unpack->row);
    if (fit < unpack->rows)
        convert(unpack, fit, unpack->rows - fit, bank->high, bank->low);
    if (unpack->setup->transpose)
        transpose_faces_written(unpack, bank);
}

static void step_counters(struct adc_channel *channels, const struct isa_UNPACR *op)
{
    adc_add(&channels[0], ADC_Y, op->ch0_y_inc);
    adc_add(&channels[0], ADC_Z, op->ch0_z_inc);
    adc_add(&channels[1], ADC_Y, op->ch1_y_inc);
    adc_add(&channels[1], ADC_Z, op->ch1_z_inc);
}

static void prepare_next(const struct unpack *unpack)
{
    struct thread *thread = unpack->thread;
    const struct unpack_setup *setup = unpack->setup;
    enum src_index src = unpack->src;
    if (setup->multi_context && unpack->op.use_context_counter)
        thread->context_counter[src] =
            setup->context + 1 < setup->contexts ? setup->context + 1 : 0;
    step_counters(thread->adc[src], &unpack->op);
    if (unpack->xy_owner != thread)
        step_counters(unpack->xy_owner->adc[src], &unpack->op);
    thread->tensix->src[src].writing_thread = thread->index;
    thread->tensix->src[src].unpacker_wrote_dst = setup->conversion.to_dst;
    if (unpack->op.flip_src) {
        thread->flip_lands[src] = unpack->done;
        src_give_to_fpu(thread, src, unpack->done);
    } else if (src == SRCB && setup->steps_faces) {
        thread->srcb_row = (thread->srcb_row + FACE_ROWS + srcb_first_row(thread)) % SRC_ROWS;
    }
}

static const char *bank_wait(enum src_index src)
{
    return src == SRCA ? "the FPU to give back a bank of SrcA"
                       : "the FPU to give back a bank of SrcB";
}

/* It waits for its bank even to write Dst; the wait is in the unit and leaves the thread free. */
static const char *unpack_values(struct thread *thread, enum src_index src)
{
    uint64_t owned = src_owned_since(src_unpacker_bank(thread->tensix, src), false);
    if (owned == NEVER)
        return bank_wait(src);
    accept(thread, src);
    struct unpack unpack = {.thread = thread, .op = ISA_DECODE(UNPACR, thread->word), .src = src};
    if (unpack.op.row_search)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "searching for rows is not modelled");
    if (!choose_context(&unpack) || !find_input(&unpack) || !find_output(&unpack))
        return NULL;
    thread->next = thread->now + TIME_UNPACK_ADDRESS;
    unpack.start = later(thread->next, owned);
    unpack.end = unpack.setup->conversion.to_dst ? fetch_to_dst(&unpack)
                                                 : unpack.start + fetch_cycles(&unpack);
    unpack.end = share_l1(&unpack, unpack.end);
    unpack.done = occupy(thread, src, unpack.start - TIME_UNPACK_GAP, unpack.end);
    config_hold_until(thread, unpack.setup->holder, unpack.done);
    uint8_t room[X_RANGE_BYTES];
    if (!fetch(&unpack, room))
        return NULL;
    if (unpack.setup->conversion.to_dst)
        write_dst(&unpack);
    else
        write_src(&unpack);
    prepare_next(&unpack);
    return NULL;
}

static const char *unpack_nothing(struct thread *thread, enum src_index src)
{
    struct tensix *tensix = thread->tensix;
    unsigned mode = ISA_DECODE(UNPACR_NOP, thread->word).mode;
    bool fills = (mode & ~UNPACR_NOP_OPTIONS) == UNPACR_NOP_ZEROSRC;
    bool hands_over = UNPACR_NOP_HANDS_OVER(mode);
    if (!fills && mode != UNPACR_NOP_NOTHING && !(hands_over && UNPACR_NOP_HANDS_OVER_ALONE))
        return thread_fail(thread, TENSIX_UNSUPPORTED, "this mode is not modelled");
    struct src_bank *bank = src_unpacker_bank(tensix, src);
    if (hands_over && !(fills && mode & UNPACR_NOP_WAIT_LIKE_UNPACR) &&
        src_in_doubt(thread, bank, false))
        return SRC_BANK_IN_DOUBT;
    uint64_t owned = 0;
    if (fills) {
        owned = src_owned_since(
            mode & UNPACR_NOP_WAIT_LIKE_UNPACR ? bank : src_fpu_bank(tensix, src), false);
        if (owned == NEVER)
            return bank_wait(src);
        /* The FPU came to its present bank by giving back the other. */
        if (!(mode & UNPACR_NOP_WAIT_LIKE_UNPACR))
            for (unsigned i = 0; i < SRC_BANKS; i++)
                owned = later(owned, tensix->src[src].banks[i].handed_over);
    }
    accept(thread, src);
    uint64_t start = later(thread->now + TIME_UNPACK_GAP, owned),
             done = occupy(thread, src, start, start + 1);
    if (fills) {
        if (src == SRCB && mode & UNPACR_NOP_NEGATIVE_INF)
            thread_fail(thread, TENSIX_SRC_HAZARD, "hazard: SrcB can be filled only with zeros");
        src_fill(bank, src == SRCA && mode & UNPACR_NOP_NEGATIVE_INF);
        bank->unpacked_into = true;
        bank->unpacked = done;
    }
    if (hands_over && fills) {
        bank->format = config_sample(thread, CFG_UNPACKER(CFG_UNPACKER_OUT_FORMAT, src));
        src_give_cleared_to_fpu(thread, src, done);
    } else if (hands_over) {
        src_give_to_fpu(thread, src, done);
    }
    return NULL;
}

const char *unpacker_execute(struct thread *thread)
{
    enum src_index src = ISA_DECODE(UNPACR, thread->word).which_unpacker;
    if (ISA_IS(UNPACR, thread->word))
        return unpack_values(thread, src);
    if (ISA_IS(UNPACR_NOP, thread->word))
        return unpack_nothing(thread, src);
    return thread_fail(thread, TENSIX_UNSUPPORTED, "not modelled");
}
