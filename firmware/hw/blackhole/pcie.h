/* Blackhole as the host sees it over PCI Express (tt-kmd, blackhole.c; tt-umd). */
#ifndef CRADLE_HW_CHIP_PCIE_H
#define CRADLE_HW_CHIP_PCIE_H

#include "firmware/hw/blackhole/noc.h"
#include "firmware/hw/pcie.h"

#define PCI_DEVICE_OF_CHIP 0xB140

/* A card lacks columns of cores (axis 0). These are the raw ones that can hold cores. */
#define HARVESTED_AXIS  0
#define HARVESTED_LINES "columns"
#define WORKER_LINES    0x1FCFE

/* The NIU through which the windows reach NoC 0. */
#define BAR0_NIU 0x1FD04000

/* tt-umd gives no window a static channel here, for a fault in the hardware. */
#define TLB_STATIC_CHANNEL_WORKS 0

#define TLB_WINDOW_BITS  21
#define TLB_CONFIG_BYTES 12
#define TLB_CONFIG(node, base, ordering, static_channel)                                           \
    ((base) >> TLB_WINDOW_BITS | (__uint128_t)(node) << 43 | (__uint128_t)(ordering) << 70 |       \
     (__uint128_t)(static_channel) << 73)

#endif
