/*
 * libcradlesim: the model behind the ABI of Tenstorrent's simulator.
 *
 * That ABI counts clocks, and drivers give one after every read, even between one core's go signal
 * and the next. The model has no common clock, and its host takes no time. So clocks only tell that
 * the host is waiting: then a launch begins, and it lasts until no RISC can run.
 */
#include "host/device/ttsim/libttsim.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/sim/bars.h"
#include "host/sim/fatal.h"
#include "host/sim/interpreter.h"
#include "host/sim/launch_report.h"

enum {
    /* The host is waiting after this many clocks without a write, or else that many in all. */
    QUIET_CLOCKS = 256,
    MOST_CLOCKS_HELD = 1 << 16,
    /* It will wait forever if it reads single words this often from a chip at rest. */
    HOPELESS_READS = 1 << 20,
    WAITS_SHOWN = 2 * REPORTS_A_CORE,
};

#define L1_BYTES   ((size_t)WORKER_COUNT * L1_SIZE)
#define DRAM_BYTES ((size_t)DRAM_GROUPS * DRAM_GROUP_SIZE)

/* By this a host can tell the library from ttsim, which lacks some of the chip. */
__attribute__((visibility("default"))) const char cradlesim_version[] = CRADLE_VERSION;

static struct simulator {
    struct bars bars;
    struct launch_report report;
    bool forked;
    bool stirred, in_launch;       /* a write may have woken a RISC; one has begun to run */
    uint64_t quiet_clocks, clocks; /* since the last write or run; since the last run */
} sim;

static struct chip *running_chip(void)
{
    if (!sim.bars.chip)
        fatal("the library is used before libttsim_init or after libttsim_exit");
    if (sim.forked)
        fatal("a forked process cannot use the device, whose DRAM it would share with its parent");
    return sim.bars.chip;
}

static void note_fork(void)
{
    sim.forked = sim.bars.chip != NULL;
}

static FILE *open_named_file(const char *variable, const char *mode)
{
    const char *path = getenv(variable);
    FILE *file = path && *path ? fopen(path, mode) : NULL;
    if (path && *path && !file)
        fatal("%s: %s: %m", variable, path);
    return file;
}

