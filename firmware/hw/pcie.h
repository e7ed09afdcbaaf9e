/* What the host sees of every chip over PCI Express (tt-isa-documentation, PCIExpressTile/). */
#ifndef CRADLE_HW_PCIE_H
#define CRADLE_HW_PCIE_H

#define PCI_VENDOR_TENSTORRENT 0x1E52

/* BAR 0 starts with TLB windows, each of which can be aimed at an aligned part of any node. Then
 * comes the configuration of each. */
#define TLB_WINDOW_SIZE (1u << TLB_WINDOW_BITS)
#define BAR0_TLB_CONFIG 0x1FC00000

/* Both orderings keep a read behind earlier writes. In the default one, writes keep their order
 * only on a static channel, and only as long as they go to one node. */
#define TLB_ORDERING_DEFAULT 0
#define TLB_ORDERING_STRICT  1

/* ---- A core's registers that only the host uses (BabyRISCV/PushTensixInstruction.md). */

/* The debug bus can take over the threads' instruction queues, and pushes DEBUG_QUEUE_WORD as a
 * thread's PUSH bit rises. `threads` has a bit for each. */
#define DEBUG_QUEUE_CONTROL       (DEBUG_BASE + 0x0A0)
#define DEBUG_QUEUE_WORD          (DEBUG_BASE + 0x0A4)
#define DEBUG_QUEUE_STATUS        (DEBUG_BASE + 0x0A8)
#define DEBUG_QUEUE_ALL_THREADS   7
#define DEBUG_QUEUE_TAKE(threads) (threads)
#define DEBUG_QUEUE_PUSH(threads) ((threads) << 4)
#define DEBUG_QUEUE_EMPTY(status) ((status) >> 4 & DEBUG_QUEUE_ALL_THREADS)

/* NIU_CONTROL of an inline broadcast that also reaches its sender. It reserves no
 * path, since a reservation that is refused can hang the NoC. */
#define NIU_CONTROL_BROADCAST_WORD                                                                 \
    (NIU_WRITE | NIU_INLINE | NIU_BROADCAST | NIU_STATIC_CHANNEL(NIU_BROADCAST_CHANNEL) |          \
     NIU_BROADCAST_TO_SENDER)

#endif
