/* Reads a packer's configuration, and refuses what is undefined or not modelled. */
#include <string.h>

#include "host/model/tensix/registers.h"

struct reader {
    struct thread *thread;
    unsigned packer;
    struct pack_setup *setup;
};

static uint32_t shared_setting(const struct reader *reader, unsigned field)
{
    return config_hold(reader->thread, HOLDER_PACKER0 + reader->packer, field);
}

static uint32_t setting(const struct reader *reader, unsigned field)
{
    return shared_setting(reader, CFG_PACKER(field, reader->packer));
}

/* Returns a bit for each set of masks that some face has. */
static unsigned read_row_sets(const struct reader *reader)
{
    uint8_t *sets = reader->setup->row_sets;
    if (!shared_setting(reader, CFG_PACK_EDGE_FACE_SET_ENABLE)) {
        memset(sets, (int)shared_setting(reader, CFG_NEXT(CFG_PACK_EDGE_ROW_SET, reader->packer)),
               EDGE_MASK_FACES);
        return 1u << sets[0];
    }
    unsigned mapping =
        CFG_NTH(CFG_PACK_EDGE_FACE_MAPPING,
                shared_setting(reader, CFG_NEXT(CFG_PACK_EDGE_FACE_SET, reader->packer)));
    unsigned first = shared_setting(reader, CFG_NTH(CFG_PACK_DEST_ZOFFSET, reader->packer)),
             used = 0;
    for (unsigned face = 0; face < EDGE_MASK_FACES; face++) {
        sets[face] = shared_setting(reader, CFG_NEXT(mapping, (first + face) % EDGE_MASK_FACES));
        used |= 1u << sets[face];
    }
    return used;
}

static void read_edge_masks(const struct reader *reader)
{
    struct pack_setup *setup = reader->setup;
    for (unsigned sets = read_row_sets(reader); sets; sets &= sets - 1) {
        unsigned set = __builtin_ctz(sets);
        for (unsigned row = 0; row < EDGE_MASK_ROWS; row++) {
            unsigned mask =
                shared_setting(reader, CFG_NEXT(CFG_NTH(CFG_PACK_EDGE_ROW_MAPPING, set), row));
            setup->edge_masks[set][row] = shared_setting(reader, CFG_NTH(CFG_PACK_EDGE_MASK, mask));
            setup->masks_edges |= setup->edge_masks[set][row] != UINT16_MAX;
        }
    }
    if (!setup->masks_edges)
        return;
    setup->conversion.masks_with_minus_infinity =
        shared_setting(reader, CFG_PACK_EDGE_MINUS_INFINITY);
    setup->plane_rows =
        shared_setting(reader, CFG_NTH(CFG_PACK_READS_PER_XY_PLANE, reader->packer));
    setup->counts_faces_first =
        shared_setting(reader, CFG_NTH(CFG_PACK_YZ_TRANSPOSED, reader->packer));
}

static void read_conversion(const struct reader *reader)
{
    struct pack_conversion *conversion = &reader->setup->conversion;
    conversion->inner =
        config_format(reader->thread, HOLDER_PACKER0 + reader->packer,
                      PACK_READS_BY_ITS_IN_FORMAT ? CFG_PACKER_IN_FORMAT : CFG_DSTACC_FORMAT,
                      CFG_DSTACC_FORMAT_OVERRIDE, CFG_DSTACC_FORMAT_OVERRIDE_VALUE);
    conversion->out = setting(reader, CFG_PACKER_OUT_FORMAT);
    conversion->from_wide = shared_setting(reader, CFG_PACK_READ_32B_DATA);
    conversion->raw = shared_setting(reader, CFG_PACK_READ_RAW);
    conversion->rounds_to_10_bits = shared_setting(reader, CFG_PACK_ROUND_10B_MANT);
    conversion->narrows_early =
        PACK_NARROWS_EARLY && conversion->inner == DATA_FP16 && conversion->rounds_to_10_bits;
    if (conversion->inner == DATA_INT8) {
        conversion->is_unsigned = shared_setting(reader, CFG_PACK_READ_UNSIGNED);
        if (shared_setting(reader, CFG_PACK_DESCALE_ENABLE))
            conversion->shift = shared_setting(reader, CFG_PACK_DESCALE_SHIFT);
    }
    conversion->relu = shared_setting(reader, CFG_RELU_MODE) % RELU_MODES;
    if (conversion->relu >= RELU_ABOVE_THRESHOLD)
        conversion->relu_threshold = shared_setting(reader, CFG_RELU_THRESHOLD);
    if (setting(reader, CFG_PACKER_EXP_THRESHOLD_ENABLE))
        conversion->least_exponent = setting(reader, CFG_PACKER_EXP_THRESHOLD);
    reader->setup->accumulates = setting(reader, CFG_PACKER_L1_ACCUMULATE);
    reader->setup->rounds_early_at_random = shared_setting(reader, CFG_GASKET_STOCHASTIC_ROUNDING);
    reader->setup->rounds_bfp_at_random = shared_setting(reader, CFG_PACKER_STOCHASTIC_ROUNDING);
}

