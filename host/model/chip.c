#include "host/model/chip.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct chip *chip_create(const struct chip_setup *setup)
{
    struct chip *chip = calloc(1, sizeof *chip);
    if (!chip)
        return NULL;
    chip->setup = *setup;
    chip->random = setup->seed;
    chip->limit = NEVER;
    for (unsigned i = 0; i < WORKER_COUNT; i++)
        chip->wakes[i] = NEVER;
    if (setup->trace)
        trace_begin(setup->trace);
    return chip;
}

/* Closes the open stretches of work, for the counters and the trace. */
static void settle(struct core *core)
{
    tensix_flush_trace(core->tensix);
    for (struct risc *risc = core->riscs; risc < core->riscs + RISC_COUNT; risc++)
        risc_wait(risc, risc->pipeline.now, risc->pipeline.now);
}

void chip_destroy(struct chip *chip)
{
    for (unsigned i = 0; i < WORKER_COUNT; i++) {
        if (chip->cores[i]) {
            settle(chip->cores[i]);
            core_destroy(chip->cores[i]);
        }
    }
    if (chip->setup.trace)
        trace_end(chip->setup.trace);
    free(chip);
}

struct core *chip_core(struct chip *chip, unsigned index)
{
    if (chip->cores[index])
        return chip->cores[index];
    chip->cores[index] = core_create(chip, index, chip->setup.l1 + (size_t)index * L1_SIZE);
    if (!chip->cores[index])
        chip_fail(chip, OUT_OF_MEMORY);
    else if (chip->setup.trace)
        trace_name_core(chip->setup.trace, index);
    return chip->cores[index];
}

void chip_fault(struct chip *chip, const struct report *fault)
{
    if (chip->state == CHIP_FAULTED)
        return;
    chip->state = CHIP_FAULTED;
    chip->slice = 0;
    chip->fault = *fault;
}

void chip_fail(struct chip *chip, const char *text)
{
    struct report fault = {.risc = REPORT_NO_RISC};
    snprintf(fault.text, sizeof fault.text, "%s", text);
    chip_fault(chip, &fault);
}

bool chip_hazard(struct chip *chip, const struct report *hazard)
{
    if (chip->setup.on_hazard)
        chip->setup.on_hazard(chip->setup.context, hazard);
    else
        chip_fault(chip, hazard);
    return chip->setup.on_hazard != NULL;
}

