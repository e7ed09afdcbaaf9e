/* tt:N, a card behind the tt-kmd driver. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "host/device/card/bulk.h"
#include "host/device/card/cores.h"
#include "host/device/card/tt_kmd.h"

#define DEFAULT_TIMEOUT 10.0

struct card {
    struct pcie pcie;
    char path[32];
    int file;
    struct window {
        uint32_t id;
        char *bytes; /* uncached for words, and write-combined for bulk */
    } windows[WINDOW_COUNT];
    const volatile uint32_t *word_in_flight; /* the last one written, until something is read */
    bool started[NOC_NODE_MASK + 1];         /* since the core was last reset */
    double timeout, deadline;
};

static cradle_status driver_refused(const struct card *card, const char *what)
{
    return fail(CRADLE_ERROR_UNAVAILABLE,
                "%s: cannot %s: %m; Cradle needs version 2.6 or later of "
                "github.com/tenstorrent/tt-kmd, and the card's current firmware",
                card->path, what);
}

static cradle_status aim(struct pcie *pcie, enum pcie_window window,
                         const struct pcie_target *target)
{
    struct card *card = (struct card *)pcie;
    struct kmd_configure_tlb call = {.id = card->windows[window].id,
                                     .base = target->base,
                                     .x = NOC_NODE_X(target->node),
                                     .y = NOC_NODE_Y(target->node),
                                     .ordering = target->ordering,
                                     .static_channel = target->static_channel};
    if (ioctl(card->file, KMD_CONFIGURE_TLB, &call))
        return fail(CRADLE_ERROR_DEVICE, "%s: cannot aim a TLB window: %m", card->path);
    return CRADLE_OK;
}

/* A bulk transfer could overtake single words on the NoC. Reading the last waits for them all. */
static char *bulk_window(struct card *card)
{
    if (card->word_in_flight)
        (void)*card->word_in_flight;
    card->word_in_flight = NULL;
    return card->windows[WINDOW_BULK].bytes;
}

static cradle_status get(struct pcie *pcie, enum pcie_window window, uint32_t offset, void *bytes,
                         size_t size)
{
    struct card *card = (struct card *)pcie;
    if (window == WINDOW_BULK) {
        bulk_read(bytes, bulk_window(card) + offset, size);
    } else {
        words_read(bytes, card->windows[window].bytes + offset, size);
        card->word_in_flight = NULL;
    }
    return CRADLE_OK;
}

static cradle_status put(struct pcie *pcie, enum pcie_window window, uint32_t offset,
                         const void *bytes, size_t size)
{
    struct card *card = (struct card *)pcie;
    if (window == WINDOW_BULK) {
        bulk_write(bulk_window(card) + offset, bytes, size);
    } else {
        char *words = card->windows[window].bytes + offset;
        words_write(words, bytes, size);
        card->word_in_flight = (const volatile uint32_t *)(words + size) - 1;
    }
    return CRADLE_OK;
}

static cradle_status reset(struct device *device, uint32_t node, uint32_t held)
{
    struct card *card = (struct card *)device;
    bool stopping = held == SOFT_RESET_ALL_RISCS;
    if (stopping && card->started[node])
        TRY(core_reset_whole(&card->pcie, node));
    card->started[node] = !stopping;
    return pcie_reset(device, node, held);
}

