#include "host/lib/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/base/paths.h"
#include "host/device/child.h"
#include "host/lib/chips.h"
#include "host/lib/failure.h"
#include "host/lib/tensor.h"
#include "host/lib/wait.h"

/* Modelled cycles in which a launch must make some progress. */
enum { DEFAULT_LIMIT = 50000000 };

const char *cradle_version(void)
{
    return CRADLE_VERSION;
}

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static cradle_status open_backend(const cradle_options *options, const struct chip_record *chip,
                                  struct device **backend)
{
    const char *name = options->device ? options->device : "qemu";
    const char *library = after(name, "ttsim:"), *card = after(name, "tt:");
    bool qemu = strcmp(name, "qemu") == 0;
    if (!qemu && !library && !card)
        return fail(CRADLE_ERROR_ARGUMENT, "the device must be qemu, ttsim:PATH or tt:N, not '%s'",
                    name);
    if (!qemu && (options->trace || options->gdb || options->seed))
        return fail(CRADLE_ERROR_ARGUMENT, "a trace, gdb and a seed need the qemu device");
    if (!options->gdb && (options->gdb_risc || options->gdb_core))
        return fail(CRADLE_ERROR_ARGUMENT, "gdb's RISC and core cannot apply without gdb's socket");
    if (card ? options->limit != 0 : options->timeout != 0)
        return fail(CRADLE_ERROR_ARGUMENT,
                    "a simulator takes a limit in cycles, and a card a timeout in seconds");
    return qemu      ? chip->open_qemu(options, backend)
           : library ? chip->open_ttsim(library, backend)
                     : chip->open_card(card, options, backend);
}

/* ttsim and a card are offered to each chip's back end in turn, unless the caller names one. */
static cradle_status open_chip(const cradle_options *options, const struct chip_record **chip,
                               struct device **backend)
{
    const struct chip_record *first = *chip = chips_find(options->chip);
    cradle_status status = first ? open_backend(options, first, backend) : CRADLE_ERROR_ARGUMENT;
    for (size_t i = 0; status == DEVICE_OTHER_CHIP && !options->chip && chips[i]; i++)
        if (chips[i] != first)
            status = open_backend(options, *chip = chips[i], backend);
    if (status != DEVICE_OTHER_CHIP)
        return status;
    return options->chip ? fail(CRADLE_ERROR_ARGUMENT, "%s, which is not a %s", cradle_last_error(),
                                options->chip)
                         : fail(CRADLE_ERROR_UNAVAILABLE, "%s, which is no chip that Cradle knows",
                                cradle_last_error());
}

cradle_status cradle_open(const cradle_options *options, cradle_device **device)
{
    static const cradle_options defaults;
    const struct chip_record *chip;
    struct device *backend;
    options = options ? options : &defaults;
    *device = NULL;
    TRY(data_check());
    TRY(open_chip(options, &chip, &backend));
    if (!(*device = calloc(1, sizeof **device))) {
        backend->close(backend);
        return fail_out_of_memory();
    }
    **device = (cradle_device){.backend = backend,
                               .chip = chip,
                               .firmware.chip = chip,
                               .owner = getpid(),
                               .print = options->print,
                               .print_context = options->context,
                               .gdb_core = options->gdb ? options->gdb_core : -1,
                               .limit_given = options->limit || options->timeout > 0};
    backend->limit = options->limit ? options->limit : DEFAULT_LIMIT;
    backend->describe = failure_describe;
    backend->progressed = wait_progressed;
    backend->context = *device;
    if (backend->simulator)
        backend->simulator->interrupted = &(*device)->interrupted;
    return CRADLE_OK;
}

static void close_backend(cradle_device *device)
{
    struct error_saved error = error_save();
    for (unsigned core = 0; core < CRADLE_MAX_CORES; core++)
        if (device->cores[core].touched)
            session_reset(device, core, 0);
    device->backend->close(device->backend);
    error_set("%s", error.text);
}

void cradle_close(cradle_device *device)
{
    if (!device)
        return;
    if (device->owner == getpid())
        close_backend(device);
    device->failed = true; /* so that nothing below turns to the back end */
    for (unsigned memory = MEMORY_DRAM; memory <= MEMORY_L1; memory++)
        while (device->tensors[memory])
            cradle_tensor_free(device->tensors[memory]);
    while (device->programs) {
        device->programs->kept = false;
        cradle_program_free(device->programs);
    }
    program_free(&device->firmware);
    free(device);
}

void cradle_interrupt(cradle_device *device, bool wanted)
{
    device->interrupted = wanted;
}

const cradle_stats *cradle_last_stats(const cradle_device *device)
{
    return &device->stats;
}

void cradle_clear_stats(cradle_device *device)
{
    device->stats = (cradle_stats){0};
}

const cradle_chip *cradle_device_chip(const cradle_device *device)
{
    const struct chip_record *chip = device ? device->chip : chips_find(NULL);
    return &(chip ? chip : chips[0])->figures;
}

cradle_status session_usable(const cradle_device *device)
{
    if (device->owner != getpid())
        return fail(CRADLE_ERROR_DEVICE, "the device belongs to the parent process: open another");
    if (device->failed)
        return fail(CRADLE_ERROR_DEVICE, "an earlier launch failed: open the device again");
    return session_uninterrupted(device);
}

cradle_status session_uninterrupted(const cradle_device *device)
{
    return device->interrupted ? fail(CRADLE_ERROR_INTERRUPTED, "interrupted") : CRADLE_OK;
}

cradle_status session_check_core(const cradle_device *device, int core)
{
    int cores = device->chip->figures.cores;
    return core >= 0 && core < cores
               ? CRADLE_OK
               : fail(CRADLE_ERROR_ARGUMENT, "the core must be from 0 to %d, not %d", cores - 1,
                      core);
}

cradle_status session_read(const cradle_device *device, unsigned core, uint32_t address,
                           void *bytes, size_t size)
{
    return device->backend->read(device->backend, device->chip->core(core).node, address, bytes,
                                 size);
}

cradle_status session_write(const cradle_device *device, unsigned core, uint32_t address,
                            const void *bytes, size_t size)
{
    return device->backend->write(device->backend, device->chip->core(core).node, address, bytes,
                                  size);
}

cradle_status session_reset(const cradle_device *device, unsigned core, uint32_t running)
{
    uint32_t held = device->chip->all_riscs_held;
    for (unsigned risc = 0; risc < RISC_COUNT; risc++)
        if (running >> risc & 1)
            held &= ~device->chip->risc_held[risc];
    return device->backend->reset(device->backend, device->chip->core(core).node, held);
}
