#include "host/model/core.h"

#include <stdio.h>
#include <stdlib.h>

#include "host/model/chip.h"

enum stream_register { REMOTE_SOURCE, BUFFER_START, BUFFER_SIZE, SPACE };

struct timeline *core_timeline(struct core *core, struct timeline **slot)
{
    if (*slot || (*slot = calloc(1, sizeof **slot)))
        return *slot;
    chip_fail(core->chip, OUT_OF_MEMORY);
    return &core->chip->spare;
}

static struct timeline *stream_register(struct core *core, uint32_t address)
{
    if (address - OVERLAY_BASE >= OVERLAY_SIZE)
        return NULL;
    struct timeline **stream = core->streams[(address - OVERLAY_BASE) / STREAM_SIZE];
    switch (address % STREAM_SIZE) {
    case STREAM_REMOTE_SOURCE:
        return core_timeline(core, &stream[REMOTE_SOURCE]);
    case STREAM_BUFFER_START:
        return core_timeline(core, &stream[BUFFER_START]);
    case STREAM_BUFFER_SIZE:
        return core_timeline(core, &stream[BUFFER_SIZE]);
    case STREAM_SPACE:
        return core_timeline(core, &stream[SPACE]);
    default:
        return NULL;
    }
}

static bool stream_store(struct core *core, uint32_t address, uint32_t value, uint64_t time)
{
    uint32_t offset = address % STREAM_SIZE;
    struct timeline *space = stream_register(core, address - offset + STREAM_SPACE);
    struct timeline *target = stream_register(core, address);
    if (space && offset == STREAM_SPACE_UPDATE && value % STREAM_SPACE_ADD(1) == 0) {
        timeline_add(space, time, value >> STREAM_SPACE_SHIFT);
        return true;
    }
    if (!target || target == space)
        return false;
    timeline_set(target, time, value);
    if (offset == STREAM_BUFFER_SIZE)
        timeline_set(space, time, value);
    return true;
}

static void flush_caches(void *context, unsigned riscs)
{
    struct core *core = context;
    core->code_changed = true;
    for (unsigned i = 0; i < RISC_COUNT; i++)
        if (riscs >> i & 1)
            icache_flush(&core->riscs[i].pipeline.icache);
}

/* The RISC whose mailbox `risc` is waiting to read, or RISC_COUNT. */
static unsigned awaited_sender(const struct risc *risc)
{
    unsigned sender = (risc->waits_at - MAILBOX(0)) / (MAILBOX(1) - MAILBOX(0));
    return risc->state == RISC_BLOCKED && sender < RISC_NCRISC &&
                   rv32_decode(risc_fetch(risc, risc->pc)).kind == RV32_LOAD
               ? sender
               : RISC_COUNT;
}

/* Mailboxes.md: the wait is kept at the sender's side, so neither may be reset without the other.
 */
void core_check_mailbox(struct risc *risc)
{
    unsigned sender = awaited_sender(risc);
    uint32_t held = risc->core->soft_reset;
    bool reader_held = held & SOFT_RESET_RISC(risc->index);
    if (sender < RISC_COUNT && reader_held != !!(held & SOFT_RESET_RISC(sender)))
        risc_fault(risc, "waits for %s's mailbox while %s alone is in reset, which loses %s",
                   risc_name(sender), risc_name(reader_held ? risc->index : sender),
                   reader_held ? "the next word" : "the wait");
}

/* A program that is stopped will come to no barrier, and finish no linked multicast. */
static void forget_transfers(struct core *core, uint64_t time)
{
    for (unsigned noc = 0; noc < NOC_COUNT; noc++) {
        transfers_look(&core->transfers, noc, TRANSFER_READ, time);
        transfers_look(&core->transfers, noc, TRANSFER_WRITE, time);
        core->nius[noc].linked = false;
    }
}

