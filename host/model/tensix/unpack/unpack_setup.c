/* Reads an unpacker's configuration, and refuses what is undefined or not modelled. */
#include <limits.h>

#include "host/model/tensix/registers.h"

enum { UNPACKER1_CONTEXTS = 2, FAST_BURST_LOG2 = 6 };

struct reader {
    struct thread *thread;
    enum src_index src;
    struct unpack_setup *setup;
};

static uint32_t setting(const struct reader *reader, unsigned field)
{
    return config_hold(reader->thread, reader->setup->holder, CFG_UNPACKER(field, reader->src));
}

/* A field that each context has, or with one context its stand-in. */
static uint32_t context_setting(const struct reader *reader, unsigned field, unsigned stand_in)
{
    const struct unpack_setup *setup = reader->setup;
    return setting(reader, setup->multi_context ? CFG_NEXT(field, setup->context) : stand_in);
}

/* A field that lies outside the two unpackers' equal blocks. */
static uint32_t output_setting(const struct reader *reader, unsigned field0, unsigned field1)
{
    return config_hold(reader->thread, reader->setup->holder,
                       reader->src == SRCA ? field0 : field1);
}

static void read_speed(const struct reader *reader)
{
    enum { UNPACK_128_BYTES_A_CYCLE = UNPACK_64_BYTES_A_CYCLE + 1 };
    struct unpack_setup *setup = reader->setup;
    unsigned bits = format_bits(setup->conversion.in);
    unsigned throttle = setting(reader, CFG_UNPACKER_THROTTLE_MODE);
    bool takes_fastest = UNPACK_PICKS_ITS_SPEED && (bits == CHAR_BIT || bits == 2);
    if (UNPACK_PICKS_ITS_SPEED &&
        !config_hold(reader->thread, setup->holder, CFG_UNPACKERS_THROTTLED))
        throttle = takes_fastest ? UNPACK_128_BYTES_A_CYCLE : UNPACK_64_BYTES_A_CYCLE;
    if (throttle > UNPACK_64_BYTES_A_CYCLE && !takes_fastest)
        thread_fail(reader->thread, TENSIX_UNDEFINED, "there is no such throttle mode");
    if (setup->tileize)
        throttle = UNPACK_64_BYTES_A_CYCLE;
    else if (bits == 2)
        throttle = UNPACK_16_BYTES_A_CYCLE;
    else if (bits == 4 && setup->conversion.to_dst)
        throttle = earlier(throttle, UNPACK_32_BYTES_A_CYCLE);
    setup->burst_log2 = __builtin_ctz(CFG_L1_UNIT) + throttle;
    /* Values of 16 bits and more come as fast as the chip can fetch. */
    if (throttle == UNPACK_64_BYTES_A_CYCLE && bits > CHAR_BIT)
        setup->burst_log2 = __builtin_ctz(UNPACK_BYTES_A_CYCLE);
}

static void read_modes(const struct reader *reader)
{
    struct unpack_setup *setup = reader->setup;
    struct unpack_conversion *conversion = &setup->conversion;
    bool own_formats = setup->multi_context && setting(reader, CFG_UNPACKER_OVERRIDE_FORMAT);
    conversion->in = setting(reader, own_formats ? CFG_NTH(CFG_CONTEXT_IN_FORMAT, setup->context)
                                                 : CFG_TILE_IN_FORMAT);
    conversion->out = setting(reader, own_formats ? CFG_NTH(CFG_CONTEXT_OUT_FORMAT, setup->context)
                                                  : CFG_UNPACKER_OUT_FORMAT);
    if (conversion->in == DATA_INT8)
        conversion->is_unsigned = output_setting(reader, CFG_SRCA_UNSIGNED, CFG_SRCB_UNSIGNED);
    if (reader->src == SRCA) {
        conversion->to_dst = context_setting(reader, CFG_CONTEXT_TO_DST, CFG_UNPACKER_TO_DST);
        setup->transpose = setting(reader, CFG_UNPACKER_TRANSPOSE);
    } else if (setting(reader, CFG_UNPACKER_TRANSPOSE)) {
        thread_fail(reader->thread, TENSIX_SRC_HAZARD, "hazard: unpacker 1 cannot transpose");
    }
    setup->tileize = setting(reader, CFG_UNPACKER_TILEIZE_MODE);
    setup->steps_faces = setting(reader, CFG_UNPACKER_SRC_REG_SET_UPDATE);
    setup->contexts = 1u << setting(reader, CFG_UNPACKER_CONTEXT_COUNT);
    read_speed(reader);
    unsigned bits = format_bits(conversion->in);
    if (UNPACK_SATURATES_TO_FP16)
        conversion->largest = bits == 4 && setup->burst_log2 == FAST_BURST_LOG2
                                  ? FP16_LARGEST & ~INT8_MAX
                                  : FP16_LARGEST;
    /* Some of Tenstorrent's kernels give BFP8 as the output of BFP4, and get what they meant. */
    if (bits < CHAR_BIT &&
        conversion->out == (has_8_bit_exponent(conversion->in) ? DATA_BFP8 : DATA_BFP8A)) {
        thread_fail(reader->thread, TENSIX_SRC_HAZARD,
                    "hazard: the output format must be %d like the input's, not %d", conversion->in,
                    conversion->out);
        conversion->out = conversion->in;
    }
    setup->converts = unpack_converts(conversion);
}

