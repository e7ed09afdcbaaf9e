/* A chip behind PCI Express, real or simulated: everything above its two TLB windows. */
#ifndef CRADLE_LIB_PCIE_H
#define CRADLE_LIB_PCIE_H

#include "firmware/hw/chip.h"
#include CHIP_FILE(pcie.h)
#include "host/device/device.h"

enum pcie_window {
    WINDOW_WORDS, /* for registers and mailboxes: one word at a time, in order */
    WINDOW_BULK,  /* for tensors and code: wide accesses, in any order within one transfer */
    WINDOW_COUNT
};

/* Transfers from this size on take the bulk window. A launch's status must stay under it. */
enum { PCIE_LEAST_BULK_BYTES = 256 };

struct pcie_target {
    uint32_t node, base;
    unsigned ordering;
    bool static_channel;
};

/* A transfer by `get` or `put` takes effect after all earlier ones, through either window. */
struct pcie {
    struct device device;
    cradle_status (*aim)(struct pcie *, enum pcie_window, const struct pcie_target *);
    cradle_status (*get)(struct pcie *, enum pcie_window, uint32_t offset, void *, size_t size);
    cradle_status (*put)(struct pcie *, enum pcie_window, uint32_t offset, const void *,
                         size_t size);
    bool aimed[WINDOW_COUNT];
    struct pcie_target targets[WINDOW_COUNT];
};

cradle_status pcie_read_word(struct pcie *pcie, uint32_t node, uint32_t address, uint32_t *value);
cradle_status pcie_write_word(struct pcie *pcie, uint32_t node, uint32_t address, uint32_t value);

/* The device's `reset`. Holding all RISCs also clears DEBUG_FEATURE_DISABLE. */
cradle_status pcie_reset(struct device *device, uint32_t node, uint32_t held);

/* Sets the device's read, write and reset. */
void pcie_init(struct pcie *pcie);

cradle_status pcie_check_identity(const char *name, unsigned vendor, unsigned device);

#endif
