/* The seam between the library and its three back ends. */
#ifndef CRADLE_LIB_DEVICE_H
#define CRADLE_LIB_DEVICE_H

#include "firmware/hw/chip.h"
#include "host/base/error.h"

/* What the model's counters need to know of the code on a core. */
struct device_code {
    uint32_t slots_start, slots_end; /* TRISC1's .text.sfpu */
};

/* Since `begin`. */
struct device_counters {
    uint64_t cycles; /* to the last core's finish */
    uint64_t slots;  /* summed over the cores */
    const char *bound_by;
    uint64_t bound_cycles;
};

/*
 * A back end's own state starts with this. `node` is a NOC_NODE: a core's translated coordinates,
 * WORKER_NODE_TRANSLATED(core), or a DRAM node's raw ones. Addresses and sizes are multiples of 4,
 * and a register is accessed alone. Accesses take effect in order.
 */
struct device {
    cradle_status (*read)(struct device *, uint32_t node, uint32_t address, void *, size_t size);
    cradle_status (*write)(struct device *, uint32_t node, uint32_t address, const void *,
                           size_t size);
    /* Holds the RISCs of `held`, a SOFT_RESET value, in reset and lets the others run. */
    cradle_status (*reset)(struct device *, uint32_t node, uint32_t held);
    /* Stops a core in mid-launch, and empties its coprocessor, which a reset of the RISCs leaves
     * with its queued words, waits and semaphores. NULL where that cannot be done. */
    cradle_status (*abandon)(struct device *, uint32_t node);
    /* Comes just before a launch's go signals, or with NULL before a boot. Restarts the counters
     * and the limit. */
    cradle_status (*begin)(struct device *, const struct device_code *code);
    /*
     * Lets the device run for a while. Fails on a fault, or once the launch is past its limit.
     * Sets *stuck if the back end knows that nothing more will happen until the host writes.
     */
    cradle_status (*advance)(struct device *, bool *stuck);
    void (*close)(struct device *);

    /* Says that nothing needs these bytes any more. NULL where that would save the host nothing. */
    void (*discard)(struct device *, uint32_t node, uint32_t address, size_t size);

    /* The model's alone, and NULL elsewhere. `deadlock` fails with who waits for what. */
    cradle_status (*measure)(struct device *, struct device_counters *counters);
    cradle_status (*deadlock)(struct device *);
    /* After a launch has failed, for whatever cause: lets gdb look, and keeps the error. */
    void (*stop_debugger)(struct device *);

    struct child *simulator; /* its process; NULL for a card */
    bool lacks_prefetchers;  /* and refuses to have them turned on */

    /* The library sets the rest. A simulator ends a launch after `limit` cycles. */
    uint64_t limit;
    /* Asked when a launch reaches its limit or time-out. If true, it gets as long again. */
    bool (*progressed)(void *context);
    /* A message: who, where and `cause`. `pcs` are the RISC's PC and the calls that led there. */
    struct error_saved (*describe)(void *context, unsigned core, unsigned risc, const uint32_t *pcs,
                                   unsigned count, const char *cause);
    void *context;
};

/* ttsim or the card is not the chip that this back end is compiled for. No caller of the library
 * sees this status. */
#define DEVICE_OTHER_CHIP ((cradle_status)(CRADLE_ERROR_INTERRUPTED + 1))

cradle_status device_open_qemu(const cradle_options *options, struct device **device);
cradle_status device_open_ttsim(const char *library, struct device **device);
cradle_status device_open_card(const char *number, const cradle_options *options,
                               struct device **device);

#endif
