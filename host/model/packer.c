/* The four packers: from Dst to L1. */
#include "host/model/convert.h"
#include "host/model/dst_order.h"

enum {
    X_STRIDE_BITS = 0xf,
    L1_UNIT_ADDRESS_BITS = 0x1ffff,
    OUTPUT_COUNTER_UNIT = 16, /* the output counters move the address by multiples of 256 bytes */
    ROW_MAPPING_ONES = 0x55555555,
};

/* One packer's share of a PACR. */
struct pack {
    struct thread *thread;
    struct isa_PACR op;
    unsigned index;
    struct packer *packer;
    const struct adc_channel *adc;
    struct pack_conversion conversion;
    unsigned position, count; /* in Dst */
    uint64_t start, end, done;
};

static uint32_t shared_setting(struct thread *thread, unsigned field)
{
    return config_hold(thread, TENSIX_PACKERS, field);
}

static uint32_t setting(const struct pack *pack, unsigned field)
{
    return shared_setting(pack->thread, CFG_PACKER(field, pack->index));
}

/* The address generators work while the thread is held, so these may change straight after. */
static uint32_t address_setting(struct thread *thread, unsigned field, unsigned packer)
{
    return config_sample(thread, CFG_PACKER(field, packer));
}

static const char *shared_refusal(struct thread *thread)
{
    if (shared_setting(thread, CFG_RELU_MODE) ||
        shared_setting(thread, CFG_PACK_EDGE_FACE_SET_ENABLE))
        return "ReLU and edge masks by face are not modelled";
    if (shared_setting(thread, CFG_GASKET_STOCHASTIC_ROUNDING) ||
        shared_setting(thread, CFG_PACKER_STOCHASTIC_ROUNDING))
        return "stochastic rounding is not modelled";
    return NULL;
}

static const char *own_refusal(const struct pack *pack)
{
    struct thread *thread = pack->thread;
    bool uncompressed = shared_setting(thread, CFG_PACK_ALL_UNCOMPRESSED_OVERRIDE)
                            ? shared_setting(thread, CFG_PACK_ALL_UNCOMPRESSED) >> pack->index & 1
                            : setting(pack, CFG_PACKER_UNCOMPRESSED);
    if (!uncompressed)
        return "compression is not modelled";
    uint16_t sampled = setting(pack, CFG_PACKER_DOWNSAMPLE_MASK);
    if ((sampled && sampled != UINT16_MAX) || setting(pack, CFG_PACKER_EXP_THRESHOLD_ENABLE) ||
        setting(pack, CFG_PACKER_L1_ACCUMULATE) || setting(pack, CFG_PACKER_DIS_SHARED_EXP))
        return "downsampling, thresholds, accumulation and unshared exponents are not modelled";
    if (setting(pack, CFG_PACKER_SOURCE_IS_L1) ||
        setting(pack, CFG_PACKER_ADD_L1_DEST_ADDR_OFFSET) ||
        shared_setting(thread, CFG_PACKER_FIFO(CFG_PACKER_FIFO_SIZE, pack->index)))
        return "input from L1, and offset or wrapped output, are not modelled";
    return NULL;
}

/* Every row has to have the same mask. */
static const char *choose_edge_mask(struct pack *pack)
{
    struct thread *thread = pack->thread;
    unsigned set = shared_setting(thread, CFG_NEXT(CFG_PACK_EDGE_ROW_SET, pack->index));
    uint32_t rows =
        shared_setting(thread, CFG_FIELD(CFG_WORD(CFG_PACK_EDGE_ROW_MAPPING) + set, 0, 32));
    unsigned mask = CFG_VALUE(rows, CFG_PACK_EDGE_ROW_MAPPING);
    if (rows != mask * ROW_MAPPING_ONES)
        return "edge masks that differ by row are not modelled";
    pack->conversion.columns = shared_setting(thread, CFG_NTH(CFG_PACK_EDGE_MASK, mask));
    return NULL;
}

