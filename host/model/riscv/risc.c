#include "host/model/riscv/risc.h"

#include <stdarg.h>
#include <stdio.h>

#include "host/model/riscv/risc_access.h"

const char *risc_name(unsigned index)
{
    static const char *const names[] = {RISC_NAMES};
    return names[index];
}

void risc_init(struct risc *risc, struct core *core, unsigned index)
{
    risc->core = core;
    risc->index = index;
    risc->registers = risc->own_registers;
    risc->ram = risc->own_ram;
    risc->ram_start = risc->ram_end = LOCAL_RAM_SIZE(index) / 2;
}

void risc_start(struct risc *risc, uint32_t pc, uint64_t time)
{
    memset(risc->registers, 0, sizeof risc->own_registers);
    risc->state = RISC_READY;
    risc->pc = pc;
    risc->busy_since = time = later(time, risc->pipeline.now);
    pipeline_restart(&risc->pipeline, time);
    dcache_empty(&risc->pipeline.dcache, 0);
    if (RISC_RESET_ZEROES_RAM)
        memset(risc->ram + risc->ram_start, 0, risc->ram_end - risc->ram_start);
    spin_break(&risc->spin);
    calls_forget(&risc->calls);
}

bool risc_can_fetch(const struct risc *risc, uint32_t pc)
{
    return pc < L1_SIZE || (risc->index == RISC_NCRISC && NCRISC_IRAM_SIZE != 0 &&
                            ranges_overlap(pc, 1, NCRISC_IRAM_BASE, NCRISC_IRAM_SIZE));
}

uint32_t risc_fetch(const struct risc *risc, uint32_t pc)
{
    if (pc < L1_SIZE || !NCRISC_IRAM_SIZE)
        return l1_word(risc->core, pc);
    return risc->core->instruction_ram[(pc - NCRISC_IRAM_BASE) / RV32_SIZE];
}

void risc_attach(struct risc *risc, uint32_t *registers, uint8_t *ram)
{
    risc->registers = memcpy(registers, risc->registers, sizeof risc->own_registers);
    memcpy(ram + risc->ram_start, risc->ram + risc->ram_start, risc->ram_end - risc->ram_start);
    risc->ram = ram;
}

void risc_detach(struct risc *risc)
{
    uint8_t *ram = risc->ram;
    risc_attach(risc, risc->own_registers, risc->own_ram);
    memset(ram + risc->ram_start, 0, risc->ram_end - risc->ram_start);
}

struct report risc_report(const struct risc *risc)
{
    return (struct report){risc->core->index, risc->index, risc->pc,
                           .callers = calls_now(&risc->calls)};
}

__attribute__((format(printf, 2, 0))) static struct report
report_with(const struct risc *risc, const char *format, va_list arguments)
{
    struct report report = risc_report(risc);
    vsnprintf(report.text, sizeof report.text, format, arguments);
    return report;
}

bool risc_fault(struct risc *risc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct report report = report_with(risc, format, arguments);
    va_end(arguments);
    chip_fault(risc->core->chip, &report);
    return false;
}

bool risc_hazard(struct risc *risc, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct report report = report_with(risc, format, arguments);
    va_end(arguments);
    return chip_hazard(risc->core->chip, &report);
}

void risc_wait(struct risc *risc, uint64_t from, uint64_t until)
{
    if (from > risc->busy_since) {
        risc->busy += from - risc->busy_since;
        trace_span(risc->core->chip->setup.trace, risc->core->index, risc->index,
                   (struct interval){risc->busy_since, from}, "run");
    }
    risc->busy_since = later(risc->busy_since, until);
}

bool risc_unmapped(struct risc *risc, struct rv32 op, uint32_t address)
{
    const char *why = "is unmapped, or a register that is not modelled";
    if (address - LOCAL_RAM_BASE < TDMA_BASE - LOCAL_RAM_BASE)
        why = "is past the end of local RAM";
    else if (address < (uint32_t)INT32_MAX)
        why = "is past the end of L1";
    return risc_fault(risc, "%s 0x%x, which %s", access_name(op), address, why);
}

bool risc_check_stack(struct risc *risc, uint32_t address)
{
    return address >= LOCAL_RAM_BASE || address < L1_SIZE ||
           risc_fault(risc, "stack overflow: it reaches %u bytes below local RAM",
                      LOCAL_RAM_BASE - address);
}

