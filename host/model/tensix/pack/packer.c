/* The packers: from Dst to L1. */
#include <limits.h>
#include <string.h>

#include "host/model/tensix/dst_order.h"

enum {
    X_STRIDE_BITS = 0xf,
    L1_UNIT_ADDRESS_BITS = 0x1ffff,
    OUTPUT_COUNTER_UNIT = 16, /* the output counters move the address by multiples of 256 bytes */
};

/* One packer's share of a PACR. */
struct pack {
    struct thread *thread;
    const struct isa_PACR *op;
    unsigned index;
    struct packer *packer;
    const struct adc_channel *adc;
    const struct pack_setup *setup;
    const struct pack_conversion *conversion;
    unsigned position, count; /* in Dst */
    uint64_t start, end, done;
};

/* The address generators work while the thread is held, so these may change straight after. */
static uint32_t address_setting(struct thread *thread, unsigned field, unsigned packer)
{
    return config_sample(thread, CFG_PACKER(field, packer));
}

static bool find_input(struct pack *pack)
{
    struct thread *thread = pack->thread;
    const uint32_t *adc = pack->adc[0].value;
    uint32_t last = pack->adc[1].value[ADC_X];
    if (pack->op->flush)
        return true;
    if (last < adc[ADC_X] || last - adc[ADC_X] >= DST_ROWS * DST_COLUMNS)
        return thread_fail(thread, TENSIX_UNDEFINED,
                           "its X counters span nothing, or more than Dst");
    pack->count = last - adc[ADC_X] + 1;

    uint32_t bytes = config_sample(thread, CFG_PACK_IN_BASE) +
                     adc[ADC_X] * (config_sample(thread, CFG_PACK_IN_XSTRIDE) & X_STRIDE_BITS) +
                     adc[ADC_Y] * config_sample(thread, CFG_PACK_IN_YSTRIDE) +
                     adc[ADC_Z] * config_sample(thread, CFG_PACK_IN_ZSTRIDE) +
                     adc[ADC_W] * config_sample(thread, CFG_PACK_IN_WSTRIDE);
    /* Only X itself addresses finer than 16 bytes. */
    unsigned per_unit = CFG_L1_UNIT / format_bytes(pack->conversion->inner);
    pack->position =
        bytes / CFG_L1_UNIT * per_unit + (adc[ADC_X] & (per_unit - 1)) +
        config_sample(thread, CFG_NTH(CFG_PACK_DEST_OFFSET, pack->index)) * DST_COLUMNS;
    if (is_bfp(pack->conversion->out) && (pack->position | pack->count) % DST_COLUMNS)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "part of a row as BFP is not modelled");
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
    if (format_bytes(pack->conversion->out) == 1) /* also FP8 and INT8, which have no exponents */
        units += address_setting(thread, CFG_PACKER_EXP_SECTION_SIZE, pack->index);
    pack->packer->data_address = (units & L1_UNIT_ADDRESS_BITS) * CFG_L1_UNIT;
    pack->packer->open = true;
}

/* Takes the next `size` bytes of an output stream. NULL after a fault. */
static uint8_t *extend(const struct pack *pack, uint32_t *address, unsigned size)
{
    struct l1_access access = {
        .address = *address, .size = size, .write = true, .start = pack->start, .end = pack->done};
    *address += size;
    return thread_l1(pack->thread, &access);
}

/* The count of rows wraps at the end of a plane. With no rows given, a plane has 256. */
static void find_masked(bool *masked, const struct pack *pack, unsigned column, unsigned count)
{
    const struct pack_setup *setup = pack->setup;
    unsigned plane_rows = setup->plane_rows ?: UINT8_MAX + 1;
    for (unsigned i = 0; i < count; i++) {
        unsigned rows = (pack->packer->values_read + i) / DST_COLUMNS;
        unsigned row = setup->counts_faces_first ? rows / plane_rows : rows % plane_rows;
        unsigned face = setup->counts_faces_first ? rows % plane_rows : rows / plane_rows;
        const uint16_t *masks = setup->edge_masks[setup->row_sets[face % EDGE_MASK_FACES]];
        masked[i] = !(masks[row % EDGE_MASK_ROWS] >> (column + i) % DST_COLUMNS & 1);
    }
}

static void check_rows_read(const struct pack *pack, unsigned row, const struct pack_input *input)
{
    const struct dst_block *block = dst_block_of(pack->thread->tensix, row);
    dst_order_read(pack->thread, TENSIX_PACKERS, row, pack->start, pack->end);
    if (!(block->unwritten[0] | block->unwritten[1]))
        return;
    for (unsigned i = 0, at = input->column; i < input->count; i++, at++)
        if (block->unwritten[at % 2] & dst_row_bits(row + at / DST_COLUMNS, 1) &&
            !(input->masked && input->masked[i])) {
            dst_check_whole(pack->thread, row + at / DST_COLUMNS, 1);
            return;
        }
}

/*
 * Up to `most` values from `position` on: a block of Dst at a time, or a row where ZEROACC has left
 * some undefined, since they read as zero. `masked` is room for the result to point to.
 */
