/* What every chip's two networks on chip share: the grid, the interface units (NIUs) and the
 * overlay registers that serve as shared counters (tt-isa-documentation, NoC/). */
#ifndef CRADLE_HW_NOC_H
#define CRADLE_HW_NOC_H

/* ---- The grid. Coordinates are NoC 0's unless converted; NoC 1 counts from the far corner. */

#define NOC_COUNT 2

/* A node is one number: x and y, six bits each, as the NIU's registers hold them. */
#define NOC_COORDINATE_BITS 6
#define NOC_NODE(x, y)      ((x) | (y) << NOC_COORDINATE_BITS)
#define NOC_NODE_X(node)    ((node)&0x3F)
#define NOC_NODE_Y(node)    ((node) >> NOC_COORDINATE_BITS & 0x3F)
#define NOC_NODE_MASK       0xFFF

/* Converts a raw node between NoC 0's numbering and that of `noc`, either way. */
#define NOC_NODE_ON(noc, node) ((noc) ? NOC_NODE(NOC_WIDTH - 1, NOC_HEIGHT - 1) - (node) : (node))

/* The cores are counted by rows. */
#define WORKER_COUNT (WORKER_COLUMNS * WORKER_ROWS)
/* A RISC takes 33 cycles to divide, and GCC thinks that cheap. This is exact up to 8,000. */
#define WORKER_ROW(index) ((index) * ((0xFFFFu + WORKER_COLUMNS) / WORKER_COLUMNS) >> 16)
#define WORKER_NODE(index)                                                                         \
    NOC_NODE(WORKER_X((index)-WORKER_ROW(index) * WORKER_COLUMNS), WORKER_Y(WORKER_ROW(index)))

#define DRAM_NODES_PER_GROUP 3
#define DRAM_CHANNELS        (DRAM_GROUPS * DRAM_CHANNELS_PER_GROUP)
#define DRAM_FIRST_FREE      0x100000 /* the card's own firmware may keep data at a channel's start */

/* Source and destination must be equal modulo this; NOC_DRAM_READ_ALIGNMENT is stricter. */
#define NOC_ALIGNMENT      16
#define NOC_REGISTER_SPACE 0xFF000000 /* a core's addresses from here up are not L1's */

/* ---- An NIU's registers, as offsets from NIU_BASE(noc). */

/* Four initiators have the registers from NIU_TARGET_LOW to NIU_COMMAND. A read goes from target
 * to return, and so does a write, whose target is local. An inline write or an atomic acts on the
 * target. */
#define NIU_INITIATORS       4
#define NIU_INITIATOR(index) (NIU_INITIATOR_SIZE * (index))

#define NIU_TARGET_LOW 0x00
#define NIU_RETURN_LOW 0x0C
#define NIU_PACKET_TAG 0x18
#define NIU_CONTROL    0x1C
#define NIU_LENGTH     0x20 /* bytes, or byte enables, or an atomic operation */

/* Configuration. Bits that have no meaning keep what is stored. */
#define NIU_CONFIG                 0x100
#define NIU_CONFIG_WORD(index)     (NIU_CONFIG + 4 * (index))
#define NIU_CONFIG_WORDS           6
#define NIU_CONFIG_SWITCHES        0
#define NIU_CONFIG_SKIPPED_COLUMNS 2 /* a bit for each raw column that takes no multicasts */
#define NIU_CONFIG_SKIPPED_ROWS    4
#define NIU_TILE_CLOCK_OFF         (1 << 12) /* of NIU_CONFIG_SWITCHES */
#define NIU_CONFIG_TRANSLATES      (1 << 14)

#define NIU_SEND 1

#define NIU_NODE_ID_GRID    (NOC_WIDTH << 12 | NOC_HEIGHT << 19)
#define NIU_NODE_ID_X_FIRST (1 << 28) /* routes go along x, then y: NoC 0 */

