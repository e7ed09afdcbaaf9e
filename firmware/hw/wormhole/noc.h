/* What only Wormhole has of firmware/hw/noc.h (tt-isa-documentation, NoC/ and DRAMTile/). */
#ifndef CRADLE_HW_CHIP_NOC_H
#define CRADLE_HW_CHIP_NOC_H

#include "firmware/hw/noc.h"
#include "firmware/hw/wormhole/memory_map.h"

/* ---- The grid */

#define NOC_WIDTH  10
#define NOC_HEIGHT 12

/* Tensix cores fill all but columns 0 and 5 and rows 0 and 6. A card lacks up to two rows. */
#define WORKER_COLUMNS   8
#define WORKER_ROWS      10
#define WORKER_GAP_X     5
#define WORKER_GAP_Y     6
#define WORKER_X(column) ((column) + ((column) < WORKER_GAP_X - 1 ? 1 : 2))
#define WORKER_Y(row)    ((row) + ((row) < WORKER_GAP_Y - 1 ? 1 : 2))

/* The other way: whether a raw node holds a core, and its index. */
#define NODE_IS_WORKER(node) (NOC_NODE_X(node) % WORKER_GAP_X && NOC_NODE_Y(node) % WORKER_GAP_Y)
#define WORKER_AT(node)                                                                            \
    ((NOC_NODE_Y(node) - 1 - NOC_NODE_Y(node) / WORKER_GAP_Y) * WORKER_COLUMNS +                   \
     NOC_NODE_X(node) - 1 - NOC_NODE_X(node) / WORKER_GAP_X)

/* Every card has this many, and programs may use them. */
#define CORE_COUNT 64

/* Translated coordinates are the same on both NoCs and skip the rows that a card lacks: 16 and 17
 * are columns 0 and 5 or rows 0 and 6, and the working cores follow. Those under 16 are raw. */
#define NOC_TRANSLATED_FIRST        16
#define NOC_TRANSLATED_FIRST_WORKER 18
#define WORKER_NODE_TRANSLATED(index)                                                              \
    NOC_NODE(NOC_TRANSLATED_FIRST_WORKER + (index) % WORKER_COLUMNS,                               \
             NOC_TRANSLATED_FIRST_WORKER + (index) / WORKER_COLUMNS)

#define WORKER_COLUMN_TRANSLATED(x) ((x)-NOC_TRANSLATED_FIRST_WORKER)

/* The raw coordinate of a translated one, if no row is lacking but the last. `axis` is 0 for x. */
#define NOC_UNTRANSLATED(axis, at)                                                                 \
    ((at) == NOC_TRANSLATED_FIRST         ? 0                                                      \
     : (at) < NOC_TRANSLATED_FIRST_WORKER ? ((axis) ? WORKER_GAP_Y : WORKER_GAP_X)                 \
     : (axis)                             ? WORKER_Y((at)-NOC_TRANSLATED_FIRST_WORKER)             \
                                          : WORKER_X((at)-NOC_TRANSLATED_FIRST_WORKER))

/* DRAM is six groups of two 1 GiB channels. Each of a group's three nodes reaches both. */
#define DRAM_GROUPS             6
#define DRAM_CHANNELS_PER_GROUP 2
#define DRAM_CHANNEL_SIZE       0x40000000u
#define DRAM_GROUP_SIZE         0x80000000u

/* DRAM bank b is channel b / 6 of group b % 6, so that neighbouring banks share no group. */
#define DRAM_BANKS              DRAM_CHANNELS
#define DRAM_BANK_CHANNEL(bank) ((bank) >= DRAM_GROUPS) /* a division takes a RISC 33 cycles */
#define DRAM_BANK_GROUP(bank)   ((bank)-DRAM_BANK_CHANNEL(bank) * DRAM_GROUPS)
#define DRAM_BANK_BASE(bank)    (DRAM_BANK_CHANNEL(bank) * DRAM_CHANNEL_SIZE)

/* Which of its group's `nodes` serves a bank. Each channel has one to itself, and the two columns
 * of DRAM start a node apart, so that they share few rows. Where they do, one link would carry more
 * reads than it can, so the last two columns of cores take the left channel's from its third node.
 */
