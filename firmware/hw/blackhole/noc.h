/* What only Blackhole has of firmware/hw/noc.h (tt-isa-documentation, NoC/, and tt-umd). */
#ifndef CRADLE_HW_CHIP_NOC_H
#define CRADLE_HW_CHIP_NOC_H

#include "firmware/hw/blackhole/memory_map.h"
#include "firmware/hw/noc.h"

/* ---- The grid */

#define NOC_WIDTH  17
#define NOC_HEIGHT 12

/* Tensix cores fill all but columns 0, 8 and 9 and rows 0 and 1. A card lacks up to two of these
 * 14 columns, so only 12 are counted: the first, on a chip that lacks none. */
#define WORKER_COLUMNS   12
#define WORKER_ROWS      10
#define WORKER_GAP_X     8
#define WORKER_GAP_WIDTH 2
#define WORKER_FIRST_Y   2
#define WORKER_X(column) ((column) + 1 + ((column) < WORKER_GAP_X - 1 ? 0 : WORKER_GAP_WIDTH))
#define WORKER_Y(row)    ((row) + WORKER_FIRST_Y)

/* The other way: whether a raw node holds a core that is counted, and its index. */
#define WORKER_COLUMN_AT(x) ((x)-1 - ((x) < WORKER_GAP_X ? 0 : WORKER_GAP_WIDTH))
#define NODE_IS_WORKER(node)                                                                       \
    (NOC_NODE_Y(node) >= WORKER_FIRST_Y && NOC_NODE_X(node) &&                                     \
     NOC_NODE_X(node) <= WORKER_X(WORKER_COLUMNS - 1) && NOC_NODE_X(node) != WORKER_GAP_X &&       \
     NOC_NODE_X(node) != WORKER_GAP_X + 1)
#define WORKER_AT(node)                                                                            \
    ((NOC_NODE_Y(node) - WORKER_FIRST_Y) * WORKER_COLUMNS + WORKER_COLUMN_AT(NOC_NODE_X(node)))

/* Every card has this many, and programs may use them. */
#define CORE_COUNT 120

/* Translated coordinates are the same on both NoCs. Those of the cores are NoC 0's raw ones, with
 * the columns that a card lacks moved to the end. With translation on, no core has a raw name. */
#define WORKER_NODE_TRANSLATED(index) WORKER_NODE(index)
#define WORKER_COLUMN_TRANSLATED(x)   WORKER_COLUMN_AT(x)

/* DRAM is eight groups of one 4 GiB channel, which each of the group's three nodes reaches. Its top
 * 16 MiB are the nodes' registers. */
#define DRAM_GROUPS             8
#define DRAM_CHANNELS_PER_GROUP 1
#define DRAM_CHANNEL_SIZE       0xFF000000u
#define DRAM_GROUP_SIZE         DRAM_CHANNEL_SIZE

/* A p100 lacks a group, which translation makes the last. Bank b is group b. */
#define DRAM_BANKS              7
#define DRAM_BANK_CHANNEL(bank) 0
#define DRAM_BANK_GROUP(bank)   (bank)
#define DRAM_BANK_BASE(bank)    0u

/* Which of its group's `nodes` serves a bank. As in tt-metal, the two NoCs never share one. */
#define DRAM_BANK_NODE(nodes, bank, noc, core)                                                     \
    (nodes)[(noc) ? 1 : (bank) == 0 || (bank) >= DRAM_GROUPS / 2 ? 2 : 0]

/* An initializer for [DRAM_GROUPS][DRAM_NODES_PER_GROUP]. */
/* clang-format off */
#define DRAM_NODES                                                                                 \
    {{NOC_NODE(0, 0), NOC_NODE(0, 1),  NOC_NODE(0, 11)},                                           \
     {NOC_NODE(0, 2), NOC_NODE(0, 10), NOC_NODE(0, 3)},                                            \
     {NOC_NODE(0, 9), NOC_NODE(0, 4),  NOC_NODE(0, 8)},                                            \
     {NOC_NODE(0, 5), NOC_NODE(0, 7),  NOC_NODE(0, 6)},                                            \
     {NOC_NODE(9, 0), NOC_NODE(9, 1),  NOC_NODE(9, 11)},                                           \
     {NOC_NODE(9, 2), NOC_NODE(9, 10), NOC_NODE(9, 3)},                                            \
     {NOC_NODE(9, 9), NOC_NODE(9, 4),  NOC_NODE(9, 8)},                                            \
     {NOC_NODE(9, 5), NOC_NODE(9, 7),  NOC_NODE(9, 6)}}

