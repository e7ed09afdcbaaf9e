#include "host/lib/console.h"

#include <stdio.h>
#include <string.h>

enum { ESCAPE_LENGTH = sizeof "\\xff" - 1 };

static const char *const risc_names[] = {RISC_NAMES};

static char *escape(char *end, unsigned char byte)
{
    bool plain = byte == '\t' || (byte >= ' ' && byte <= '~');
    return end + sprintf(end, plain ? "%c" : "\\x%02x", byte);
}

cradle_status console_drain(cradle_device *device, unsigned core, unsigned risc, uint32_t printed,
                            uint32_t *taken, bool all)
{
    struct device *backend = device->backend;
    uint32_t node = WORKER_NODE_TRANSLATED(core), count = (printed - *taken) & COUNT_MASK;
    if (!count)
        return CRADLE_OK;
    if (count > PRINT_RING_SIZE)
        return fail(CRADLE_ERROR_DEVICE, "core %u: the launch mailbox was overwritten", core);

    char ring[PRINT_RING_SIZE], line[PRINT_RING_SIZE * ESCAPE_LENGTH + 1], *end = line;
    TRY(backend->read(backend, node, PRINT_RING(risc), ring, sizeof ring));
    uint32_t first = *taken;
    for (uint32_t i = 0; i < count; i++) {
        char byte = ring[(first + i) % PRINT_RING_SIZE];
        if (byte != '\n')
            end = escape(end, byte);
        bool fills_ring = count == PRINT_RING_SIZE && *taken == first;
        if (byte == '\n' || (i + 1 == count && (all || fills_ring))) {
            *end = '\0';
            if (device->print)
                device->print(device->print_context, (int)core, risc_names[risc], line);
            end = line;
            *taken = (first + i + 1) & COUNT_MASK;
        }
    }
    if (*taken == first || all)
        return CRADLE_OK;
    return backend->write(backend, node, LAUNCH_PRINT_TAKEN(risc), taken, sizeof *taken);
}

cradle_status console_check_buffers(unsigned core, const struct launch_status *status)
{
    for (unsigned one = 0; one < RISC_COUNT; one++)
        for (unsigned other = one + 1; other < RISC_COUNT; other++) {
            uint32_t shared = status->opened[one] & status->opened[other];
            if (!shared)
                continue;
            int end = __builtin_ctz(shared);
            return fail(CRADLE_ERROR_DEVICE, "core %u: circular buffer %d: %s and %s both %s it",
                        core, end % CB_COUNT, risc_names[one], risc_names[other],
                        end / CB_COUNT == CB_PRODUCER ? "fill" : "wait for and empty");
        }
    return CRADLE_OK;
}

cradle_status console_failure(cradle_device *device, unsigned core,
                              const struct launch_status *status)
{
    struct device *backend = device->backend;
    unsigned risc = status->state - LAUNCH_FAILED;
    if (risc >= RISC_COUNT)
        return fail(CRADLE_ERROR_DEVICE, "core %u: the launch mailbox was overwritten", core);
    char raw[FAILURE_SIZE], text[FAILURE_SIZE * ESCAPE_LENGTH + 1] = "", *end = text;
    TRY(backend->read(backend, WORKER_NODE_TRANSLATED(core), FAILURE_TEXT(risc), raw, sizeof raw));
    for (size_t i = 0; i < strnlen(raw, sizeof raw); i++)
        end = escape(end, raw[i]);
    return fail(CRADLE_ERROR_DEVICE, "core %u %s in %s (pc 0x%x): %s", core, risc_names[risc],
                backend->function_at(device, risc, status->failed_pc), status->failed_pc, text);
}