static bool compresses(const struct reader *reader)
{
    if (shared_setting(reader, CFG_PACK_ALL_UNCOMPRESSED_OVERRIDE))
        return !(shared_setting(reader, CFG_PACK_ALL_UNCOMPRESSED) >> reader->packer & 1);
    return !setting(reader, CFG_PACKER_UNCOMPRESSED);
}

static const char *missing_feature(const struct reader *reader)
{
    const struct pack_conversion *conversion = &reader->setup->conversion;
    uint16_t sampled = setting(reader, CFG_PACKER_DOWNSAMPLE_MASK);
    if (compresses(reader))
        return "compression";
    if (conversion->inner == DATA_INT8 && shared_setting(reader, CFG_PACK_DESCALE_BY_FACE))
        return "a shift that depends on the face";
    if (HAS_FP8_E4M3 && conversion->out == DATA_FP8 && setting(reader, CFG_PACKER_FP8_E4M3))
        return "FP8 with four bits of exponent";
    if (sampled && sampled != UINT16_MAX)
        return "downsampling";
    if (setting(reader, CFG_PACKER_DIS_SHARED_EXP))
        return "not sharing exponents";
    if (setting(reader, CFG_PACKER_SOURCE_IS_L1))
        return "reading L1";
    if (setting(reader, CFG_PACKER_ADD_L1_DEST_ADDR_OFFSET) ||
        shared_setting(reader, CFG_PACKER_FIFO(CFG_PACKER_FIFO_SIZE, reader->packer)))
        return "an output address that is offset or wraps";
    if (setting(reader, CFG_PACKER_IN_FORMAT) != conversion->inner)
        return "an input format other than the early conversion's result";
    return NULL;
}

static void check(const struct reader *reader)
{
    struct thread *thread = reader->thread;
    const struct pack_conversion *conversion = &reader->setup->conversion;
    enum data_format out = conversion->out;
    const char *feature = missing_feature(reader);
    if (feature)
        thread_fail(thread, TENSIX_UNSUPPORTED, "%s is not modelled", feature);
    if (!pack_converts(conversion))
        thread_fail(thread, TENSIX_UNDEFINED,
                    "cannot pack a %d-bit Dst by format %d%s to format %d",
                    conversion->from_wide ? 32 : 16, conversion->inner,
                    conversion->raw ? ", raw," : "", out);
    if (conversion->inner == DATA_FP32 && !conversion->from_wide &&
        (conversion->raw || !conversion->rounds_to_10_bits))
        thread_fail(thread, TENSIX_DST_HAZARD,
                    "hazard: reads a 16-bit Dst as FP32, which leaves the low halves unspecified");
    if (reader->setup->accumulates && (format_bytes(out) == 1 || out == DATA_INT16))
        thread_fail(thread, TENSIX_UNDEFINED, "L1 cannot add values of format %d", out);
    if (conversion->relu >= RELU_ABOVE_THRESHOLD &&
        (is_integer(out) || conversion->relu_threshold & FP16_SIGN))
        thread_fail(thread, TENSIX_UNDEFINED,
                    "ReLU takes no negative threshold, and none for integers");
}

const struct pack_setup *pack_setup(struct thread *thread, unsigned packer)
{
    struct pack_setup *setup = &thread->setups[config_bank(thread)].pack[packer];
    if (config_hold_of(thread, HOLDER_PACKER0 + packer)->count)
        return setup;

    *setup = (struct pack_setup){0};
    const struct reader reader = {thread, packer, setup};
    read_conversion(&reader);
    read_edge_masks(&reader);
    check(&reader);
    return thread->tensix->faulted ? NULL : setup;
}