static void set_soft_reset(struct core *core, uint32_t held, uint64_t time)
{
    core->soft_reset = held;
    tensix_soft_reset(core->tensix, held, time);
    for (unsigned i = 0; i < RISC_COUNT; i++)
        core_check_mailbox(&core->riscs[i]);
    if ((held & SOFT_RESET_ALL_RISCS) == SOFT_RESET_ALL_RISCS)
        forget_transfers(core, time);
    for (unsigned i = 0; i < RISC_COUNT; i++) {
        struct risc *risc = &core->riscs[i];
        if (held & SOFT_RESET_RISC(i)) {
            risc->state = RISC_IN_RESET;
        } else if (risc->state == RISC_IN_RESET) {
            flush_caches(core, 1u << i);
            risc_start(risc, risc_leave_reset(risc), time);
        }
    }
}

bool core_load(struct core *core, uint32_t address, uint32_t *value, uint64_t *time)
{
    struct timeline *stream = stream_register(core, address);
    if (stream) {
        bool wide = address % STREAM_SIZE == STREAM_REMOTE_SOURCE;
        *value = timeline_get(stream, time) & (wide ? STREAM_WIDE_MASK : STREAM_MASK);
        return true;
    }
    const uint32_t *boot_register = risc_boot_register(core, address);
    if (boot_register) {
        *value = *boot_register;
        return true;
    }
    switch (address) {
    case SOFT_RESET:
        *value = core->soft_reset;
        return true;
    case WALL_CLOCK_LOW:
        core->clock_high = *time >> 32;
        *value = *time;
        return true;
    case WALL_CLOCK_HIGH:
        *value = *time >> 32;
        return true;
    case WALL_CLOCK_HIGH_LATCHED:
        *value = core->clock_high;
        return true;
    default:
        return is_niu(address) ? niu_load(core, niu_of(address), address % NIU_SIZE, value, time)
                               : tensix_register_load(core->tensix, address, value, time);
    }
}

bool core_store(struct core *core, uint32_t address, uint32_t value, uint64_t time)
{
    uint32_t *boot_register = risc_boot_register(core, address);
    if (boot_register)
        *boot_register = value;
    else if (address == SOFT_RESET)
        set_soft_reset(core, value, time);
    else if (is_niu(address))
        return niu_configure(core, niu_of(address), address % NIU_SIZE, value, time);
    else
        return stream_store(core, address, value, time) ||
               tensix_register_store(core->tensix, address, value, time);
    return true;
}

uint64_t core_next_change(struct core *core, uint32_t address, uint64_t time)
{
    if (is_niu(address))
        return niu_next_change(core, niu_of(address), address % NIU_SIZE, time);
    struct timeline *stream = stream_register(core, address);
    return stream ? timeline_next(stream, time) : NEVER;
}

void core_stamp(struct core *core, uint32_t address, uint32_t size, uint64_t time)
{
    core->l1_written = later(core->l1_written, time);
    for (unsigned i = 0; i < RISC_COUNT; i++)
        icache_note_write(&core->riscs[i].pipeline.icache, address, size);
    if (size > L1_FLAG_BYTES)
        return;
    for (uint32_t word = address & -sizeof word; word < address + size; word += sizeof word)
        core->stamps[word / sizeof word % L1_STAMPS] = (struct l1_stamp){word, time};
}

const char *core_explain(struct core *core, const struct transfer *transfer, bool write)
{
    static const char *const roles[] = {
        [TRANSFER_READ] = "read fills",
        [TRANSFER_WRITE] = "write may still be reading its source,",
        [TRANSFER_INCOMING] = "write is on its way to",
    };
    snprintf(core->message, sizeof core->message,
             "NoC data %s before its barrier: %s's %s the %u bytes at 0x%x",
             write ? "overwritten" : "used", risc_name(transfer->risc), roles[transfer->kind],
             transfer->size, transfer->address);
    return core->message;
}

struct report core_report_word(const struct core *core, const struct tensix_fault *word)
{
    struct report report = {core->index, word->risc, word->pc,
                            .callers = calls_of_push(&core->riscs[word->risc].calls, word->pushed)};
    memcpy(report.text, word->text, sizeof report.text);
    return report;
}