bool chip_access_dram(struct chip *chip, uint64_t offset, void *to, const void *from, size_t size)
{
    int file = chip->setup.dram;
    if (to && chip->setup.mapped_dram) {
        memcpy(to, chip->setup.mapped_dram + offset, size);
        return true;
    }
    offset += chip->setup.dram_offset;
    if ((to ? pread(file, to, size, offset) : pwrite(file, from, size, offset)) == (ssize_t)size)
        return true;
    chip_fail(chip, "the host has no memory left for the device's DRAM");
    return false;
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint32_t chip_random(struct chip *chip, uint32_t bound)
{
    if (chip->setup.seed == 0)
        return 0;
    uint64_t bits = chip->random += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return (bits ^ bits >> 31) % bound;
}

static uint64_t chip_time(const struct chip *chip)
{
    uint64_t time = later(chip->host_time, chip->noc_time);
    for (unsigned i = 0; i < WORKER_COUNT; i++)
        if (chip->cores[i])
            time = later(time, core_time(chip->cores[i]));
    return time;
}

static uint64_t host_time(struct chip *chip)
{
    if (chip->ran)
        chip->host_time = chip_time(chip);
    chip->ran = false;
    return chip->host_time;
}

static void no_register(struct chip *chip, unsigned core, uint32_t address)
{
    char text[TENSIX_TEXT_SIZE];
    snprintf(text, sizeof text, "the host accessed 0x%x of core %u, which is unmapped", address,
             core);
    chip_fail(chip, text);
}

void chip_host_wrote_l1(struct chip *chip, unsigned core)
{
    if (chip->cores[core])
        chip_wake(chip, chip->cores[core], host_time(chip));
}

void chip_host_store(struct chip *chip, unsigned index, uint32_t address, uint32_t value)
{
    struct core *core = chip_core(chip, index);
    if (!core)
        return;
    chip_wake(chip, core, host_time(chip));
    if (!core_store(core, address, value, host_time(chip)))
        no_register(chip, index, address);
}

uint32_t chip_host_load(struct chip *chip, unsigned index, uint32_t address)
{
    struct core *core = chip_core(chip, index);
    uint64_t time = host_time(chip);
    uint32_t value = 0;
    if (core && !core_load(core, address, &value, &time))
        no_register(chip, index, address);
    return value;
}

void chip_renew_coprocessor(struct chip *chip, unsigned index)
{
    struct core *core = chip_core(chip, index);
    if (core && !core_renew_coprocessor(core))
        chip_fail(chip, OUT_OF_MEMORY);
}

void chip_begin(struct chip *chip, uint64_t limit, uint32_t slots_start, uint32_t slots_end)
{
    chip->limit = limit;
    chip->begun = host_time(chip);
    noc_begin(&chip->noc);
    for (unsigned i = 0; i < WORKER_COUNT; i++) {
        struct core *core = chip->cores[i];
        if (!core)
            continue;
        settle(core);
        tensix_set_slot_range(core->tensix, slots_start, slots_end);
        tensix_forget_sfpu(core->tensix);
        core->at_begin = *tensix_counters(core->tensix);
        for (struct risc *risc = core->riscs; risc < core->riscs + RISC_COUNT; risc++)
            risc->busy = 0;
    }
}

static void consider(struct measurement *measurement, const char *unit, uint64_t busy)
{
    if (busy > measurement->bound_cycles) {
        measurement->bound_cycles = busy;
        snprintf(measurement->bound_by, sizeof measurement->bound_by, "%s", unit);
    }
}

struct measurement chip_measure(struct chip *chip)
{
    struct measurement measurement = {.cycles = chip_time(chip) - chip->begun};
    uint64_t link, channel;
    noc_busiest(&chip->noc, &link, &channel);
    consider(&measurement, "DRAM", channel);
    consider(&measurement, "NoC", link);
    for (unsigned i = 0; i < WORKER_COUNT; i++) {
        struct core *core = chip->cores[i];
        if (!core)
            continue;
        settle(core);
        const struct tensix_counters *counters = tensix_counters(core->tensix);
        measurement.slots += counters->slots - core->at_begin.slots;
        for (unsigned unit = 0; unit < TENSIX_UNITS; unit++)
            consider(&measurement, tensix_unit_name(unit),
                     counters->busy[unit] - core->at_begin.busy[unit]);
        for (unsigned risc = 0; risc < RISC_COUNT; risc++)
            consider(&measurement, risc_name(risc), core->riscs[risc].busy);
    }
    return measurement;
}

static const char *activity(const struct risc *risc)
{
    if (risc->state == RISC_READY || risc->state == RISC_HELD)
        return "is still running";
    if (risc->state == RISC_HALTED)
        return "loops forever";
    if (risc->waits_at >= MAILBOX(0) && risc->waits_at < CONFIG_BASE)
        return "waits for a mailbox";
    return risc->waits_at < PC_BUFFER(0) ? "waits for room in its instruction FIFO"
                                         : "waits for the coprocessor to finish";
}

static struct report report_risc(const struct risc *risc)
{
    struct report report = risc_report(risc);
    if (risc->state == RISC_POLLING) {
        struct polled_word word = risc->spin.words[risc->spin.count - 1];
        report.polls = true;
        report.address = word.address;
        report.value = word.value;
    } else {
        snprintf(report.text, sizeof report.text, "%s", activity(risc));
    }
    return report;
}

unsigned chip_report_waits(const struct chip *chip, struct report *reports)
{
    unsigned count = 0;
    for (unsigned i = 0; i < WORKER_COUNT; i++) {
        const struct core *core = chip->cores[i];
        for (unsigned index = 0; core && index < RISC_COUNT; index++) {
            struct tensix_fault wait;
            if (core->riscs[index].state != RISC_IN_RESET)
                reports[count++] = report_risc(&core->riscs[index]);
            if (RISC_IS_TRISC(index) &&
                tensix_thread_wait(core->tensix, index - RISC_TRISC0, &wait))
                reports[count++] = core_report_word(core, &wait);
        }
    }
    return count;
}