static bool choose_conversion(struct pack *pack)
{
    const char *refusal = own_refusal(pack) ?: choose_edge_mask(pack);
    if (refusal)
        return thread_fail(pack->thread, TENSIX_UNSUPPORTED, "%s", refusal);
    struct pack_conversion *conversion = &pack->conversion;
    conversion->out = setting(pack, CFG_PACKER_OUT_FORMAT);
    enum data_format in = setting(pack, CFG_PACKER_IN_FORMAT);
    if (in != conversion->inner || !pack_converts(conversion))
        return thread_fail(pack->thread, TENSIX_UNSUPPORTED,
                           "packing a %d-bit Dst by formats %d and %d to format %d is not modelled",
                           conversion->from_wide ? 32 : 16, conversion->inner, in, conversion->out);
    return true;
}

static bool find_input(struct pack *pack)
{
    struct thread *thread = pack->thread;
    const uint32_t *adc = pack->adc[0].value;
    uint32_t last = pack->adc[1].value[ADC_X];
    if (pack->op.flush)
        return true;
    if (last < adc[ADC_X] || last - adc[ADC_X] >= DST_ROWS * DST_COLUMNS)
        return thread_fail(thread, TENSIX_UNDEFINED,
                           "its X counters span nothing, or more than Dst");
    pack->count = last - adc[ADC_X] + 1;
    if (pack->conversion.out == DATA_BFP8 && pack->count % BFP_GROUP)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "part of a BFP8 group is not modelled");

    uint32_t bytes = config_sample(thread, CFG_PACK_IN_BASE) +
                     adc[ADC_X] * (config_sample(thread, CFG_PACK_IN_XSTRIDE) & X_STRIDE_BITS) +
                     adc[ADC_Y] * config_sample(thread, CFG_PACK_IN_YSTRIDE) +
                     adc[ADC_Z] * config_sample(thread, CFG_PACK_IN_ZSTRIDE) +
                     adc[ADC_W] * config_sample(thread, CFG_PACK_IN_WSTRIDE);
    /* Only X itself addresses finer than 16 bytes. */
    unsigned per_unit = CFG_L1_UNIT / format_bytes(pack->conversion.inner);
    pack->position =
        bytes / CFG_L1_UNIT * per_unit + (adc[ADC_X] & (per_unit - 1)) +
        config_sample(thread, CFG_NTH(CFG_PACK_DEST_OFFSET, pack->index)) * DST_COLUMNS;
    return true;
}

static uint32_t own_address(struct thread *thread, unsigned packer)
{
    return address_setting(thread, CFG_PACKER_L1_DEST_ADDR, packer) +
           !address_setting(thread, CFG_PACKER_SUB_L1_TILE_HEADER_SIZE, packer);
}

static void open_output(const struct pack *pack)
{
    struct thread *thread = pack->thread;
    const uint32_t *adc = pack->adc[1].value;
    uint32_t units = own_address(thread, pack->index);
    if (pack->index && address_setting(thread, CFG_PACKER_OTHERS_RELATIVE, 0))
        units += own_address(thread, 0);
    units += (config_sample(thread, CFG_PACK_OUT_BASE) +
              adc[ADC_Y] * config_sample(thread, CFG_PACK_OUT_YSTRIDE) +
              adc[ADC_Z] * config_sample(thread, CFG_PACK_OUT_ZSTRIDE) +
              adc[ADC_W] * config_sample(thread, CFG_PACK_OUT_WSTRIDE)) &
             -OUTPUT_COUNTER_UNIT;
    pack->packer->exponent_address = (units & L1_UNIT_ADDRESS_BITS) * CFG_L1_UNIT;
    if (pack->conversion.out == DATA_BFP8)
        units += address_setting(thread, CFG_PACKER_EXP_SECTION_SIZE, pack->index);
    pack->packer->data_address = (units & L1_UNIT_ADDRESS_BITS) * CFG_L1_UNIT;
    pack->packer->open = true;
}