bool risc_check_access(struct risc *risc, struct rv32 op, uint32_t address)
{
    if (address & (op.size - 1))
        return risc_fault(risc, "unaligned %u-byte %s 0x%x", op.size, access_name(op), address);
    return op.rs1 != RV32_SP || risc_check_stack(risc, address);
}

static __attribute__((noinline)) bool observe_l1_store(struct risc *risc, uint32_t address,
                                                       uint32_t size)
{
    struct core *core = risc->core;
    struct pipeline *pipeline = &risc->pipeline;
    const struct transfer *transfer =
        transfers_find(&core->transfers, address, size, true, pipeline->now, NULL);
    if (transfer && !risc_hazard(risc, "%s", core_explain(core, transfer, true)))
        return false;
    const struct flag *flag = flags_find(core->flags, address & -sizeof address);
    if (flag && pipeline->now < flag->landed &&
        !risc_hazard(risc,
                     "the store to 0x%x races with core %u's write, which is on its way there",
                     address, flag->sender))
        return false;
    if (DCACHE_SIZE)
        dcache_store(&pipeline->dcache, address);
    uint64_t done = pipeline_store(pipeline, address, size,
                                   ordering_merges_l1_store(risc, address) ? 0 : TIME_STORE_L1);
    core_stamp(core, address, size, done);
    ordering_note_l1_store(risc, address, size, done);
    spin_break(&risc->spin);
    return true;
}

/* A RISC may poll data that another core is writing. But not after a later flag from that core. */
static bool check_arrival(struct risc *risc, const struct transfer *transfer)
{
    struct core *core = risc->core;
    if (transfer->kind != TRANSFER_INCOMING)
        return risc_hazard(risc, "%s", core_explain(core, transfer, false));
    return !flags_overtook(core->flags, transfer) ||
           risc_hazard(risc,
                       "NoC data used before it has arrived: core %u's semaphore has overtaken the "
                       "%u bytes that it sent to 0x%x. Only one NoC and channel keep their order; "
                       "otherwise put noc_async_write_barrier() between the two",
                       transfer->core, transfer->size, transfer->address);
}

static __attribute__((noinline)) bool observe_l1_load(struct risc *risc, struct rv32 op,
                                                      uint32_t address)
{
    struct core *core = risc->core;
    struct pipeline *pipeline = &risc->pipeline;
    const struct transfer *transfer =
        transfers_find(&core->transfers, address, op.size, false, pipeline->now, NULL);
    if (transfer && !check_arrival(risc, transfer))
        return false;
    /* It has read what someone ahead of it wrote, so it must have been waiting for that. */
    uint32_t word = address & -sizeof word;
    stall(risc, transfer ? transfer->end : core_written_at(core, word));
    flags_read(core, word, pipeline->now);
    spin_note(&risc->spin, risc->pc, word, l1_word(core, word), pipeline->now);
    enum dcache_outcome cached = DCACHE_SIZE ? dcache_load(risc, address, op.size) : DCACHE_MISS;
    if (cached == DCACHE_MISS)
        ordering_note_l1_load(risc, pipeline->now + TIME_LOAD_L1);
    pipeline_load(pipeline, op, cached == DCACHE_MISS ? TIME_LOAD_L1 : TIME_LOAD_LOCAL);
    return cached != DCACHE_FAULT;
}

bool risc_observe(struct risc *risc, struct rv32 op, uint32_t address)
{
    pipeline_prepare(&risc->pipeline, risc->pc, op);
    if (!risc_check_access(risc, op, address))
        return false;
    if (!is_memory(risc, address))
        return risc_unmapped(risc, op, address);
    if (op.kind == RV32_LOAD) {
        if (!check_overtaking(risc, op, address))
            return false;
        if (address < L1_SIZE)
            return observe_l1_load(risc, op, address);
        pipeline_load(&risc->pipeline, op, TIME_LOAD_LOCAL);
        return true;
    }
    if (address < L1_SIZE)
        return observe_l1_store(risc, address, op.size);
    pipeline_store(&risc->pipeline, address, op.size, 1);
    risc_use_ram(risc, address, op.size);
    risc->spin.wrote_ram = true;
    return true;
}
