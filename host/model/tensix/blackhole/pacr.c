/* PACR on the one packer: each of up to four read interfaces adds a row of Dst to one output. */
#include "host/model/tensix/pack/packer.h"

enum {
    ALL_INTERFACES = (1 << PACK_READ_INTERFACES) - 1,
    GROUP_BYTES = 128, /* of input, which some conversions take at a time */
    INPUT_UNIT_BYTES = 32,
};

/* What a PACR reads: `count` values from `first` on, and the same of each further interface. */
struct rows {
    unsigned interfaces, first, count, stride;
};

uint16_t pack_edge_mask(const struct pack *pack, unsigned ahead)
{
    (void)ahead; /* pack_rows takes a row at a time */
    return pack_edge_mask_at(pack->setup, pack->packer->edge_face, pack->edge_row);
}

static const char *missing_feature(struct thread *thread, const struct isa_PACR *op)
{
    if (op->cfg_context || op->ctxt_ctrl)
        return "a context of the configuration other than 0";
    if (op->row_pad_zero)
        return "padding with zeros";
    return config_sample(thread, CFG_PACKER_PICKS_LAST_INTERFACES) ? "choosing the last interfaces"
                                                                   : NULL;
}

/* False after a fault. */
static bool find_rows(const struct pack *pack, const struct isa_PACR *op, struct rows *rows)
{
    struct thread *thread = pack->thread;
    uint32_t first = pack->adc[0].value[ADC_X], last = pack->adc[1].value[ADC_X];
    *rows = (struct rows){op->interfaces ?: ALL_INTERFACES, 0, last - first + 1, DST_COLUMNS};
    if (op->zero_write && !op->interfaces) {
        rows->interfaces = 1;
        if (first || rows->count % DST_COLUMNS)
            return thread_fail(thread, TENSIX_UNSUPPORTED, "only whole rows of zeros are modelled");
        return true;
    }
    if (last < first || last >= DST_COLUMNS)
        return thread_fail(thread, TENSIX_UNDEFINED, "its X counters span nothing, or leave a row");
    if (op->zero_write)
        return true;

    rows->first = (pack_input_position(pack) & -DST_COLUMNS) + first;
    if (op->strided) {
        bool remapped = config_sample(thread, CFG_DST_REMAP_ADDRESSES);
        rows->stride *= remapped ? PACK_STRIDED_ROWS : DST_BLOCK_ROWS;
        if (pack->setup->conversion.from_wide && !config_sample(thread, CFG_DST_SWIZZLE_32B))
            return thread_fail(thread, TENSIX_UNDEFINED,
                               "a strided read of 32 bits needs CFG_DST_SWIZZLE_32B");
    }
    if (rows->interfaces << rows->first / rows->stride % PACK_READ_INTERFACES > ALL_INTERFACES)
        return thread_fail(thread, TENSIX_UNDEFINED,
                           "from Dst row %u on, its interfaces leave their aligned group of four",
                           rows->first / DST_COLUMNS);
    return true;
}

/* Of a value as the packer reads it, where the 8-bit and BFP formats count as 16 bits. */
static unsigned input_bytes(const struct pack *pack)
{
    return later(format_bytes(pack->setup->conversion.inner), sizeof(uint16_t));
}

/* A tile that is converted takes its address anew until the first of it has been written. */
static void find_output(const struct pack *pack)
{
    const struct pack_conversion *conversion = &pack->setup->conversion;
    const struct packer *packer = pack->packer;
    bool may_move =
        is_bfp(conversion->out) || (conversion->out != conversion->inner &&
                                    packer->values_written * input_bytes(pack) < GROUP_BYTES);
    if (packer->open && !may_move)
        return;
    uint32_t units =
        pack_configured_address(pack->thread, 0) + pack_counted_offset(pack) / CFG_L1_UNIT;
    if (!packer->open)
        pack_open(pack, units);
    else if (units != packer->opened_at)
        thread_fail(pack->thread, TENSIX_CONFIG_RACE,
                    "hazard: the output address has changed inside a tile that is converted, which "
                    "may move all of it");
}

/* What the packer's offset in Dst adds to the rows of the edge masks (EdgeMasking.md). */
static unsigned first_edge_row(const struct pack *pack)
{
    struct thread *thread = pack->thread;
    if (config_sample(thread, CFG_PACKER_EDGE_ROWS_FROM_ZERO))
        return 0;
    unsigned stride = config_sample(thread, CFG_PACK_IN_YSTRIDE) /
                      (DST_COLUMNS * format_bytes(pack->setup->conversion.inner));
    unsigned offset =
        config_sample(thread, CFG_PACK_DEST_OFFSET) >> (stride ? __builtin_ctz(stride) : 0);
    return offset * PACK_READ_INTERFACES | config_sample(thread, CFG_PACKER_START_INTERFACE);
}

