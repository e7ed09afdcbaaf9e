#include "host/device/pcie.h"

#include "firmware/launch.h"

/* The host relies on reading a launch's state before what the launch has printed. */
_Static_assert(sizeof(struct launch_status) < PCIE_LEAST_BULK_BYTES, "a status is read in order");

static enum pcie_window window_for(size_t size)
{
    return size < PCIE_LEAST_BULK_BYTES ? WINDOW_WORDS : WINDOW_BULK;
}

/* Aims a window at `address`, and says how many of `size` bytes lie in it. */
static cradle_status reach(struct pcie *pcie, enum pcie_window window, uint32_t node,
                           uint32_t address, size_t size, size_t *within)
{
    uint32_t offset = address % TLB_WINDOW_SIZE, base = address - offset;
    struct pcie_target *target = &pcie->targets[window];
    *within = size < TLB_WINDOW_SIZE - offset ? size : TLB_WINDOW_SIZE - offset;
    if (pcie->aimed[window] && target->node == node && target->base == base)
        return CRADLE_OK;
    pcie->aimed[window] = false;
    bool bulk = window == WINDOW_BULK;
    *target = (struct pcie_target){node, base, bulk ? TLB_ORDERING_DEFAULT : TLB_ORDERING_STRICT,
                                   .static_channel = bulk && TLB_STATIC_CHANNEL_WORKS};
    TRY(pcie->aim(pcie, window, target));
    pcie->aimed[window] = true;
    return CRADLE_OK;
}

static cradle_status pcie_read(struct device *device, uint32_t node, uint32_t address, void *bytes,
                               size_t size)
{
    struct pcie *pcie = (struct pcie *)device;
    enum pcie_window window = window_for(size);
    for (size_t done = 0, step; done < size; done += step) {
        TRY(reach(pcie, window, node, address + done, size - done, &step));
        TRY(pcie->get(pcie, window, (address + done) % TLB_WINDOW_SIZE, (char *)bytes + done,
                      step));
    }
    return CRADLE_OK;
}

static cradle_status pcie_write(struct device *device, uint32_t node, uint32_t address,
                                const void *bytes, size_t size)
{
    struct pcie *pcie = (struct pcie *)device;
    enum pcie_window window = window_for(size);
    for (size_t done = 0, step; done < size; done += step) {
        TRY(reach(pcie, window, node, address + done, size - done, &step));
        TRY(pcie->put(pcie, window, (address + done) % TLB_WINDOW_SIZE, (const char *)bytes + done,
                      step));
    }
    return CRADLE_OK;
}

cradle_status pcie_read_word(struct pcie *pcie, uint32_t node, uint32_t address, uint32_t *value)
{
    return pcie_read(&pcie->device, node, address, value, sizeof *value);
}

cradle_status pcie_write_word(struct pcie *pcie, uint32_t node, uint32_t address, uint32_t value)
{
    return pcie_write(&pcie->device, node, address, &value, sizeof value);
}

/* Reading back makes sure that the write has landed, and that the core is there. */
cradle_status pcie_reset(struct device *device, uint32_t node, uint32_t held)
{
    struct pcie *pcie = (struct pcie *)device;
    bool stopping = held == SOFT_RESET_ALL_RISCS;
    uint32_t seen;
    TRY(pcie_write_word(pcie, node, SOFT_RESET, held));
    TRY(pcie_read_word(pcie, node, SOFT_RESET, &seen));
    if (seen == UINT32_MAX || (stopping && (seen & held) != held))
        return fail(CRADLE_ERROR_DEVICE, "the core at %u,%u does not answer: reset the card",
                    NOC_NODE_X(node), NOC_NODE_Y(node));
    return stopping ? pcie_write_word(pcie, node, DEBUG_FEATURE_DISABLE, 0) : CRADLE_OK;
}

void pcie_init(struct pcie *pcie)
{
    pcie->device.read = pcie_read;
    pcie->device.write = pcie_write;
    pcie->device.reset = pcie_reset;
}

cradle_status pcie_check_identity(const char *name, unsigned vendor, unsigned device)
{
    if (vendor == PCI_VENDOR_TENSTORRENT && device == PCI_DEVICE_OF_CHIP)
        return CRADLE_OK;
    return fail(DEVICE_OTHER_CHIP, "%s is PCI device %04x:%04x", name, vendor, device);
}