static void read_exponents(const struct reader *reader)
{
    struct unpack_setup *setup = reader->setup;
    setup->forces_exponent = setting(reader, CFG_UNPACKER_FORCE_SHARED_EXP);
    if (setup->forces_exponent) {
        setup->forced_exponent =
            output_setting(reader, CFG_UNPACK0_FORCED_SHARED_EXP, CFG_UNPACK1_FORCED_SHARED_EXP);
    } else if (format_bits(setup->conversion.in) == CHAR_BIT ||
               !setting(reader, CFG_TILE_NO_BFP_EXP_SECTION)) {
        uint64_t values =
            setup->x_dim * setup->y_dim * setup->z_dim * (setting(reader, CFG_TILE_W_DIM) ?: 1);
        setup->exponent_bytes = divide_up(values, DST_COLUMNS * CFG_L1_UNIT) * CFG_L1_UNIT;
    }
}

static void read_input(const struct reader *reader)
{
    struct unpack_setup *setup = reader->setup;
    setup->x_dim = reader->src == SRCA
                       ? context_setting(reader, CFG_CONTEXT_TILE_X_DIM, CFG_TILE_X_DIM)
                       : setting(reader, CFG_TILE_X_DIM);
    setup->y_dim = setting(reader, CFG_TILE_Y_DIM);
    setup->z_dim = setting(reader, CFG_TILE_Z_DIM) ?: 1;
    setup->header_units = 1 + setting(reader, CFG_TILE_DIGEST_SIZE);
    if (is_bfp(setup->conversion.in))
        read_exponents(reader);
    setup->run_rows = 1;
    if (setup->tileize && format_bytes(setup->conversion.in) > 1)
        setup->run_rows = UNPACK_RUN_ROWS;
    setup->stride = setup->tileize ? setting(reader, CFG_UNPACKER_ROW_STRIDE) * CFG_L1_UNIT
                                   : DST_COLUMNS * format_bits(setup->conversion.in) / CHAR_BIT;
}

static void read_output(const struct reader *reader)
{
    struct unpack_setup *setup = reader->setup;
    uint32_t *strides = setup->out_strides;
    setup->out_base = output_setting(reader, CFG_UNPACK0_OUT_BASE, CFG_UNPACK1_OUT_BASE);
    strides[ADC_Y] = output_setting(reader, CFG_UNPACK0_OUT_YSTRIDE, CFG_UNPACK1_OUT_YSTRIDE);
    strides[ADC_Z] = output_setting(reader, CFG_UNPACK0_OUT_ZSTRIDE, CFG_UNPACK1_OUT_ZSTRIDE);
    strides[ADC_W] = output_setting(reader, CFG_UNPACK0_OUT_WSTRIDE, CFG_UNPACK1_OUT_WSTRIDE);
    setup->counts_output = true;
    if (setup->multi_context && reader->src == SRCA) {
        setup->counts_output =
            setup->conversion.to_dst || setting(reader, CFG_UNPACK0_ADD_DEST_ADDR_CNTR);
        setup->first_position = setting(reader, CFG_NEXT(CFG_CONTEXT_DEST_ADDRESS, setup->context));
    }
}

static void check(const struct reader *reader)
{
    struct thread *thread = reader->thread;
    const struct unpack_setup *setup = reader->setup;
    const struct unpack_conversion *conversion = &setup->conversion;
    if (!context_setting(reader, CFG_CONTEXT_UNCOMPRESSED, CFG_TILE_UNCOMPRESSED))
        thread_fail(thread, TENSIX_UNSUPPORTED, "compressed tiles are not modelled");
    if (reader->src == SRCA && !setup->tileize &&
        setting(reader, CFG_NEXT(CFG_CONTEXT_SHIFT_AMOUNT, setup->context)))
        thread_fail(thread, TENSIX_UNSUPPORTED, "shifting columns is not modelled");
    if (setting(reader, CFG_UNPACKER_UPSAMPLE_RATE) || setting(reader, CFG_UNPACKER_FIFO_SIZE))
        thread_fail(thread, TENSIX_UNSUPPORTED, "upsampling and wrapping are not modelled");
    if (HAS_FP8_E4M3 && conversion->in == DATA_FP8 && setting(reader, CFG_UNPACKER_FP8_E4M3))
        thread_fail(thread, TENSIX_UNSUPPORTED, "FP8 with four bits of exponent is not modelled");
    if (setup->tileize && format_bits(conversion->in) < CHAR_BIT)
        thread_fail(thread, TENSIX_UNDEFINED, "rows of BFP4 or BFP2 cannot have a stride");
    if (conversion->to_dst && setup->transpose)
        thread_fail(thread, TENSIX_UNDEFINED, "cannot transpose into Dst");
}

const struct unpack_setup *unpack_setup(struct thread *thread, unsigned unpacker,
                                        bool multi_context, unsigned context)
{
    if (unpacker == SRCB && context >= UNPACKER1_CONTEXTS) {
        thread_fail(thread, TENSIX_UNDEFINED, "unpacker 1 has no context %u", context);
        return NULL;
    }
    if (context >= UNPACK_CONTEXTS) {
        thread_fail(thread, TENSIX_UNSUPPORTED, "context %u is not modelled", context);
        return NULL;
    }
    unsigned index = multi_context ? context : UNPACK_CONTEXTS;
    unsigned holder = HOLDER_UNPACKER0 + unpacker * UNPACK_SETUPS + index;
    struct unpack_setup *setup = &thread->setups[config_bank(thread)].unpack[unpacker][index];
    if (config_hold_of(thread, holder)->count)
        return setup;

    *setup =
        (struct unpack_setup){.holder = holder, .multi_context = multi_context, .context = context};
    const struct reader reader = {thread, unpacker, setup};
    read_modes(&reader);
    read_input(&reader);
    read_output(&reader);
    check(&reader);
    return thread->tensix->faulted ? NULL : setup;
}