void core_fault_in_coprocessor(struct core *core)
{
    struct report report = core_report_word(core, tensix_fault(core->tensix));
    chip_fault(core->chip, &report);
}

uint64_t core_time(const struct core *core)
{
    uint64_t time = later(tensix_counters(core->tensix)->finished, core->l1_written);
    for (unsigned i = 0; i < RISC_COUNT; i++)
        time = later(time, core->riscs[i].pipeline.now);
    return time;
}

/* ---- What the coprocessor asks of the core. */

static bool coprocessor_store(void *context, uint32_t address, uint32_t value, uint64_t time)
{
    return address != SOFT_RESET && core_store(context, address, value, time);
}

static bool coprocessor_load(void *context, uint32_t address, uint32_t *value, uint64_t *time)
{
    return core_load(context, address, value, time);
}

static const char *coprocessor_access(void *context, uint32_t address, uint32_t size, bool write,
                                      uint64_t start, uint64_t end)
{
    struct core *core = context;
    if (size == 0)
        return NULL;
    const struct transfer *transfer =
        transfers_find(&core->transfers, address, size, write, start, NULL);
    if (write)
        core_stamp(core, address, size, end);
    if (transfer)
        return core_explain(core, transfer, write);
    return write || size <= L1_FLAG_BYTES ? NULL
                                          : ordering_explain_read(core, address, size, start);
}

static void coprocessor_trace(void *context, enum tensix_unit unit, uint64_t start, uint64_t end)
{
    struct core *core = context;
    trace_span(core->chip->setup.trace, core->index, TRACK_UNITS + unit,
               (struct interval){start, end}, "busy");
}

static bool coprocessor_hazard(void *context, const struct tensix_fault *hazard)
{
    struct core *core = context;
    struct report report = core_report_word(core, hazard);
    return chip_hazard(core->chip, &report);
}

bool core_renew_coprocessor(struct core *core)
{
    struct tensix *tensix = tensix_create(&(struct tensix_core){
        .l1 = core->l1,
        .l1_size = L1_SIZE,
        .instruction_ram = (uint8_t *)core->instruction_ram,
        .context = core,
        .store = coprocessor_store,
        .load = coprocessor_load,
        .l1_access = coprocessor_access,
        .invalidate = flush_caches,
        .trace = core->chip->setup.trace ? coprocessor_trace : NULL,
        .hazard = coprocessor_hazard,
    });
    if (!tensix)
        return false;
    if (core->tensix) {
        tensix_flush_trace(core->tensix);
        tensix_destroy(core->tensix);
    }
    core->tensix = tensix;
    for (unsigned i = 0; i < RISC_COUNT; i++)
        icache_init(&core->riscs[i].pipeline.icache, i, tensix_config(tensix));
    return true;
}

struct core *core_create(struct chip *chip, unsigned index, uint8_t *l1)
{
    struct core *core = calloc(1, sizeof *core);
    if (!core)
        return NULL;
    core->chip = chip;
    core->index = index;
    core->l1 = l1;
    core->soft_reset = SOFT_RESET_ALL_RISCS;
    if (!core_renew_coprocessor(core)) {
        free(core);
        return NULL;
    }
    for (unsigned i = 0; i < RISC_COUNT; i++)
        risc_init(&core->riscs[i], core, i);
    for (unsigned noc = 0; noc < NOC_COUNT; noc++)
        niu_init(core, noc);
    return core;
}

void core_destroy(struct core *core)
{
    for (unsigned i = 0; i < STREAM_COUNT * STREAM_REGISTERS; i++)
        free(core->streams[i / STREAM_REGISTERS][i % STREAM_REGISTERS]);
    for (unsigned i = 0; i < NOC_COUNT * NIU_COUNTERS; i++)
        free(core->nius[i / NIU_COUNTERS].counters[i % NIU_COUNTERS]);
    tensix_destroy(core->tensix);
    free(core->flags);
    free(core);
}
