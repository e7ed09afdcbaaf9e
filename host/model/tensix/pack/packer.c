#include "host/model/tensix/pack/packer.h"

#include <limits.h>
#include <string.h>

enum { X_STRIDE_BITS = 0xf, L1_UNIT_ADDRESS_BITS = 0x1ffff };

unsigned pack_input_position(const struct pack *pack)
{
    struct thread *thread = pack->thread;
    const uint32_t *adc = pack->adc[0].value;
    uint32_t bytes = config_sample(thread, CFG_PACK_IN_BASE) +
                     adc[ADC_X] * (config_sample(thread, CFG_PACK_IN_XSTRIDE) & X_STRIDE_BITS) +
                     adc[ADC_Y] * config_sample(thread, CFG_PACK_IN_YSTRIDE) +
                     adc[ADC_Z] * config_sample(thread, CFG_PACK_IN_ZSTRIDE) +
                     adc[ADC_W] * config_sample(thread, CFG_PACK_IN_WSTRIDE);
    /* Only X itself addresses finer than 16 bytes. */
    unsigned per_unit = CFG_L1_UNIT / format_bytes(pack->setup->conversion.inner);
    return bytes / CFG_L1_UNIT * per_unit + (adc[ADC_X] & (per_unit - 1)) +
           config_sample(thread, CFG_NTH(CFG_PACK_DEST_OFFSET, pack->index)) * DST_COLUMNS;
}

uint32_t pack_configured_address(struct thread *thread, unsigned packer)
{
    return config_sample(thread, CFG_PACKER(CFG_PACKER_L1_DEST_ADDR, packer)) +
           !config_sample(thread, CFG_PACKER(CFG_PACKER_SUB_L1_TILE_HEADER_SIZE, packer));
}

uint32_t pack_counted_offset(const struct pack *pack)
{
    struct thread *thread = pack->thread;
    const uint32_t *adc = pack->adc[1].value;
    return config_sample(thread, CFG_PACK_OUT_BASE) +
           adc[ADC_Y] * config_sample(thread, CFG_PACK_OUT_YSTRIDE) +
           adc[ADC_Z] * config_sample(thread, CFG_PACK_OUT_ZSTRIDE) +
           adc[ADC_W] * config_sample(thread, CFG_PACK_OUT_WSTRIDE);
}

void pack_open(const struct pack *pack, uint32_t units)
{
    pack->packer->opened_at = units;
    pack->packer->exponent_address = (units & L1_UNIT_ADDRESS_BITS) * CFG_L1_UNIT;
    /* Also FP8 and INT8, which have no exponents. */
    if (format_bytes(pack->setup->conversion.out) == 1)
        units += config_sample(pack->thread, CFG_PACKER(CFG_PACKER_EXP_SECTION_SIZE, pack->index));
    pack->packer->data_address = (units & L1_UNIT_ADDRESS_BITS) * CFG_L1_UNIT;
    pack->packer->open = true;
}

void pack_book(struct pack *pack, unsigned position, uint64_t cycles, bool closes)
{
    struct tensix *tensix = pack->thread->tensix;
    pack->start = pack->thread->now;
    pack->end = pack->start + TIME_PACK_GAP + cycles;
    if (!pack->writes_zeros) {
        unsigned row =
            dst_physical_row(tensix, position / DST_COLUMNS, pack->setup->conversion.from_wide);
        pack->start = dst_readable(tensix, pack->start, row);
        pack->end =
            dst_half_share(tensix, TENSIX_PACKERS, row, pack->start, TIME_PACK_GAP + cycles);
    }
    pack->packer->free = pack->end + (closes ? TIME_PACK_CLOSE : 0);
    pack->done = pack->packer->free + TIME_PACK_DRAIN;
    config_hold_until(pack->thread, HOLDER_PACKER0 + pack->index, pack->done);
}

/* Takes the next `size` bytes of an output stream. NULL after a fault. */
static uint8_t *extend(const struct pack *pack, uint32_t *address, unsigned size)
{
    struct l1_access access = {
        .address = *address, .size = size, .write = true, .start = pack->start, .end = pack->done};
    *address += size;
    return thread_l1(pack->thread, &access);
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
    bool wide = pack->setup->conversion.from_wide;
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
    if (pack->writes_zeros)
        return input;
    if (!dst_is_undefined(tensix, row)) {
        input.high = (const uint16_t *)&tensix->dst + row * DST_COLUMNS + input.column;
        input.low = wide ? input.high + DST_LOW_HALF_ROWS * DST_COLUMNS : zeros;
    }
    if (pack->setup->masks_edges) {
        for (unsigned i = 0; i < input.count; i++)
            masked[i] = !(pack_edge_mask(pack, i) >> (input.column + i) % DST_COLUMNS & 1);
        input.masked = masked;
    }
    pack->packer->values_read += input.count;
    check_rows_read(pack, row, &input);
    return input;
}

void pack_transfer(const struct pack *pack, unsigned position, unsigned count)
{
    const struct pack_conversion *conversion = &pack->setup->conversion;
    unsigned bits = format_bits(conversion->out);
    if (is_bfp(conversion->out) && (position | count) % DST_COLUMNS) {
        thread_fail(pack->thread, TENSIX_UNSUPPORTED, "part of a row as BFP is not modelled");
        return;
    }
    pack->packer->values_written += count;
    uint8_t *bytes = extend(pack, &pack->packer->data_address, count * bits / CHAR_BIT);
    uint8_t *exponents = NULL;
    if (is_bfp(conversion->out))
        exponents = extend(pack, &pack->packer->exponent_address, count / DST_COLUMNS);
    for (unsigned i = 0; i < count && !pack->thread->tensix->faulted;) {
        bool masked[PACK_RUN];
        struct pack_input input = read_dst(pack, position + i, count - i, masked);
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
    enum data_format out = pack->setup->conversion.out;
    unsigned padding = -*address % CFG_L1_UNIT;
    uint8_t *bytes = padding ? extend(pack, address, padding) : NULL;
    if (bytes && pack->setup->accumulates)
        pack_accumulate(bytes, zeros, padding & -format_bytes(out), out);
    else if (bytes)
        memset(bytes, 0, padding);
}

void pack_close(const struct pack *pack)
{
    close_stream(pack, &pack->packer->data_address);
    close_stream(pack, &pack->packer->exponent_address);
    *pack->packer = (struct packer){.free = pack->packer->free};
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

void pack_step_counters(const struct thread *thread, struct adc_channel *channels,
                        unsigned addr_mod)
{
    uint16_t modifier = thread->config[CFG_WORD(THREAD_PACK_MOD_YSRC_INCR) + addr_mod];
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
