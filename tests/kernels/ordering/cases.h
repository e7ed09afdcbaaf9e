/* Orders of loads and stores, right and wrong. The first argument picks one; the second varies it.
 */
#ifndef CRADLE_TESTS_ORDERING_H
#define CRADLE_TESTS_ORDERING_H

#include "firmware/cb.h"

enum ordering_case {
    NOTHING,
    WORD_OVER_BYTE, /* this and the next three: in L1 if the second argument is 1 */
    HALF_IN_WORD,
    WORD_OVER_LATER_BYTE,
    OVERLAPS_IN_ORDER,
    SEND_UNFENCED, /* this and the next five are right if the second argument is 1 */
    UNPACK_UNFENCED,
    COUNTER_AFTER_COMMAND,
    SPACE_AFTER_SIZE,
    TWO_SEMAPHORES,
    SEMAPHORE_AFTER_TTSYNC,
    CHANGED_CODE,
    RESET_BY_MAILBOX, /* the second argument is a value for SOFT_RESET */
    MAILBOX_OF_RESET,
    POLL_AFTER_LOAD, /* on registers, or in L1 if the second argument is 1 */
    POLL_BOTH,
    POLL_UNFENCED, /* this and the next are right if the second argument is 1 */
    READ_TWICE,
    RECORD_FUSED, /* the same */
    FETCH_TIME,   /* the second argument sets the prefetchers, and the third their limit */
};

#define CASE __attribute__((noipa)) static void

#define FLAG(index, in_l1)                                                                         \
    ((in_l1) ? cb_config(1)->address + 64 * (index)                                                \
             : STREAM_REGISTER(STREAM_COUNT - 1 - (index), STREAM_BUFFER_START))

INLINE void delay(uint32_t cycles)
{
    for (uint32_t start = mmio_read(WALL_CLOCK_LOW); mmio_read(WALL_CLOCK_LOW) - start < cycles;) {
    }
}

#endif
