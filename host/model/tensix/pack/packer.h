/*
 * A packer's way from Dst to L1. What a PACR asks of it differs from chip to chip, and is in each
 * one's pacr.c. The address generators work while the thread is held, so the configuration that
 * they read may change straight after.
 */
#ifndef CRADLE_MODEL_PACKER_H
#define CRADLE_MODEL_PACKER_H

#include "host/model/tensix/dst_order.h"

/* One packer's share of a PACR. */
struct pack {
    struct thread *thread;
    unsigned index;
    struct packer *packer;
    const struct adc_channel *adc;
    const struct pack_setup *setup;
    bool writes_zeros; /* and reads nothing */
    unsigned edge_row; /* where the chip counts rows for the edge masks: the one being read */
    uint64_t start, end, done;
};

/* Where the counters point in Dst, in values. */
unsigned pack_input_position(const struct pack *pack);

/* The two parts of an output's address: in units of 16 bytes, and as the counters give it. */
uint32_t pack_configured_address(struct thread *thread, unsigned packer);
uint32_t pack_counted_offset(const struct pack *pack);

/* Sets the times: it needs `cycles` with the half of Dst that holds `position`. */
void pack_book(struct pack *pack, unsigned position, uint64_t cycles, bool closes);

/* An output starts at `units` of 16 bytes, takes runs of values, and is padded to a whole unit. */
void pack_open(const struct pack *pack, uint32_t units);
void pack_transfer(const struct pack *pack, unsigned position, unsigned count);
void pack_close(const struct pack *pack);

void pack_step_counters(const struct thread *thread, struct adc_channel *channels,
                        unsigned addr_mod);

/* The cycles to write `count` values to L1. */
static inline unsigned pack_write_cycles(const struct pack *pack, unsigned count)
{
    return divide_up((uint64_t)count * format_bytes(pack->setup->conversion.out),
                     PACK_BYTES_A_CYCLE) *
           (pack->setup->accumulates ? TIME_L1_ACCUMULATE : 1);
}

/* pacr.c: the columns that are kept in the row of the value that is read `ahead` from now. */
uint16_t pack_edge_mask(const struct pack *pack, unsigned ahead);

static inline uint16_t pack_edge_mask_at(const struct pack_setup *setup, unsigned face,
                                         unsigned row)
{
    return setup->edge_masks[setup->row_sets[face % EDGE_MASK_FACES]][row % EDGE_MASK_ROWS];
}

#endif
