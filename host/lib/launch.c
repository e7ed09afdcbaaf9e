#include "host/lib/launch.h"

#include <math.h>
#include <string.h>

#include "host/base/paths.h"
#include "host/lib/mailbox.h"
#include "host/lib/tensor.h"
#include "host/lib/wait.h"

static cradle_status load(cradle_device *device, unsigned core, const struct program *program)
{
    for (const struct image *image = program->images; image < program->images + RISC_COUNT; image++)
        for (unsigned i = 0; i < image->segment_count; i++) {
            const struct image_segment *segment = &image->segments[i];
            size_t words = (segment->size + sizeof(uint32_t) - 1) / sizeof(uint32_t);
            TRY(session_write(device, core, segment->address, segment->bytes,
                              words * sizeof(uint32_t)));
        }
    device->cores[core].program = program->serial;
    return CRADLE_OK;
}

/* Starts a bare program from reset, and waits until each core says that it is done. */
static cradle_status run_bare(cradle_device *device, const struct program *program,
                              const int *cores, int count)
{
    static const struct launch_status cleared;
    uint32_t prefetch = !device->backend->lacks_prefetchers;
    for (int i = 0; i < count; i++) {
        device->cores[cores[i]] = (struct session_core){.touched = true};
        TRY(session_reset(device, cores[i], 0));
        TRY(session_write(device, cores[i], LAUNCH_BASE, &cleared, sizeof cleared));
        TRY(session_write(device, cores[i], BOOT_PREFETCH, &prefetch, sizeof prefetch));
        TRY(load(device, cores[i], program));
    }
    device->running = program;
    TRY(device->backend->begin(device->backend,
                               program == &device->firmware ? NULL : &program->code));
    for (int i = 0; i < count; i++)
        TRY(session_reset(device, cores[i], program->riscs));
    return wait_for_cores(device, cores, count, 0);
}

static cradle_status boot(cradle_device *device, const cradle_launch *launch)
{
    int cores[CRADLE_MAX_CORES], count = 0;
    for (int i = 0; i < launch->core_count; i++)
        if (!device->cores[launch->cores[i]].booted)
            cores[count++] = launch->cores[i];
    if (!count)
        return CRADLE_OK;
    if (!device->firmware.riscs &&
        program_add(&device->firmware,
                    data_path("%s/firmware/firmware.elf", device->chip->figures.name).text) !=
            CRADLE_OK)
        return CRADLE_ERROR_UNAVAILABLE;
    TRY(run_bare(device, &device->firmware, cores, count));
    for (int i = 0; i < count; i++)
        device->cores[cores[i]].booted = true;
    return CRADLE_OK;
}

/* What is the same on every core, and lies outside the mailbox. */
static cradle_status write_tables(cradle_device *device, unsigned core, const cradle_launch *launch,
                                  const struct launch *mailbox)
{
    enum { AT_ONCE = 16, SEMAPHORE_WORDS = NOC_SEMAPHORE_STRIDE / sizeof(uint32_t) };
    uint32_t semaphores[NOC_SEMAPHORE_COUNT][SEMAPHORE_WORDS] = {0};
    for (int i = 0; i < launch->semaphore_count; i++)
        semaphores[i][0] = launch->semaphores[i];
    if (launch->semaphore_count)
        TRY(session_write(device, core, NOC_SEMAPHORE(0), semaphores,
                          launch->semaphore_count * sizeof *semaphores));
    for (int first = 0, count; first < launch->tensor_count; first += count) {
        struct tensor tensors[AT_ONCE];
        for (count = 0; count < AT_ONCE && first + count < launch->tensor_count; count++)
            tensors[count] = launch->tensors[first + count]->stored;
        TRY(session_write(device, core, mailbox->tensors.address + first * sizeof *tensors, tensors,
                          count * sizeof *tensors));
    }
    if (!launch->common_arg_count)
        return CRADLE_OK;
    return session_write(device, core, mailbox->common_args.address, launch->common_args,
                         launch->common_arg_count * sizeof(uint32_t));
}