/* The same as programs and the host name them: two columns of four groups. */
#define DRAM_NODE_ON(noc, node) (node)
#define DRAM_TRANSLATED_X 17
#define DRAM_TRANSLATED_Y 12
#define DRAM_NODE_TRANSLATED(group, index)                                                         \
    NOC_NODE(DRAM_TRANSLATED_X + (group) / (DRAM_GROUPS / 2),                                      \
             DRAM_TRANSLATED_Y + (group) % (DRAM_GROUPS / 2) * DRAM_NODES_PER_GROUP + (index))
#define DRAM_GROUP_TRANSLATED(group)                                                               \
    {DRAM_NODE_TRANSLATED(group, 0), DRAM_NODE_TRANSLATED(group, 1), DRAM_NODE_TRANSLATED(group, 2)}
#define DRAM_NODES_TRANSLATED                                                                      \
    {DRAM_GROUP_TRANSLATED(0), DRAM_GROUP_TRANSLATED(1), DRAM_GROUP_TRANSLATED(2),                 \
     DRAM_GROUP_TRANSLATED(3), DRAM_GROUP_TRANSLATED(4), DRAM_GROUP_TRANSLATED(5),                 \
     DRAM_GROUP_TRANSLATED(6), DRAM_GROUP_TRANSLATED(7)}
/* clang-format on */

#define NOC_FLIT_SIZE           64
#define NOC_MAX_PACKET_SIZE     16384
#define NOC_DRAM_READ_ALIGNMENT 64

/* ---- An NIU's registers */

/* The MID registers are those that hold the node, which the specification calls HI here. The UPPER
 * ones are bits 32 to 63 of the addresses and the length, and stay zero. */
#define NIU_INITIATOR_SIZE    0x800
#define NIU_TARGET_UPPER      0x04
#define NIU_TARGET_MID        0x08
#define NIU_RETURN_UPPER      0x10
#define NIU_RETURN_MID        0x14
#define NIU_LENGTH_UPPER      0x24
#define NIU_DATA              0x28
#define NIU_BROADCAST_EXCLUDE 0x2C /* cuts a corner out of a multicast's rectangle */
#define NIU_COMMAND           0x40 /* store NIU_SEND; reads as 0 once the initiator is free again */
#define NIU_NODE_ID           0x44 /* its low bits are this NIU's raw node, on its own NoC */
#define NIU_CLEAR_OUTSTANDING 0x60 /* store a bit for each NIU_OUTSTANDING to set to zero */

/* Where a RISC finds the node by which its own requests name it. */
#define NIU_OWN_NODE NIU_TRANSLATED_ID

/* An inline write is safe only to a register (MemoryMap.md). */
#define NIU_INLINE_REACHES_L1 0

/* For each translated coordinate of an axis (0 is x), the raw one: six to a word. The card's
 * firmware fills the table of columns so that those which the card lacks come last. */
#define NIU_TRANSLATION(axis, word) (0x118 + 4 * (NIU_TRANSLATION_WORDS * (axis) + (word)))
#define NIU_TRANSLATION_WORDS       6
#define NIU_TRANSLATION_ENTRY_BITS  5
#define NIU_TRANSLATED_ID           0x148

/* The MID registers: the node, and a multicast's first node. From there its rectangle runs the way
 * that the NoC flows, as far as the node. */
#define NIU_MID(node)                  (node)
#define NIU_MID_BROADCAST(first, last) (NIU_MID(last) | (first) << 12)
#define NIU_MID_ADDRESS(mid)           0
#define NIU_MID_NODE(mid)              ((mid)&NOC_NODE_MASK)
#define NIU_MID_FIRST_NODE(mid)        ((mid) >> 12 & NOC_NODE_MASK)

/* ---- An overlay stream's registers */

#define STREAM_REMOTE_SOURCE 0x010 /* 24 bits; the others have 17 */
#define STREAM_BUFFER_START  0x020
#define STREAM_BUFFER_SIZE   0x028 /* a store also sets STREAM_SPACE */
#define STREAM_SPACE_UPDATE  0x438 /* store STREAM_SPACE_ADD(n) to add n to STREAM_SPACE */
#define STREAM_SPACE         0x4A4 /* read only */

#endif