#define DRAM_BANK_NODE(nodes, bank, noc, core)                                                     \
    (nodes)[DRAM_BANK_CHANNEL(bank) +                                                              \
            (NOC_NODE_X((nodes)[0]) != 0 || (DRAM_BANK_CHANNEL(bank) && !(noc) &&                  \
                                             (core) % WORKER_COLUMNS >= WORKER_COLUMNS - 2))]

/* An initializer for [DRAM_GROUPS][DRAM_NODES_PER_GROUP]. */
#define DRAM_NODES                                                                                 \
    {                                                                                              \
        {NOC_NODE(0, 0), NOC_NODE(0, 1), NOC_NODE(0, 11)},                                         \
            {NOC_NODE(0, 5), NOC_NODE(0, 6), NOC_NODE(0, 7)},                                      \
            {NOC_NODE(5, 0), NOC_NODE(5, 1), NOC_NODE(5, 11)},                                     \
            {NOC_NODE(5, 2), NOC_NODE(5, 9), NOC_NODE(5, 10)},                                     \
            {NOC_NODE(5, 3), NOC_NODE(5, 4), NOC_NODE(5, 8)},                                      \
            {NOC_NODE(5, 5), NOC_NODE(5, 6), NOC_NODE(5, 7)},                                      \
    }

/* The same as the host names them, and one of those as a program does on `noc`. */
#define DRAM_NODES_TRANSLATED   DRAM_NODES
#define DRAM_NODE_ON(noc, node) NOC_NODE_ON(noc, node)

#define NOC_FLIT_SIZE           32
#define NOC_MAX_PACKET_SIZE     8192
#define NOC_DRAM_READ_ALIGNMENT 32

/* ---- An NIU's registers */

#define NIU_INITIATOR_SIZE    0x400
#define NIU_TARGET_MID        0x04
#define NIU_RETURN_MID        0x10
#define NIU_DATA              0x24
#define NIU_COMMAND           0x28 /* store NIU_SEND; reads as 0 once the initiator is free again */
#define NIU_NODE_ID           0x2C /* its low bits are this NIU's raw node, on its own NoC */
#define NIU_CLEAR_OUTSTANDING 0x50 /* store a bit for each NIU_OUTSTANDING to set to zero */
#define NIU_STATUS            0x54 /* NIU_COMMAND of each initiator, a bit each */

/* Where a RISC finds the node by which its own requests name it. */
#define NIU_OWN_NODE NIU_NODE_ID

#define NIU_INLINE_REACHES_L1 1

/* For each translated coordinate of an axis (0 is x), the raw one. The card's firmware fills
 * the table of rows so that it skips those that the card lacks. */
#define NIU_TRANSLATION(axis, word) (0x118 + 4 * (NIU_TRANSLATION_WORDS * (axis) + (word)))
#define NIU_TRANSLATION_WORDS       4
#define NIU_TRANSLATION_ENTRY_BITS  4
#define NIU_TRANSLATED_ID           0x138

/* The MID registers: address bits 32 to 35, the node, and a multicast's first node. From
 * there its rectangle runs the way that the NoC flows, as far as the node. */
#define NIU_MID(node)                  ((node) << 4)
#define NIU_MID_BROADCAST(first, last) (NIU_MID(last) | (first) << 16)
#define NIU_MID_ADDRESS(mid)           ((mid)&0xF)
#define NIU_MID_NODE(mid)              ((mid) >> 4 & NOC_NODE_MASK)
#define NIU_MID_FIRST_NODE(mid)        ((mid) >> 16 & NOC_NODE_MASK)

/* ---- An overlay stream's registers */

#define STREAM_REMOTE_SOURCE 0x000 /* 24 bits; the others have 17 */
#define STREAM_BUFFER_START  0x00C
#define STREAM_BUFFER_SIZE   0x010 /* a store also sets STREAM_SPACE */
#define STREAM_SPACE_UPDATE  0x088 /* store STREAM_SPACE_ADD(n) to add n to STREAM_SPACE */
#define STREAM_SPACE         0x100 /* read only */

#endif
