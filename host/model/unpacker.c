/* The unpackers: from L1 to SrcA or Dst (unpacker 0) and to SrcB (unpacker 1). */
#include <string.h>

#include "host/model/convert.h"
#include "host/model/dst_order.h"
#include "host/model/src.h"

enum { CONTEXTS = 8, MODELLED_CONTEXTS = 4, UNPACKER1_CONTEXTS = 2 };

/* One UNPACR, as its fields and the configuration lay it out. */
struct unpack {
    struct thread *thread;
    struct isa_UNPACR op;
    enum src_index src;
    enum tensix_unit unit;
    unsigned context;
    struct thread *xy_owner; /* whose X and Y counters it uses */
    enum data_format in, out;
    bool to_dst, transpose, tileize;

    uint64_t address, exponent_address; /* of the first value */
    unsigned group_offset;              /* of that value, among those that share its exponent */
    unsigned count, row_bytes, stride;
    unsigned position; /* of the first value in its destination */
    uint64_t start, end, done;
};

static uint32_t setting(const struct unpack *unpack, unsigned field)
{
    return config_hold(unpack->thread, unpack->unit, CFG_UNPACKER(field, unpack->src));
}

/* A field that each context has, or with one context its stand-in. */
static uint32_t context_setting(const struct unpack *unpack, unsigned field, unsigned stand_in)
{
    return setting(unpack,
                   unpack->op.multi_context_mode ? CFG_NEXT(field, unpack->context) : stand_in);
}

/* A field that lies outside the two unpackers' equal blocks. */
static uint32_t output_setting(const struct unpack *unpack, unsigned field0, unsigned field1)
{
    return config_hold(unpack->thread, unpack->unit, unpack->src == SRCA ? field0 : field1);
}

static bool refuse(const struct unpack *unpack, enum tensix_fault_kind kind, const char *why)
{
    thread_fail(unpack->thread, kind, "%s", why);
    return false;
}

static bool choose_context(struct unpack *unpack)
{
    struct thread *thread = unpack->thread;
    unpack->xy_owner = thread;
    if (!unpack->op.multi_context_mode)
        return true;
    unsigned context = unpack->op.use_context_counter ? thread->context_counter[unpack->src]
                                                      : unpack->op.context_number;
    context += unpack->src == SRCA ? CFG_GET(thread->config, THREAD_UNPACK0_CONTEXT_OFFSET)
                                   : CFG_GET(thread->config, THREAD_UNPACK1_CONTEXT_OFFSET);
    unpack->context = context % CONTEXTS;
    if (unpack->op.context_adc >= TENSIX_THREADS ||
        (unpack->src == SRCB && unpack->context >= UNPACKER1_CONTEXTS))
        return refuse(unpack, TENSIX_UNDEFINED, "there is no such context");
    if (unpack->context >= MODELLED_CONTEXTS)
        return refuse(unpack, TENSIX_UNSUPPORTED, "contexts 4 to 7 are not modelled");
    unpack->xy_owner = &thread->tensix->threads[unpack->op.context_adc];
    return true;
}

static bool choose_modes(struct unpack *unpack)
{
    bool own_formats =
        unpack->op.multi_context_mode && setting(unpack, CFG_UNPACKER_OVERRIDE_FORMAT);
    unpack->in = setting(unpack, own_formats ? CFG_NTH(CFG_CONTEXT_IN_FORMAT, unpack->context)
                                             : CFG_TILE_IN_FORMAT);
    unpack->out = setting(unpack, own_formats ? CFG_NTH(CFG_CONTEXT_OUT_FORMAT, unpack->context)
                                              : CFG_UNPACKER_OUT_FORMAT);
    unpack->tileize = setting(unpack, CFG_UNPACKER_TILEIZE_MODE);
    if (unpack->src == SRCA) {
        unpack->to_dst = context_setting(unpack, CFG_CONTEXT_TO_DST, CFG_UNPACKER_TO_DST);
        unpack->transpose = setting(unpack, CFG_UNPACKER_TRANSPOSE);
        if (!unpack->tileize &&
            setting(unpack, CFG_NEXT(CFG_CONTEXT_SHIFT_AMOUNT, unpack->context)))
            return refuse(unpack, TENSIX_UNSUPPORTED, "shifting columns is not modelled");
    }
    if (!context_setting(unpack, CFG_CONTEXT_UNCOMPRESSED, CFG_TILE_UNCOMPRESSED))
        return refuse(unpack, TENSIX_UNSUPPORTED, "compressed tiles are not modelled");
    if (unpack->op.row_search || setting(unpack, CFG_UNPACKER_UPSAMPLE_RATE) ||
        setting(unpack, CFG_UNPACKER_FIFO_SIZE) || setting(unpack, CFG_UNPACKER_FORCE_SHARED_EXP))
        return refuse(unpack, TENSIX_UNSUPPORTED,
                      "row search, upsampling, wrapping and forced exponents are not modelled");
    if (unpack->to_dst && unpack->transpose)
        return refuse(unpack, TENSIX_UNDEFINED, "cannot transpose into Dst");
    if (unpack_converts(unpack->in, unpack->out, unpack->to_dst))
        return true;
    thread_fail(unpack->thread, TENSIX_UNSUPPORTED, "format %d to format %d in %s is not modelled",
                unpack->in, unpack->out, unpack->to_dst ? "Dst" : "SrcA or SrcB");
    return false;
}