static cradle_status run_kernels(cradle_device *device, const struct program *program,
                                 const cradle_launch *launch, struct launch *mailbox)
{
    static const uint32_t go = 1;
    size_t arg_bytes = launch->arg_count * sizeof *launch->args;
    TRY(boot(device, launch));
    mailbox->riscs = program->riscs;
    for (int i = 0; i < launch->core_count; i++) {
        unsigned core = mailbox->core = launch->cores[i];
        if (device->cores[core].program != program->serial)
            TRY(load(device, core, program));
        if (arg_bytes)
            memcpy(mailbox->args, launch->args + (size_t)i * launch->arg_count, arg_bytes);
        TRY(session_write(device, core, LAUNCH_BASE, mailbox,
                          offsetof(struct launch, args) + arg_bytes));
        TRY(write_tables(device, core, launch, mailbox));
    }
    device->running = program;
    TRY(device->backend->begin(device->backend, &program->code));
    for (int i = 0; i < launch->core_count; i++)
        TRY(session_write(device, launch->cores[i], device->chip->go, &go, sizeof go));
    return wait_for_cores(device, launch->cores, launch->core_count, mailbox->cbs_used);
}

static cradle_status add_stats(cradle_device *device, const cradle_launch *launch)
{
    enum { ROWS_A_TILE = 32 };
    struct device_counters counters = {0};
    if (device->backend->measure)
        TRY(device->backend->measure(device->backend, &counters));
    cradle_stats *stats = &device->stats;
    stats->cores = launch->core_count > stats->cores ? launch->core_count : stats->cores;
    stats->cycles += counters.cycles;
    stats->bound_by = counters.bound_by;
    stats->bound_cycles += counters.bound_cycles;
    if (launch->tiles)
        stats->slots_per_row =
            floor(2.0 * (double)counters.slots / (double)launch->tiles / ROWS_A_TILE) / 2;
    return CRADLE_OK;
}

/* The next launch on these cores boots them again. */
static cradle_status stop(cradle_device *device, const cradle_launch *launch)
{
    struct device *backend = device->backend;
    if (!backend->abandon)
        return fail(CRADLE_ERROR_DEVICE, "interrupted, and this device cannot go on after that");
    for (int i = 0; i < launch->core_count; i++) {
        device->cores[launch->cores[i]].booted = false;
        TRY(backend->abandon(backend, device->chip->core(launch->cores[i]).node));
    }
    return CRADLE_ERROR_INTERRUPTED;
}

static cradle_status check_gdb_core(cradle_device *device, const cradle_launch *launch)
{
    for (int i = 0; i < launch->core_count; i++)
        if (launch->cores[i] == device->gdb_core)
            device->gdb_core = -1;
    return device->gdb_core < 0
               ? CRADLE_OK
               : fail(CRADLE_ERROR_ARGUMENT,
                      "gdb is to stop core %d, which this launch does not use", device->gdb_core);
}

cradle_status launch_run(cradle_device *device, const struct program *program,
                         const cradle_launch *given)
{
    cradle_launch launch = *given;
    int cores[CRADLE_MAX_CORES], most = device->chip->figures.cores;
    TRY(session_usable(device));
    if (launch.core_count < 0 || launch.core_count > most)
        return fail(CRADLE_ERROR_ARGUMENT, "a launch takes from 1 to %d cores, not %d", most,
                    launch.core_count);
    launch.core_count += !launch.core_count;
    for (int i = 0; i < launch.core_count; i++)
        cores[i] = given->cores ? given->cores[i] : i;
    launch.cores = cores;

    struct launch mailbox;
    TRY(mailbox_prepare(device, &launch, &mailbox));
    TRY(check_gdb_core(device, &launch));
    if (!launch.add_stats)
        cradle_clear_stats(device);
    cradle_status status = program->bare ? run_bare(device, program, cores, launch.core_count)
                                         : run_kernels(device, program, &launch, &mailbox);
    if (status == CRADLE_OK)
        status = add_stats(device, &launch);
    if (status == CRADLE_ERROR_INTERRUPTED)
        status = stop(device, &launch);
    if (status == CRADLE_ERROR_DEVICE && device->backend->stop_debugger)
        device->backend->stop_debugger(device->backend);
    device->running = NULL;
    device->failed = status != CRADLE_OK && status != CRADLE_ERROR_INTERRUPTED;
    return status;
}
