/* All that a driver may use of Wormhole's BARs, and the tiles that only Tenstorrent's own software
 * visits (tt-isa-documentation, PCIExpressTile/ and EthernetTile/). */
#ifndef CRADLE_HW_BARS_H
#define CRADLE_HW_BARS_H

#include "firmware/hw/wormhole/pcie.h"

#define BAR0_SIZE 0x20000000
#define BAR2_SIZE 0x100000
#define BAR4_SIZE 0x2000000

/* BAR 4 is the end of BAR 0 again. */
#define BAR4_IN_BAR0 (BAR0_SIZE - BAR4_SIZE)

/* These registers of BAR 2 map the host's memory for the chip. */
#define BAR2_ADDRESS_TRANSLATION      0x1200
#define BAR2_ADDRESS_TRANSLATION_SIZE 0x2000

/* An initializer for the runs of TLB windows in BAR 0: where, how many, and log2 of their size. */
/* clang-format off */
#define TLB_WINDOW_RUNS {{0, 156, 20}, {0x9C00000, 10, 21}, {0xB000000, 20, 24}}
/* clang-format on */
#define TLB_WINDOW_COUNT 186

/* A window's configuration starts with the bits of an address that lie above the window's own.
 * The fields follow, at these offsets. */
#define TLB_ADDRESS_BITS     36
#define TLB_FIELD_NODE       0
#define TLB_FIELD_FIRST_NODE 12
#define TLB_FIELD_NOC        24
#define TLB_FIELD_BROADCAST  25

/* By NoC 0's raw coordinates. */
#define ETHERNET_AT(x, y) (((y) == 0 || (y) == 6) && (x) != 0 && (x) != 5)
#define ETHERNET_L1_SIZE  0x40000

/* Translated coordinates of theirs that the cores' own translation does not resolve. */
#define ETHERNET_NAMED(x, y) 0

/* Where the card's Ethernet firmware leaves its version, and a value: 6.6.9. */
#define ETHERNET_VERSION_ADDRESS 0x210
#define ETHERNET_VERSION         0x06069000

#endif