static cradle_status abandon(struct device *device, uint32_t node)
{
    return reset(device, node, SOFT_RESET_ALL_RISCS);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static cradle_status begin(struct device *device, const struct device_code *code)
{
    struct card *card = (struct card *)device;
    (void)code;
    card->deadline = now() + card->timeout;
    return CRADLE_OK;
}

static cradle_status advance(struct device *device, bool *stuck)
{
    struct card *card = (struct card *)device;
    *stuck = false;
    if (now() <= card->deadline)
        return CRADLE_OK;
    if (device->progressed(device->context))
        return begin(device, NULL);
    return fail(CRADLE_ERROR_DEVICE, "the launch hangs: it took over %g s (--timeout raises that)",
                card->timeout);
}

static void close_card(struct device *device)
{
    struct card *card = (struct card *)device;
    for (unsigned i = 0; i < WINDOW_COUNT; i++)
        if (card->windows[i].bytes)
            munmap(card->windows[i].bytes, TLB_WINDOW_SIZE);
    close(card->file);
    free(card);
}

/* With O_EXCL the driver admits no one else, whose kernels would share the cores. */
static cradle_status open_file(struct card *card)
{
    card->file = open(card->path, O_RDWR | O_CLOEXEC | O_EXCL | O_NONBLOCK);
    if (card->file >= 0)
        return CRADLE_OK;
    if (errno == EAGAIN)
        return fail(CRADLE_ERROR_UNAVAILABLE, "%s is in use by another program", card->path);
    return fail(CRADLE_ERROR_UNAVAILABLE,
                "%s: %m; it takes a Tenstorrent card and the driver from "
                "github.com/tenstorrent/tt-kmd. Without a card, use --device qemu",
                card->path);
}

/*
 * Whether the translated coordinates of the cores reach lines that hold cores, and in order, so
 * that a broadcast from the first core to the last covers them all.
 */
static bool maps_every_core(const volatile uint32_t *niu)
{
    enum { BITS = NIU_TRANSLATION_ENTRY_BITS, ENTRIES = 32 / BITS };
    enum { STEP = HARVESTED_AXIS ? WORKER_COLUMNS : 1 };
    uint32_t left = niu[NIU_CONFIG / sizeof *niu] & NIU_CONFIG_TRANSLATES ? WORKER_LINES : 0;
    for (unsigned core = 0; core < (HARVESTED_AXIS ? CORE_COUNT : WORKER_COLUMNS); core += STEP) {
        uint32_t node = WORKER_NODE_TRANSLATED(core);
        unsigned entry = HARVESTED_AXIS ? NOC_NODE_Y(node) : NOC_NODE_X(node);
        uint32_t word = niu[NIU_TRANSLATION(HARVESTED_AXIS, entry / ENTRIES) / sizeof *niu];
        unsigned raw = (word >> entry % ENTRIES * BITS) % (1 << BITS);
        if (!(left >> raw & 1))
            return false;
        left &= ~1u << raw;
    }
    return true;
}

/* Asks the card's own NIU, so that no core is touched, harvested or not. */
static cradle_status check_harvesting(struct card *card)
{
    struct kmd_mappings call = {.room = KMD_MAPPINGS};
    size_t size = sysconf(_SC_PAGESIZE);
    char *page = MAP_FAILED;
    errno = ENODEV;
    if (ioctl(card->file, KMD_QUERY_MAPPINGS, &call) == 0)
        for (unsigned i = 0; i < KMD_MAPPINGS && page == MAP_FAILED; i++)
            if (call.mappings[i].id == KMD_BAR0_UNCACHED)
                page = mmap(NULL, size, PROT_READ, MAP_SHARED, card->file,
                            (off_t)(call.mappings[i].offset + BAR0_NIU - BAR0_NIU % size));
    if (page == MAP_FAILED)
        return driver_refused(card, "map BAR 0");
    bool whole = maps_every_core((const volatile uint32_t *)(page + BAR0_NIU % size));
    munmap(page, size);
    return whole ? CRADLE_OK
                 : fail(CRADLE_ERROR_UNAVAILABLE,
                        "%s does not map its working " HARVESTED_LINES
                        " of cores: update its firmware with tt-flash",
                        card->path);
}

static cradle_status map_window(struct card *card, enum pcie_window window)
{
    struct kmd_allocate_tlb tlb = {.size = TLB_WINDOW_SIZE};
    if (ioctl(card->file, KMD_ALLOCATE_TLB, &tlb))
        return driver_refused(card, "get a TLB window");
    char *bytes = mmap(NULL, TLB_WINDOW_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, card->file,
                       (off_t)(window == WINDOW_BULK ? tlb.combining_offset : tlb.uncached_offset));
    if (bytes == MAP_FAILED)
        return driver_refused(card, "map a TLB window");
    card->windows[window] = (struct window){tlb.id, bytes};
    return CRADLE_OK;
}

/* An open card otherwise stays at its idle clock. */
static cradle_status ask_for_full_clock(struct card *card)
{
    struct kmd_power_state call = {
        .size = sizeof call, .given = 1, .features = KMD_POWER_FULL_CLOCK};
    return ioctl(card->file, KMD_SET_POWER_STATE, &call) ? driver_refused(card, "raise its clock")
                                                         : CRADLE_OK;
}

static cradle_status stop_cores_at_exit(struct card *card)
{
    struct noc_word trigger;
    TRY(cores_prepare_stop(&card->pcie, &trigger));
    struct kmd_noc_cleanup call = {.size = sizeof call,
                                   .enabled = true,
                                   .x = NOC_NODE_X(trigger.node),
                                   .y = NOC_NODE_Y(trigger.node),
                                   .address = trigger.address,
                                   .value = trigger.value};
    return ioctl(card->file, KMD_SET_NOC_CLEANUP, &call)
               ? driver_refused(card, "have its cores stopped at exit")
               : CRADLE_OK;
}

static cradle_status start(struct card *card)
{
    TRY(open_file(card));
    struct kmd_device_info info = {.room = sizeof info - sizeof info.room};
    if (ioctl(card->file, KMD_DEVICE_INFO, &info))
        return driver_refused(card, "identify it");
    TRY(pcie_check_identity(card->path, info.vendor, info.device));
    TRY(check_harvesting(card));
    TRY(ask_for_full_clock(card));
    TRY(map_window(card, WINDOW_WORDS));
    TRY(map_window(card, WINDOW_BULK));
    /* All of them, and now: whatever an earlier program left running could overwrite a tensor. */
    for (unsigned core = 0; core < CORE_COUNT; core++)
        TRY(core_reset_whole(&card->pcie, WORKER_NODE_TRANSLATED(core)));
    return stop_cores_at_exit(card);
}

cradle_status device_open_card(const char *number, const cradle_options *options,
                               struct device **device)
{
    size_t digits = strspn(number, "0123456789");
    if (!digits || digits > 4 || number[digits])
        return fail(CRADLE_ERROR_ARGUMENT, "in tt:N, N is the card's number, not '%s'", number);
    struct card *card = malloc(sizeof *card);
    if (!card)
        return fail_out_of_memory();
    *card =
        (struct card){.pcie = {.device = {.begin = begin, .advance = advance, .close = close_card},
                               .aim = aim,
                               .get = get,
                               .put = put},
                      .timeout = options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT};
    snprintf(card->path, sizeof card->path, "/dev/tenstorrent/%s", number);
    pcie_init(&card->pcie);
    card->pcie.device.reset = reset;
    card->pcie.device.abandon = abandon;
    cradle_status status = start(card);
    if (status == CRADLE_OK)
        *device = &card->pcie.device;
    else
        close_card(&card->pcie.device);
    return status;
}