/* NIU_CONTROL */
#define NIU_READ                     0
#define NIU_ATOMIC                   1
#define NIU_WRITE                    2
#define NIU_KIND_MASK                3
#define NIU_BYTE_ENABLES             (1 << 2)
#define NIU_INLINE                   (1 << 3)
#define NIU_ACKNOWLEDGED             (1 << 4)
#define NIU_BROADCAST                (1 << 5)
#define NIU_LINKED                   (1 << 6) /* the next request keeps this one's route and channel */
#define NIU_STATIC                   (1 << 7) /* keeps order; large DRAM writes collapse without it */
#define NIU_RESERVE_PATH             (1 << 8)
#define NIU_STATIC_CHANNEL(channel)  (NIU_STATIC | (channel) << 13)
#define NIU_BROADCAST_Y_MAJOR        (1 << 16)
#define NIU_BROADCAST_TO_SENDER      (1 << 17)
#define NIU_CONTROL_RESERVED         0x87FC0000
#define NIU_CONTROL_CHANNEL(control) ((control) >> 13 & 7)

/* Virtual channels: unicast requests take those below NIU_BROADCAST_CHANNEL, multicasts the rest.
 */
#define NIU_BROADCAST_CHANNEL 4
#define NOC_REQUEST_CHANNELS  6

/* NIU_PACKET_TAG */
#define NIU_TRANSACTIONS         16
#define NIU_TAG_TO_OVERLAY       (1 << 6)
#define NIU_TAG_STORE_HEADER     (1 << 9)
#define NIU_TAG(transaction)     ((transaction) << 10)
#define NIU_TAG_TRANSACTION(tag) ((tag) >> 10 & (NIU_TRANSACTIONS - 1))

/* NIU_LENGTH of an inline write of the word at `address`: a bit for each byte of an aligned 16. */
#define NIU_LENGTH_WORD(address) (0xF << ((address)&0xC))

/* NIU_LENGTH of an atomic request: an opcode, and operands that pick among 16 aligned bytes. */
#define NIU_ATOMIC_OPCODE(length)  ((length) >> 12 & 7)
#define NIU_ATOMIC_ADD             1
#define NIU_ATOMIC_SWAP_HALVES     3
#define NIU_ATOMIC_COMPARE_AND_SET 4
#define NIU_ATOMIC_SWAP            6
#define NIU_ATOMIC_SWAP_SHIFTED    7 /* the same, with its word at NIU_ATOMIC_SHIFTED_WORD */

#define NIU_ATOMIC_WORD(length)         ((length)&3)
#define NIU_ATOMIC_SHIFTED_WORD(length) ((length) >> 2 & 3)
#define NIU_ATOMIC_TOP_BIT(length)      ((length) >> 2 & 31) /* of the part that is added to */
#define NIU_ATOMIC_HALVES(length)       ((length) >> 2 & 0xFF)
#define NIU_ATOMIC_COMPARED(length)     ((length) >> 2 & 15)
#define NIU_ATOMIC_REPLACEMENT(length)  ((length) >> 6 & 15)
#define NIU_ATOMIC_SWAP_MARK            (1 << 2) /* NIU_ATOMIC_SWAP needs it */

/* Adds NIU_DATA to the whole word at `address`. */
#define NIU_ATOMIC_INCREMENT(address) (NIU_ATOMIC_ADD << 12 | 31 << 2 | ((address) >> 2 & 3))

/* Counters. The last two kinds are 8 bits wide and fall again; the others are 32 and wrap. */
#define NIU_COUNTER(index)               (0x200 + 4 * (index))
#define NIU_ATOMICS_ANSWERED             0
#define NIU_WRITES_ACKNOWLEDGED          1
#define NIU_READS_ANSWERED               2
#define NIU_COMMANDS_ACCEPTED            4
#define NIU_READS_SENT                   5
#define NIU_ATOMICS_SENT                 6
#define NIU_POSTED_ATOMICS_SENT          7
#define NIU_WRITES_SENT                  10 /* these two count before the source is all read */
#define NIU_POSTED_WRITES_SENT           11
#define NIU_OUTSTANDING(transaction)     (16 + (transaction))
#define NIU_WRITES_OUTGOING(transaction) (32 + (transaction)) /* still reading their source */
#define NIU_COUNTERS                     48

/* ---- An idle overlay stream's registers, which every RISC, STOREREG and the NoC reach. */

#define STREAM_COUNT                    64
#define STREAM_SIZE                     0x1000
#define STREAM_REGISTER(stream, offset) (OVERLAY_BASE + STREAM_SIZE * (stream) + (offset))

#define STREAM_WIDE_MASK    0xFFFFFF
#define STREAM_MASK         0x1FFFF
#define STREAM_SPACE_SHIFT  6
#define STREAM_SPACE_ADD(n) ((n) << STREAM_SPACE_SHIFT)

#endif
