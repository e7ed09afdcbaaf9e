/* All that a driver may use of Blackhole's BARs, and the tiles that only Tenstorrent's own software
 * visits (tt-kmd, blackhole.c; tt-umd). */
#ifndef CRADLE_HW_BARS_H
#define CRADLE_HW_BARS_H

#include "firmware/hw/blackhole/pcie.h"

#define BAR0_SIZE 0x20000000
#define BAR2_SIZE 0x100000
#define BAR4_SIZE 0x800000000

/* BAR 4 is eight windows of 4 GiB, which count as if they lay beyond BAR 0. */
#define BAR4_IN_BAR0 0x100000000

/* These registers of BAR 2 map the host's memory for the chip. */
#define BAR2_ADDRESS_TRANSLATION      0x1000
#define BAR2_ADDRESS_TRANSLATION_SIZE 0x2000

/* An initializer for the runs of TLB windows in BAR 0: where, how many, and log2 of their size. */
/* clang-format off */
#define TLB_WINDOW_RUNS {{0, 202, 21}, {BAR4_IN_BAR0, 8, 32}}
/* clang-format on */
#define TLB_WINDOW_COUNT 210

/* A window's configuration starts with the bits of an address that lie above the window's own.
 * The fields follow, at these offsets. */
#define TLB_ADDRESS_BITS     64
#define TLB_FIELD_NODE       0
#define TLB_FIELD_FIRST_NODE 12
#define TLB_FIELD_NOC        24
#define TLB_FIELD_BROADCAST  26

/* By NoC 0's raw coordinates. */
#define ETHERNET_AT(x, y) ((y) == 1 && (x) != 0 && (x) != 8 && (x) != 9)
#define ETHERNET_L1_SIZE  0x80000

/* Translated coordinates of theirs that the cores' own translation does not resolve. */
#define ETHERNET_NAMED(x, y) ((y) == 25 && (x) >= 20 && (x) < 32)

#endif