static uint64_t divide_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit;
}

static bool find_input(struct unpack *unpack)
{
    struct thread *thread = unpack->thread;
    const uint32_t *xy = unpack->xy_owner->adc[unpack->src][0].value;
    const uint32_t *zw = thread->adc[unpack->src][0].value;
    uint32_t last = unpack->xy_owner->adc[unpack->src][1].value[ADC_X];
    if (last < xy[ADC_X] || last - xy[ADC_X] >= DST_ROWS * DST_COLUMNS)
        return refuse(unpack, TENSIX_UNDEFINED, "its X counters span nothing, or more than Dst");
    unpack->count = last - xy[ADC_X] + 1;

    uint64_t x_dim = unpack->src == SRCA
                         ? context_setting(unpack, CFG_CONTEXT_TILE_X_DIM, CFG_TILE_X_DIM)
                         : setting(unpack, CFG_TILE_X_DIM);
    uint64_t y_dim = setting(unpack, CFG_TILE_Y_DIM), z_dim = setting(unpack, CFG_TILE_Z_DIM) ?: 1;
    uint64_t first = ((zw[ADC_W] * z_dim + zw[ADC_Z]) * y_dim + xy[ADC_Y]) * x_dim + xy[ADC_X];

    /* The thread is held while the address is worked out, so these may change straight after. */
    unsigned base = CFG_UNPACKER(CFG_NTH(CFG_CONTEXT_BASE_ADDRESS, unpack->context), unpack->src);
    unsigned offset =
        CFG_UNPACKER(CFG_NTH(CFG_CONTEXT_OFFSET_ADDRESS, unpack->context), unpack->src);
    uint32_t units = config_sample(thread, base) + config_sample(thread, offset) + 1 +
                     setting(unpack, CFG_TILE_DIGEST_SIZE);
    uint64_t address = (uint64_t)units * CFG_L1_UNIT;
    if (unpack->in == DATA_BFP8) {
        unpack->exponent_address = address + first / BFP_GROUP;
        unpack->group_offset = first % BFP_GROUP;
        uint64_t values = x_dim * y_dim * z_dim * (setting(unpack, CFG_TILE_W_DIM) ?: 1);
        address += divide_up(divide_up(values, BFP_GROUP), CFG_L1_UNIT) * CFG_L1_UNIT;
    }
    unpack->address = address + first * format_bytes(unpack->in);
    unpack->row_bytes = DST_COLUMNS * format_bytes(unpack->in);
    unpack->stride = unpack->tileize ? setting(unpack, CFG_UNPACKER_ROW_STRIDE) * CFG_L1_UNIT
                                     : unpack->row_bytes;
    if ((unpack->tileize || unpack->transpose) && unpack->address % CFG_L1_UNIT)
        return refuse(unpack, TENSIX_BAD_ADDRESS, "this mode needs input aligned to 16 bytes");
    return true;
}

static bool find_output(struct unpack *unpack)
{
    const uint32_t *adc = unpack->thread->adc[unpack->src][1].value;
    uint32_t bytes =
        output_setting(unpack, CFG_UNPACK0_OUT_BASE, CFG_UNPACK1_OUT_BASE) +
        adc[ADC_Y] * output_setting(unpack, CFG_UNPACK0_OUT_YSTRIDE, CFG_UNPACK1_OUT_YSTRIDE) +
        adc[ADC_Z] * output_setting(unpack, CFG_UNPACK0_OUT_ZSTRIDE, CFG_UNPACK1_OUT_ZSTRIDE) +
        adc[ADC_W] * output_setting(unpack, CFG_UNPACK0_OUT_WSTRIDE, CFG_UNPACK1_OUT_WSTRIDE);
    if (bytes % format_bytes(unpack->out))
        return refuse(unpack, TENSIX_UNDEFINED, "its output address falls inside a value");
    unpack->position = bytes / format_bytes(unpack->out);
    if (unpack->op.multi_context_mode && unpack->src == SRCA) {
        if (!unpack->to_dst && !setting(unpack, CFG_UNPACK0_ADD_DEST_ADDR_CNTR))
            unpack->position = 0;
        unpack->position += setting(unpack, CFG_NEXT(CFG_CONTEXT_DEST_ADDRESS, unpack->context));
    }
    return true;
}

