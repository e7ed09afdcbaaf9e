/* Wormhole as the host sees it over PCI Express (tt-isa-documentation, PCIExpressTile/). */
#ifndef CRADLE_HW_CHIP_PCIE_H
#define CRADLE_HW_CHIP_PCIE_H

#include "firmware/hw/pcie.h"
#include "firmware/hw/wormhole/noc.h"

#define PCI_DEVICE_WORMHOLE 0x401E
#define PCI_DEVICE_OF_CHIP  PCI_DEVICE_WORMHOLE

/* The NIU through which the windows reach NoC 0. */
#define BAR0_NIU 0x1FD20000

#define TLB_WINDOW_BITS  20
#define TLB_CONFIG_BYTES 8
#define TLB_CONFIG(node, base, ordering, static_channel)                                           \
    ((base) >> TLB_WINDOW_BITS | (unsigned long long)(node) << 16 |                                \
     (unsigned long long)(ordering) << 42 | (unsigned long long)(static_channel) << 45)

#endif