static struct pack_input read_dst(const struct pack *pack, unsigned position, unsigned most,
                                  bool *masked)
{
    static const uint16_t zeros[PACK_RUN];
    struct tensix *tensix = pack->thread->tensix;
    bool wide = pack->conversion->from_wide;
    unsigned row = dst_physical_row(tensix, position / DST_COLUMNS, wide);
    unsigned run = dst_block_of(tensix, row)->undefined ? DST_COLUMNS : PACK_RUN;
    struct pack_input input = {
        .high = zeros,
        .low = zeros,
        .count = earlier(most, run - (position & (run - 1))),
        .column = position % DST_COLUMNS,
        .early_dither = dither_draw(&tensix->dither, 0, pack->setup->rounds_early_at_random),
        .bfp_dither = dither_draw(&tensix->dither, 1, pack->setup->rounds_bfp_at_random),
    };
    if (pack->op->zero_write)
        return input;
    if (!dst_is_undefined(tensix, row)) {
        input.high = (const uint16_t *)&tensix->dst + row * DST_COLUMNS + input.column;
        input.low = wide ? input.high + DST_LOW_HALF_ROWS * DST_COLUMNS : zeros;
    }
    if (pack->setup->masks_edges) {
        find_masked(masked, pack, input.column, input.count);
        input.masked = masked;
    }
    pack->packer->values_read += input.count;
    check_rows_read(pack, row, &input);
    return input;
}

static void transfer(const struct pack *pack)
{
    const struct pack_conversion *conversion = pack->conversion;
    unsigned bits = format_bits(conversion->out);
    uint8_t *bytes = extend(pack, &pack->packer->data_address, pack->count * bits / CHAR_BIT);
    uint8_t *exponents = NULL;
    if (is_bfp(conversion->out))
        exponents = extend(pack, &pack->packer->exponent_address, pack->count / DST_COLUMNS);
    for (unsigned i = 0; i < pack->count && !pack->thread->tensix->faulted;) {
        bool masked[PACK_RUN];
        struct pack_input input = read_dst(pack, pack->position + i, pack->count - i, masked);
        uint8_t *to = bytes + i * bits / CHAR_BIT, addends[PACK_RUN * sizeof(uint32_t)];
        pack_convert(pack->setup->accumulates ? addends : to,
                     exponents ? exponents + i / DST_COLUMNS : NULL, &input, conversion);
        if (pack->setup->accumulates)
            pack_accumulate(to, addends, input.count * bits / CHAR_BIT, conversion->out);
        i += input.count;
    }
}

/* Output goes to L1 in units of 16 bytes, so the last is filled up with zeros. */
static void close_stream(const struct pack *pack, uint32_t *address)
{
    static const uint8_t zeros[CFG_L1_UNIT];
    unsigned padding = -*address % CFG_L1_UNIT;
    uint8_t *bytes = padding ? extend(pack, address, padding) : NULL;
    if (bytes && pack->setup->accumulates)
        pack_accumulate(bytes, zeros, padding & -format_bytes(pack->conversion->out),
                        pack->conversion->out);
    else if (bytes)
        memset(bytes, 0, padding);
}

/* Reading Dst or writing L1, whichever takes longer. */
static uint64_t transfer_cycles(const struct pack *pack)
{
    unsigned read = pack->count * format_bytes(pack->conversion->inner);
    unsigned written = pack->count * format_bytes(pack->conversion->out);
    return later(divide_up(read, PACK_BYTES_A_CYCLE),
                 divide_up(written, PACK_BYTES_A_CYCLE) *
                     (pack->setup->accumulates ? TIME_L1_ACCUMULATE : 1));
}

static void run(struct pack *pack)
{
    pack->setup = pack_setup(pack->thread, pack->index);
    if (!pack->setup)
        return;
    pack->conversion = &pack->setup->conversion;
    if (!find_input(pack))
        return;
    bool closes = pack->op->last || pack->op->flush;
    struct tensix *tensix = pack->thread->tensix;
    uint64_t cycles = transfer_cycles(pack);
    pack->start = pack->thread->now;
    pack->end = pack->start + TIME_PACK_GAP + cycles;
    if (pack->count && !pack->op->zero_write) {
        unsigned row =
            dst_physical_row(tensix, pack->position / DST_COLUMNS, pack->conversion->from_wide);
        pack->start = dst_readable(tensix, pack->start, row);
        pack->end =
            dst_half_share(tensix, TENSIX_PACKERS, row, pack->start, TIME_PACK_GAP + cycles);
    }
    pack->packer->free = pack->end + (closes ? TIME_PACK_CLOSE : 0);
    pack->done = pack->packer->free + TIME_PACK_DRAIN;
    config_hold_until(pack->thread, HOLDER_PACKER0 + pack->index, pack->done);

    if (!pack->packer->open)
        open_output(pack);
    transfer(pack);
    if (closes) {
        close_stream(pack, &pack->packer->data_address);
        close_stream(pack, &pack->packer->exponent_address);
        pack->packer->open = false;
        pack->packer->values_read = 0;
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

    if (mask & 1)
        sync_check_packer0(thread);

    /* A packer takes a word when it is through with the one before. */
    uint64_t was_free = 0;
    for (unsigned i = 0; i < PACKER_COUNT; i++) {
        was_free = later(was_free, tensix->packers[i].free);
        if (mask >> i & 1)
            thread->now = later(thread->now, tensix->packers[i].free);
    }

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
                           .op = &op,
                           .index = i,
                           .packer = &tensix->packers[i],
                           .adc = tensix->threads[owner].adc[ADC_PACKERS]});
        free = later(free, tensix->packers[i].free);
    }
    uint16_t modifier = thread->config[CFG_WORD(THREAD_PACK_MOD_YSRC_INCR) + op.addr_mod];
    for (unsigned owner = 0; owner < TENSIX_THREADS; owner++)
        if (counters_used[owner])
            step_counters(tensix->threads[owner].adc[ADC_PACKERS], modifier);
    /* They count as one unit, busy while any is. */
    uint64_t start = later(thread->now, was_free);
    unit_occupy(thread, TENSIX_PACKERS, start, later(start, free), free + TIME_PACK_DRAIN);
    return NULL;
}