static uint64_t fetch_cycles(const struct unpack *unpack)
{
    unsigned throttle = setting(unpack, CFG_UNPACKER_THROTTLE_MODE);
    if (unpack->tileize || throttle > UNPACK_64_BYTES_A_CYCLE)
        throttle = UNPACK_64_BYTES_A_CYCLE;
    uint64_t bytes = unpack->address % CFG_L1_UNIT + unpack->count * format_bytes(unpack->in);
    uint64_t cycles = divide_up(bytes, CFG_L1_UNIT << throttle);
    /* Rows that fall on the same banks of L1 cannot be read together. */
    unsigned apart = unpack->stride % (L1_BANKS * CFG_L1_UNIT);
    if (apart < unpack->row_bytes || L1_BANKS * CFG_L1_UNIT - apart < unpack->row_bytes)
        cycles = later(cycles, divide_up(unpack->count, DST_COLUMNS));
    return cycles;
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

/* Puts `count` values, which lie in one row of the output, at `position`. */
static void write_dst(const struct unpack *unpack, unsigned position, const uint16_t *high,
                      const uint16_t *low, unsigned count)
{
    struct thread *thread = unpack->thread;
    bool wide = format_bytes(unpack->out) == sizeof(uint32_t);
    unsigned row = (position - UNPACK_FIRST_DATUM) / DST_COLUMNS, column = position % DST_COLUMNS;
    if (CFG_GET(thread->config, THREAD_SRCA_SET_OVRD_WITH_ADDR))
        row %= FACE_ROWS;
    row = dst_physical_row(row, wide);
    dst_order_write(thread, TENSIX_UNPACKER0, row, 1, unpack->start, unpack->done);
    dst_copy_values(&thread->tensix->dst.bits[row][column], high, count);
    if (wide)
        dst_copy_values(&thread->tensix->dst.bits[row + DST_LOW_HALF_ROWS][column], low, count);
}

static void write_src(const struct unpack *unpack, unsigned position, const uint16_t *high,
                      const uint16_t *low, unsigned count)
{
    struct thread *thread = unpack->thread;
    unsigned row = position / DST_COLUMNS, column = position % DST_COLUMNS;
    if (unpack->src == SRCB) {
        row = (row + thread->src_row[SRCB]) % SRC_ROWS;
    } else {
        if (position < UNPACK_FIRST_DATUM)
            return;
        row -= UNPACK_FIRST_DATUM / DST_COLUMNS;
        if (!CFG_GET(thread->config, THREAD_SRCA_SET_OVRD_WITH_ADDR))
            row = row < FACE_ROWS ? row + thread->src_row[SRCA] : SRC_ROWS;
        if (row >= SRC_ROWS) {
            refuse(unpack, TENSIX_UNDEFINED, "writes past the rows of SrcA that it can reach");
            return;
        }
    }
    struct src_bank *bank = src_unpacker_bank(thread->tensix, unpack->src);
    if (!unpack->transpose) {
        dst_copy_values(&bank->high[row][column], high, count);
        dst_copy_values(&bank->low[row][column], low, count);
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        unsigned to_row = row - row % FACE_ROWS + column + i;
        bank->high[to_row][row % FACE_ROWS] = high[i];
        bank->low[to_row][row % FACE_ROWS] = low[i];
    }
}

/* Reads and converts `count` values from the `first` on, which starts a row. False on a fault. */
static bool read_run(const struct unpack *unpack, unsigned first, unsigned count,
                     struct halves *values)
{
    struct l1_access access = {
        .address = unpack->address + (uint64_t)(first / DST_COLUMNS) * unpack->stride,
        .size = (uint64_t)count * format_bytes(unpack->in),
        .start = unpack->start,
        .end = unpack->end,
    };
    if (unpack->stride != unpack->row_bytes && count > DST_COLUMNS) {
        access.size = unpack->row_bytes;
        access.rows = divide_up(count, DST_COLUMNS);
        access.stride = unpack->stride;
    }
    const uint8_t *bytes = thread_l1(unpack->thread, access);
    if (!bytes)
        return false;
    uint8_t gathered[CONVERT_RUN * sizeof(uint32_t)], exponents[CONVERT_RUN + BFP_GROUP];
    for (unsigned row = 0; row < access.rows; row++)
        for (unsigned at = 0; at < access.size; at += CFG_L1_UNIT)
            memcpy(gathered + row * access.size + at, bytes + row * access.stride + at,
                   CFG_L1_UNIT);

    if (unpack->in == DATA_BFP8) {
        size_t groups = divide_up(unpack->group_offset + count, BFP_GROUP);
        const uint8_t *shared =
            thread_l1(unpack->thread,
                      (struct l1_access){.address = unpack->exponent_address + first / BFP_GROUP,
                                         .size = groups,
                                         .start = unpack->start,
                                         .end = unpack->end});
        if (!shared)
            return false;
        for (size_t group = 0; group < groups; group++)
            memset(exponents + group * BFP_GROUP, shared[group], BFP_GROUP);
    }
    unpack_convert(values, access.rows ? gathered : bytes, exponents + unpack->group_offset, count,
                   unpack->in, unpack->out, unpack->to_dst);
    if (unpack->op.all_datums_are_zero)
        memset(values, 0, sizeof *values);
    return true;
}

static void transfer(const struct unpack *unpack)
{
    struct halves values;
    for (unsigned first = 0; first < unpack->count; first += CONVERT_RUN) {
        unsigned count = unpack->count - first < CONVERT_RUN ? unpack->count - first : CONVERT_RUN;
        if (!read_run(unpack, first, count, &values))
            return;
        for (unsigned i = 0, part; i < count; i += part) {
            unsigned position = unpack->position + first + i;
            part = dst_rest_of_row(position, count - i);
            if (unpack->to_dst)
                write_dst(unpack, position, values.high + i, values.low + i, part);
            else
                write_src(unpack, position, values.high + i, values.low + i, part);
        }
    }
}

static void step_counters(struct adc_channel *channels, struct isa_UNPACR op)
{
    adc_add(&channels[0], ADC_Y, op.ch0_y_inc);
    adc_add(&channels[0], ADC_Z, op.ch0_z_inc);
    adc_add(&channels[1], ADC_Y, op.ch1_y_inc);
    adc_add(&channels[1], ADC_Z, op.ch1_z_inc);
}

static void prepare_next(const struct unpack *unpack)
{
    struct thread *thread = unpack->thread;
    enum src_index src = unpack->src;
    if (unpack->op.multi_context_mode && unpack->op.use_context_counter) {
        unsigned contexts = 1u << setting(unpack, CFG_UNPACKER_CONTEXT_COUNT);
        thread->context_counter[src] = unpack->context + 1 < contexts ? unpack->context + 1 : 0;
    }
    step_counters(thread->adc[src], unpack->op);
    if (unpack->xy_owner != thread)
        step_counters(unpack->xy_owner->adc[src], unpack->op);
    if (unpack->op.flip_src)
        src_give_to_fpu(thread, src, unpack->done);
    else if (setting(unpack, CFG_UNPACKER_SRC_REG_SET_UPDATE))
        thread->src_row[src] =
            (thread->src_row[src] + FACE_ROWS + src_first_row(thread, src)) % SRC_ROWS;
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
    if (owned == TENSIX_NEVER)
        return bank_wait(src);
    accept(thread, src);
    struct unpack unpack = {.thread = thread,
                            .op = ISA_DECODE(UNPACR, thread->word),
                            .src = src,
                            .unit = TENSIX_UNPACKER0 + src};
    if (!choose_context(&unpack) || !choose_modes(&unpack) || !find_input(&unpack) ||
        !find_output(&unpack))
        return NULL;
    thread->next = thread->now + TIME_UNPACK_ADDRESS;
    unpack.start = later(thread->next, owned);
    unpack.end = unpack.start + fetch_cycles(&unpack);
    unpack.done = occupy(thread, src, unpack.start - TIME_UNPACK_GAP, unpack.end);
    transfer(&unpack);
    prepare_next(&unpack);
    return NULL;
}

static const char *unpack_nothing(struct thread *thread, enum src_index src)
{
    struct tensix *tensix = thread->tensix;
    unsigned mode = ISA_DECODE(UNPACR_NOP, thread->word).mode;
    bool fills =
        (mode & ~(UNPACR_NOP_NEGATIVE_INF | UNPACR_NOP_WAIT_LIKE_UNPACR)) == UNPACR_NOP_ZEROSRC;
    if (!fills && mode != UNPACR_NOP_NOTHING && mode != UNPACR_NOP_SETDVALID)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "this mode is not modelled");
    uint64_t owned = 0;
    if (fills) {
        struct src_bank *bank = src_unpacker_bank(tensix, src);
        owned = src_owned_since(
            mode & UNPACR_NOP_WAIT_LIKE_UNPACR ? bank : src_fpu_bank(tensix, src), false);
        if (owned == TENSIX_NEVER)
            return bank_wait(src);
        src_fill(bank, src == SRCA && mode & UNPACR_NOP_NEGATIVE_INF);
    }
    accept(thread, src);
    uint64_t start = later(thread->now + TIME_UNPACK_GAP, owned),
             done = occupy(thread, src, start, start + 1);
    if (mode == UNPACR_NOP_SETDVALID)
        src_give_to_fpu(thread, src, done);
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
