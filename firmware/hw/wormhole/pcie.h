/* Wormhole as the host sees it over PCI Express (tt-isa-documentation, PCIExpressTile/). */
#ifndef CRADLE_HW_CHIP_PCIE_H
#define CRADLE_HW_CHIP_PCIE_H

#include "firmware/hw/pcie.h"
#include "firmware/hw/wormhole/noc.h"

#define PCI_DEVICE_OF_CHIP 0x401E

/* A card lacks rows of cores (axis 1). These are the raw ones that can hold cores. */
#define HARVESTED_AXIS  1
#define HARVESTED_LINES "rows"
#define WORKER_LINES    0xFBE

/* The NIU through which the windows reach NoC 0. */
#define BAR0_NIU 0x1FD20000

#define TLB_STATIC_CHANNEL_WORKS 1

#define TLB_WINDOW_BITS  20
#define TLB_CONFIG_BYTES 8
#define TLB_CONFIG(node, base, ordering, static_channel)                                           \
    ((base) >> TLB_WINDOW_BITS | (unsigned long long)(node) << 16 |                                \
     (unsigned long long)(ordering) << 42 | (unsigned long long)(static_channel) << 45)

#endif