/* Rows that ZEROACC left undefined read as zero. */
static void read_run(const struct pack *pack, unsigned first, unsigned count, struct halves *values)
{
    static const uint16_t zeros[DST_COLUMNS];
    struct tensix *tensix = pack->thread->tensix;
    bool wide = pack->conversion.from_wide;
    for (unsigned i = 0, part; i < count; i += part) {
        unsigned position = pack->position + first + i, column = position % DST_COLUMNS;
        unsigned row = dst_physical_row(position / DST_COLUMNS, wide);
        part = dst_rest_of_row(position, count - i);
        if (!pack->op.zero_write && (i == 0 || row % DST_BLOCK_ROWS == 0))
            dst_order_read(pack->thread, TENSIX_PACKERS, row, pack->start, pack->end);
        bool zero = pack->op.zero_write || dst_is_undefined(tensix, row);
        dst_copy_values(values->high + i, zero ? zeros : &tensix->dst.bits[row][column], part);
        dst_copy_values(values->low + i,
                        zero || !wide ? zeros : &tensix->dst.bits[row + DST_LOW_HALF_ROWS][column],
                        part);
    }
}

/* Takes the next `size` bytes of an output stream. NULL after a fault. */
static uint8_t *extend(const struct pack *pack, uint32_t *address, unsigned size)
{
    struct l1_access access = {
        .address = *address, .size = size, .write = true, .start = pack->start, .end = pack->done};
    *address += size;
    return thread_l1(pack->thread, access);
}

static void transfer(const struct pack *pack)
{
    const struct pack_conversion *conversion = &pack->conversion;
    struct halves values;
    for (unsigned first = 0; first < pack->count; first += CONVERT_RUN) {
        unsigned count = pack->count - first < CONVERT_RUN ? pack->count - first : CONVERT_RUN;
        read_run(pack, first, count, &values);
        uint8_t *bytes =
            extend(pack, &pack->packer->data_address, count * format_bytes(conversion->out));
        uint8_t *exponents = conversion->out == DATA_BFP8
                                 ? extend(pack, &pack->packer->exponent_address, count / BFP_GROUP)
                                 : NULL;
        if (pack->thread->tensix->faulted)
            return;
        pack_convert(bytes, exponents, &values, count, (pack->position + first) % DST_COLUMNS,
                     conversion);
    }
}

/* Output goes to L1 in units of 16 bytes, so the last is filled up with zeros. */
static void close_stream(const struct pack *pack, uint32_t *address)
{
    unsigned padding = -*address % CFG_L1_UNIT;
    uint8_t *bytes = padding ? extend(pack, address, padding) : NULL;
    if (bytes)
        memset(bytes, 0, padding);
}

static void run(struct pack *pack)
{
    if (!choose_conversion(pack) || !find_input(pack))
        return;
    bool closes = pack->op.last || pack->op.flush;
    unsigned bytes = pack->count * later(format_bytes(pack->conversion.inner),
                                         format_bytes(pack->conversion.out));
    pack->start = pack->thread->now;
    if (pack->count && !pack->op.zero_write)
        pack->start = dst_readable(
            pack->thread->tensix, pack->start,
            dst_physical_row(pack->position / DST_COLUMNS, pack->conversion.from_wide));
    pack->end = pack->start + TIME_PACK_GAP + (bytes + PACK_BYTES_A_CYCLE - 1) / PACK_BYTES_A_CYCLE;
    pack->packer->free = pack->end + (closes ? TIME_PACK_CLOSE : 0);
    pack->done = pack->packer->free + TIME_PACK_DRAIN;

    if (!pack->packer->open)
        open_output(pack);
    transfer(pack);
    if (closes) {
        close_stream(pack, &pack->packer->data_address);
        close_stream(pack, &pack->packer->exponent_address);
        pack->packer->open = false;
    }
}

static void step_channel(struct adc_channel *channel, bool y_clear, bool y_to_mark, unsigned y_step,
                         bool z_clear, unsigned z_step)
{
    if (y_clear)
        adc_set(channel, ADC_Y, 0);
    else if (y_to_mark)
        adc_add_to_mark(channel, ADC_Y, y_step);
    else
        adc_add(channel, ADC_Y, y_step);
    if (z_clear)
        adc_set(channel, ADC_Z, 0);
    else
        adc_add(channel, ADC_Z, z_step);
}