static void pack_rows(struct pack *pack, const struct rows *rows)
{
    struct packer *packer = pack->packer;
    unsigned enabled = __builtin_popcount(rows->interfaces);
    bool masks = pack->setup->masks_edges && !pack->writes_zeros;
    if (!masks && rows->count == rows->stride && !(rows->interfaces & (rows->interfaces + 1))) {
        pack_transfer(pack, rows->first, enabled * rows->count);
        return;
    }
    pack->edge_row = masks ? packer->edge_row + first_edge_row(pack) : 0;
    for (unsigned left = rows->interfaces; left; left &= left - 1, pack->edge_row++)
        pack_transfer(pack, rows->first + __builtin_ctz(left) * rows->stride, rows->count);
    if (!masks)
        return;
    if (pack->setup->counts_faces_first)
        thread_fail(pack->thread, TENSIX_UNSUPPORTED, "transposed edge masks are not modelled");
    /* A step that passes the end of a face does not end it. */
    packer->edge_row += enabled;
    if (packer->edge_row == pack->setup->plane_rows) {
        packer->edge_row = 0;
        packer->edge_face++;
    }
}

/* The zeros that follow a tile of `values` in L1, beyond its last 16 bytes. */
static unsigned trailing_zeros(const struct pack *pack, unsigned values)
{
    enum { WIDENED_GROUP = 8, LONG_GROUP = 64, LONG_GROUP_MIDDLE = 32 };
    enum data_format inner = pack->setup->conversion.inner, out = pack->setup->conversion.out;
    unsigned bytes = format_bytes(inner), padded = values;
    if (bytes == 1)
        return 0;
    if (values * bytes % INPUT_UNIT_BYTES == CFG_L1_UNIT)
        padded += CFG_L1_UNIT / bytes;
    if (bytes < format_bytes(out)) {
        bool ends_after_middle = values % LONG_GROUP - LONG_GROUP_MIDDLE - 1 < WIDENED_GROUP - 1;
        padded += -padded % WIDENED_GROUP + (ends_after_middle ? WIDENED_GROUP : 0);
    } else if ((inner == DATA_FP32 && out == DATA_FP16) ||
               (inner == DATA_FP16 && out == DATA_FP8) || (inner == DATA_BF16 && is_bfp(out))) {
        unsigned group = GROUP_BYTES / bytes, rest = padded % group;
        padded += earlier(rest, group - rest);
    }
    return padded - values;
}

static void finish_tile(struct pack *pack)
{
    unsigned zeros = trailing_zeros(pack, pack->packer->values_written);
    pack->writes_zeros = true;
    if (zeros)
        pack_transfer(pack, 0, zeros);
    pack_close(pack);
}

static void run(struct pack *pack, const struct isa_PACR *op, const struct rows *rows)
{
    const struct pack_conversion *conversion = &pack->setup->conversion;
    unsigned enabled = __builtin_popcount(rows->interfaces);
    unsigned row_bytes = DST_COLUMNS * sizeof(uint16_t) << conversion->from_wide;
    pack_book(
        pack, rows->first,
        later(row_bytes / PACK_INTERFACE_BYTES, pack_write_cycles(pack, enabled * rows->count)),
        op->last);
    find_output(pack);
    pack_rows(pack, rows);
    bool whole_words = conversion->inner == DATA_FP32 || conversion->inner == DATA_INT32;
    pack->packer->holds_output_of = whole_words && enabled > 2 ? pack->thread : NULL;
    if (op->last)
        finish_tile(pack);
}

const char *packer_execute(struct thread *thread)
{
    struct tensix *tensix = thread->tensix;
    struct isa_PACR op = ISA_DECODE(PACR, thread->word);
    unsigned owner = op.ovrd_thread_id ? op.addr_cnt_context : thread->index;
    if (!ISA_IS(PACR, thread->word) || owner >= TENSIX_THREADS)
        return thread_fail(thread, TENSIX_UNDEFINED, "there is no such mode, or no such counters");
    if (op.flush)
        return thread_fail(thread, TENSIX_UNDEFINED, "a flush hangs the packer: use `last`");
    sync_check_packer0(thread);

    /* The packer takes a word when it is through with the one before. */
    thread->now = later(thread->now, tensix->packers[0].free);
    const char *feature = missing_feature(thread, &op);
    if (feature)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "%s is not modelled", feature);
    struct adc_channel *adc = tensix->threads[owner].adc[ADC_PACKERS];
    struct pack pack = {.thread = thread,
                        .packer = &tensix->packers[0],
                        .adc = adc,
                        .setup = pack_setup(thread, 0),
                        .writes_zeros = op.zero_write};
    struct rows rows;
    if (!pack.setup || !find_rows(&pack, &op, &rows))
        return NULL;
    run(&pack, &op, &rows);
    pack_step_counters(thread, adc, op.addr_mod);
    unit_occupy(thread, TENSIX_PACKERS, thread->now, pack.packer->free, pack.done);
    return NULL;
}
