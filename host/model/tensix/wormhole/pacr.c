/* PACR on one, two or four packers, each of which takes a run of values to an output of its own. */
#include "host/model/tensix/pack/packer.h"

enum { OUTPUT_COUNTER_UNIT = 16 }; /* the counters move the address by multiples of 256 bytes */

/* The count of rows wraps at the end of a plane. With no rows given, a plane has 256. */
uint16_t pack_edge_mask(const struct pack *pack, unsigned ahead)
{
    const struct pack_setup *setup = pack->setup;
    unsigned plane_rows = setup->plane_rows ?: UINT8_MAX + 1;
    unsigned rows = (pack->packer->values_read + ahead) / DST_COLUMNS;
    return setup->counts_faces_first
               ? pack_edge_mask_at(setup, rows % plane_rows, rows / plane_rows)
               : pack_edge_mask_at(setup, rows / plane_rows, rows % plane_rows);
}

static void open_output(const struct pack *pack)
{
    struct thread *thread = pack->thread;
    uint32_t units = pack_configured_address(thread, pack->index);
    if (pack->index && config_sample(thread, CFG_PACKER_OTHERS_RELATIVE))
        units += pack_configured_address(thread, 0);
    pack_open(pack, units + (pack_counted_offset(pack) & -OUTPUT_COUNTER_UNIT));
}

static void run(struct pack *pack, const struct isa_PACR *op)
{
    uint32_t first = pack->adc[0].value[ADC_X], last = pack->adc[1].value[ADC_X];
    unsigned count = op->flush ? 0 : last - first + 1;
    if (!pack->setup)
        return;
    if (!op->flush && (last < first || count > DST_ROWS * DST_COLUMNS)) {
        thread_fail(pack->thread, TENSIX_UNDEFINED,
                    "its X counters span nothing, or more than Dst");
        return;
    }
    unsigned position = op->flush ? 0 : pack_input_position(pack);
    unsigned read = count * format_bytes(pack->setup->conversion.inner);
    pack_book(pack, position,
              later(divide_up(read, PACK_BYTES_A_CYCLE), pack_write_cycles(pack, count)),
              op->last || op->flush);
    if (!pack->packer->open)
        open_output(pack);
    pack_transfer(pack, position, count);
    if (op->last || op->flush)
        pack_close(pack);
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
                ? config_sample(thread, CFG_PACKER(CFG_PACKER_ADDR_CNT_CONTEXT, i)) % TENSIX_THREADS
                : thread->index;
        counters_used[owner] = true;
        run(&(struct pack){.thread = thread,
                           .index = i,
                           .packer = &tensix->packers[i],
                           .adc = tensix->threads[owner].adc[ADC_PACKERS],
                           .setup = pack_setup(thread, i),
                           .writes_zeros = op.zero_write || op.flush},
            &op);
        free = later(free, tensix->packers[i].free);
    }
    for (unsigned owner = 0; owner < TENSIX_THREADS; owner++)
        if (counters_used[owner])
            pack_step_counters(thread, tensix->threads[owner].adc[ADC_PACKERS], op.addr_mod);
    /* They count as one unit, busy while any is. */
    uint64_t start = later(thread->now, was_free);
    unit_occupy(thread, TENSIX_PACKERS, start, later(start, free), free + TIME_PACK_DRAIN);
    return NULL;
}