static void step_counters(struct adc_channel *channels, uint16_t modifier)
{
    step_channel(&channels[0], CFG_VALUE(modifier, THREAD_PACK_MOD_YSRC_CLEAR),
                 CFG_VALUE(modifier, THREAD_PACK_MOD_YSRC_CR),
                 CFG_VALUE(modifier, THREAD_PACK_MOD_YSRC_INCR),
                 CFG_VALUE(modifier, THREAD_PACK_MOD_ZSRC_CLEAR),
                 CFG_VALUE(modifier, THREAD_PACK_MOD_ZSRC_INCR));
    step_channel(&channels[1], CFG_VALUE(modifier, THREAD_PACK_MOD_YDST_CLEAR),
                 CFG_VALUE(modifier, THREAD_PACK_MOD_YDST_CR),
                 CFG_VALUE(modifier, THREAD_PACK_MOD_YDST_INCR),
                 CFG_VALUE(modifier, THREAD_PACK_MOD_ZDST_CLEAR),
                 CFG_VALUE(modifier, THREAD_PACK_MOD_ZDST_INCR));
}

static bool is_valid_mask(unsigned mask)
{
    enum { FIRST_PAIR = 0x3, SECOND_PAIR = 0xc };
    return !(mask & (mask - 1)) || mask == FIRST_PAIR || mask == SECOND_PAIR || mask == ALL_PACKERS;
}

const char *packer_execute(struct thread *thread)
{
    struct tensix *tensix = thread->tensix;
    struct isa_PACR op = ISA_DECODE(PACR, thread->word);
    unsigned mask = op.packer_mask ?: 1;
    if (!ISA_IS(PACR, thread->word) || !is_valid_mask(mask))
        return thread_fail(thread, TENSIX_UNDEFINED, "this choice of packers is undefined");

    /* A packer takes a word when it is through with the one before. */
    uint64_t was_free = 0;
    for (unsigned i = 0; i < PACKER_COUNT; i++) {
        was_free = later(was_free, tensix->packers[i].free);
        if (mask >> i & 1)
            thread->now = later(thread->now, tensix->packers[i].free);
    }
    const char *refusal = shared_refusal(thread);
    if (refusal)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "%s", refusal);
    const struct pack_conversion conversion = {
        .inner = config_format(thread, TENSIX_PACKERS, CFG_DSTACC_FORMAT,
                               CFG_DSTACC_FORMAT_OVERRIDE, CFG_DSTACC_FORMAT_OVERRIDE_VALUE),
        .from_wide = shared_setting(thread, CFG_PACK_READ_32B_DATA),
        .raw = shared_setting(thread, CFG_PACK_READ_RAW),
        .to_10_bits = shared_setting(thread, CFG_PACK_ROUND_10B_MANT),
        .masked_to_infinity = shared_setting(thread, CFG_PACK_EDGE_MINUS_INFINITY),
    };

    uint64_t free = 0;
    bool counters_used[TENSIX_THREADS] = {false};
    for (unsigned i = 0; i < PACKER_COUNT; i++) {
        if (!(mask >> i & 1))
            continue;
        unsigned owner =
            op.ovrd_thread_id
                ? address_setting(thread, CFG_PACKER_ADDR_CNT_CONTEXT, i) % TENSIX_THREADS
                : thread->index;
        counters_used[owner] = true;
        run(&(struct pack){.thread = thread,
                           .op = op,
                           .index = i,
                           .packer = &tensix->packers[i],
                           .adc = tensix->threads[owner].adc[ADC_PACKERS],
                           .conversion = conversion});
        free = later(free, tensix->packers[i].free);
    }
    uint16_t modifier = thread->config[CFG_WORD(THREAD_PACK_MOD_YSRC_INCR) + op.addr_mod];
    for (unsigned owner = 0; owner < TENSIX_THREADS; owner++)
        if (counters_used[owner])
            step_counters(tensix->threads[owner].adc[ADC_PACKERS], modifier);
    /* The four count as one unit, busy while any is. */
    uint64_t start = later(thread->now, was_free);
    unit_occupy(thread, TENSIX_PACKERS, start, later(start, free), free + TIME_PACK_DRAIN);
    return NULL;
}
