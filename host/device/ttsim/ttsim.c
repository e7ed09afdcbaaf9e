/* ttsim:PATH, Tenstorrent's simulator. It has no driver, so the windows are aimed through BAR 0. */
#include <inttypes.h>
#include <stdlib.h>

#include "host/base/paths.h"
#include "host/device/child.h"
#include "host/device/pcie.h"
#include "host/device/ttsim/protocol.h"

_Static_assert(TLB_WINDOW_SIZE <= TTSIM_MOST_BYTES, "the server must take a whole window");

/* ttsim cannot say that a launch has ended, so steps start small and stay a small share of it. */
enum { LEAST_STEP = 500, STEPS_TO_DOUBLE = 32, GREATEST_STEP = 50000 };

struct ttsim {
    struct pcie pcie;
    struct child server;
    uint64_t cycles;
};

static cradle_status ask(struct pcie *pcie, struct ttsim_request request)
{
    return child_send(&((struct ttsim *)pcie)->server, &request, sizeof request);
}

static cradle_status write_bar(struct pcie *pcie, uint32_t offset, const void *bytes, size_t size)
{
    TRY(ask(pcie, (struct ttsim_request){TTSIM_WRITE, offset, size}));
    return child_send(&((struct ttsim *)pcie)->server, bytes, size);
}

static cradle_status get(struct pcie *pcie, enum pcie_window window, uint32_t offset, void *bytes,
                         size_t size)
{
    TRY(ask(pcie, (struct ttsim_request){TTSIM_READ, window * TLB_WINDOW_SIZE + offset, size}));
    return child_receive(&((struct ttsim *)pcie)->server, bytes, size);
}

static cradle_status put(struct pcie *pcie, enum pcie_window window, uint32_t offset,
                         const void *bytes, size_t size)
{
    return write_bar(pcie, window * TLB_WINDOW_SIZE + offset, bytes, size);
}

static cradle_status aim(struct pcie *pcie, enum pcie_window window,
                         const struct pcie_target *target)
{
    /* A simulator keeps writes in order on any channel, and not every one has a static channel. */
    __uint128_t config = TLB_CONFIG(target->node, target->base, target->ordering, false);
    uint32_t first = BAR0_TLB_CONFIG + window * TLB_CONFIG_BYTES;
    uint32_t step = TLB_CONFIG_BYTES % sizeof(uint64_t) ?: sizeof(uint64_t); /* a register */
    for (uint32_t at = 0; at < TLB_CONFIG_BYTES; at += step)
        TRY(write_bar(pcie, first + at, (char *)&config + at, step));
    return CRADLE_OK;
}

static cradle_status begin(struct device *device, const struct device_code *code)
{
    struct ttsim *ttsim = (struct ttsim *)device;
    (void)code;
    ttsim->cycles = 0;
    return CRADLE_OK;
}

static cradle_status advance(struct device *device, bool *stuck)
{
    struct ttsim *ttsim = (struct ttsim *)device;
    if (ttsim->cycles > device->limit && device->progressed(device->context))
        ttsim->cycles = 0;
    if (ttsim->cycles > device->limit)
        return fail(CRADLE_ERROR_DEVICE,
                    "the launch hangs: it passed the limit of %" PRIu64
                    " cycles (--limit raises it; --device qemu says who waits for what)",
                    device->limit);
    uint64_t step = LEAST_STEP + ttsim->cycles / STEPS_TO_DOUBLE;
    step = step < GREATEST_STEP ? step : GREATEST_STEP;
    ttsim->cycles += step;
    *stuck = false;
    return ask(&ttsim->pcie, (struct ttsim_request){TTSIM_CLOCK, 0, step});
}

static void close_ttsim(struct device *device)
{
    child_stop(&((struct ttsim *)device)->server);
    free(device);
}

static cradle_status start(struct ttsim *ttsim, const char *library, char *file)
{
    struct path server = data_path("cradle-ttsim");
    TRY(child_start(&ttsim->server, "ttsim", (char *[]){server.text, file, NULL}, NULL, NULL, 0));
    struct ttsim_greeting greeting;
    if (child_receive(&ttsim->server, &greeting, sizeof greeting) != CRADLE_OK)
        return fail(CRADLE_ERROR_UNAVAILABLE, "%s is no libttsim: %s", library,
                    cradle_last_error());
    TRY(pcie_check_identity(library, greeting.identity & UINT16_MAX, greeting.identity >> 16));
    ttsim->pcie.device.lacks_prefetchers = !greeting.is_model;
    return CRADLE_OK;
}

cradle_status device_open_ttsim(const char *library, struct device **device)
{
    char file[PATH_MAX];
    if (!realpath(library, file))
        return fail(CRADLE_ERROR_UNAVAILABLE,
                    "%s: %m; get a libttsim from github.com/tenstorrent/ttsim", library);
    struct ttsim *ttsim = malloc(sizeof *ttsim);
    if (!ttsim)
        return fail_out_of_memory();
    *ttsim = (struct ttsim){
        .pcie = {.device = {.begin = begin, .advance = advance, .close = close_ttsim},
                 .aim = aim,
                 .get = get,
                 .put = put}};
    pcie_init(&ttsim->pcie);
    ttsim->pcie.device.simulator = &ttsim->server;
    cradle_status status = start(ttsim, library, file);
    if (status == CRADLE_OK)
        *device = &ttsim->pcie.device;
    else
        close_ttsim(&ttsim->pcie.device);
    return status;
}