void libttsim_init(void)
{
    if (sim.bars.chip)
        fatal("libttsim_init is called twice");
    sim = (struct simulator){.report.file = open_named_file("CRADLE_SIM_REPORT", "ae")};
    struct chip_setup setup = {
        .cores = WORKER_COUNT,
        .l1 = mmap(NULL, L1_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
        .dram = memfd_create("cradle-dram", MFD_CLOEXEC),
        .trace = open_named_file("CRADLE_SIM_TRACE", "we"),
        .on_hazard = launch_report_hazard,
        .context = &sim.report,
    };
    setup.mapped_dram = mmap(NULL, DRAM_BYTES, PROT_READ, MAP_SHARED, setup.dram, 0);
    if (setup.l1 == MAP_FAILED || setup.mapped_dram == MAP_FAILED ||
        ftruncate(setup.dram, DRAM_BYTES) != 0 || !(sim.bars.chip = chip_create(&setup)) ||
        pthread_atfork(NULL, NULL, note_fork) != 0)
        fatal("cannot make the device: %m");
    madvise(setup.l1, L1_BYTES, MADV_HUGEPAGE); /* only a hint */
    if (setup.trace)
        fflush(setup.trace);
}

static void close_device(struct chip *chip)
{
    struct chip_setup setup = chip->setup;
    if (sim.in_launch)
        launch_report_write(&sim.report, chip);
    sim.bars.chip = NULL;
    chip_destroy(chip);
    munmap(setup.l1, L1_BYTES);
    munmap(setup.mapped_dram, DRAM_BYTES);
    close(setup.dram);
    json_decref(sim.report.hazards);
    if (sim.report.file)
        fclose(sim.report.file);
    if (setup.trace && (ferror(setup.trace) || fclose(setup.trace) != 0))
        fatal("cannot write CRADLE_SIM_TRACE");
}

void libttsim_exit(void)
{
    close_device(running_chip());
}

/* Not every host calls libttsim_exit, and the files should be whole all the same. */
__attribute__((destructor)) static void close_at_exit(void)
{
    if (sim.bars.chip && !sim.forked)
        close_device(sim.bars.chip);
}

static void stop_on_fault(struct chip *chip)
{
    if (chip->state != CHIP_FAULTED)
        return;
    struct report fault = chip->fault;
    close_device(chip);
    if (fault.risc == REPORT_NO_RISC)
        fatal("%s", fault.text);
    fatal(REPORT_PLACE ": %s", REPORT_PLACE_OF(&fault), fault.text);
}

static _Noreturn void stop_on_deadlock(struct chip *chip)
{
    static struct report waits[WORKER_COUNT * REPORTS_A_CORE];
    unsigned count = chip_report_waits(chip, waits), shown = 0;
    /* Cores that took no part in the last launch wait too, but only for the next. */
    for (unsigned i = 0; i < count && shown < WAITS_SHOWN; i++) {
        if (launch_ran_on(chip, waits[i].core)) {
            print_report("waiting", &waits[i]);
            shown++;
        }
    }
    close_device(chip);
    fatal("deadlock: the host keeps polling, but no RISC can run");
}

void libttsim_clock(uint32_t clocks)
{
    struct chip *chip = running_chip();
    if (sim.bars.writes) {
        sim.bars.writes = sim.bars.word_reads = sim.quiet_clocks = 0;
        sim.stirred = true;
    }
    if (!sim.stirred) {
        if (sim.bars.word_reads > HOPELESS_READS)
            stop_on_deadlock(chip);
        return;
    }
    sim.quiet_clocks += clocks;
    sim.clocks += clocks;
    if (sim.quiet_clocks < QUIET_CLOCKS && sim.clocks < MOST_CLOCKS_HELD)
        return;
    sim.quiet_clocks = sim.clocks = 0;

    if (!sim.in_launch)
        chip_begin(chip, NEVER, 0, 0);
    sim.in_launch = true;
    interpreter_run(chip);
    stop_on_fault(chip);
    if (chip->state == CHIP_IDLE) {
        launch_report_write(&sim.report, chip);
        sim.stirred = sim.in_launch = false;
        sim.bars.word_reads = 0;
    }
    /* A forked process must find nothing left to write. */
    if (chip->setup.trace)
        fflush(chip->setup.trace);
}

void libttsim_pci_mem_rd_bytes(uint64_t address, void *bytes, uint32_t size)
{
    struct chip *chip = running_chip();
    bars_access(&sim.bars, address, bytes, NULL, size);
    stop_on_fault(chip);
}

void libttsim_pci_mem_wr_bytes(uint64_t address, const void *bytes, uint32_t size)
{
    struct chip *chip = running_chip();
    bars_access(&sim.bars, address, NULL, bytes, size);
    stop_on_fault(chip);
}

uint32_t libttsim_pci_config_rd32(uint32_t bus_device_function, uint32_t offset)
{
    running_chip();
    return bus_device_function == 0 ? bars_config(offset) : UINT32_MAX;
}

/* ---- Drivers look these up, but have no use for them in slow dispatch on this chip. */

void libttsim_set_pci_dma_mem_callbacks(void (*read)(uint64_t, void *, uint32_t),
                                        void (*write)(uint64_t, const void *, uint32_t))
{
    (void)read, (void)write;
}

void libttsim_pci_config_wr32(uint32_t bus_device_function, uint32_t offset, uint32_t data)
{
    (void)bus_device_function, (void)offset, (void)data;
    fatal("%s is not supported", __func__);
}

void libttsim_tile_rd_bytes(uint32_t x, uint32_t y, uint64_t address, void *bytes, uint32_t size)
{
    (void)x, (void)y, (void)address, (void)bytes, (void)size;
    fatal("%s is not supported: use the BARs", __func__);
}

void libttsim_tile_wr_bytes(uint32_t x, uint32_t y, uint64_t address, const void *bytes,
                            uint32_t size)
{
    (void)x, (void)y, (void)address, (void)bytes, (void)size;
    fatal("%s is not supported: use the BARs", __func__);
}
