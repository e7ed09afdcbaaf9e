/*
 * The configuration that a unit holds while it works, decoded and checked. A thread keeps each
 * setup until one of the fields that it was made from changes.
 */
#ifndef CRADLE_MODEL_SETUP_H
#define CRADLE_MODEL_SETUP_H

#include "firmware/hw/isa_modes.h"
#include "host/model/tensix/convert.h"

struct thread;

enum {
    UNPACK_CONTEXTS = 4,                 /* that are modelled */
    UNPACK_SETUPS = UNPACK_CONTEXTS + 1, /* the last is for words that name no context */
};

struct unpack_setup {
    struct unpack_conversion conversion;
    bool converts; /* or else it is good only for writing zeros */
    bool forces_exponent;
    uint8_t forced_exponent;
    bool multi_context, transpose, tileize, steps_faces;
    unsigned holder, context, contexts;
    unsigned burst_log2; /* of the bytes fetched in a cycle */
    unsigned run_rows;   /* that lie side by side in L1 */
    unsigned stride;     /* from one such run to the next */
    uint64_t x_dim, y_dim, z_dim;
    unsigned header_units, exponent_bytes; /* before the values */
    uint32_t out_base, out_strides[ADC_AXES];
    bool counts_output; /* or else starts at `first_position` whatever the counters say */
    unsigned first_position;
};

enum { EDGE_MASK_ROWS = 16, EDGE_MASK_FACES = 16, EDGE_ROW_SETS = 4 };

struct pack_setup {
    struct pack_conversion conversion;
    bool accumulates; /* onto what L1 holds */
    bool rounds_early_at_random, rounds_bfp_at_random;
    /* Each face has a set of masks, which are the columns that each of its rows keeps. */
    bool masks_edges, counts_faces_first;
    uint8_t row_sets[EDGE_MASK_FACES];
    uint16_t edge_masks[EDGE_ROW_SETS][EDGE_MASK_ROWS];
    uint8_t plane_rows;
};

/* The bits of the two halves of a value in SrcA or SrcB that count for its format. */
struct src_bits {
    uint16_t high, low;
};

struct fpu_setup {
    struct src_bits kept[2];
    bool fp16, tf32;      /* by SrcA's format, moves and arithmetic work in this and not in BF16 */
    bool integers;        /* arithmetic does */
    bool wide;            /* Dst has 32 bits */
    bool flushes;         /* a value of Src whose exponent is zero */
    bool reads_undefined; /* rows of Dst as what they held before ZEROACC */
    bool rounds_at_random;
};

struct setups {
    struct fpu_setup fpu, forced_fpu; /* the second is for THREAD_FP16A_FORCE */
    struct fpu_setup implied_fpu;     /* the first, with the format of the bank last used */
    struct unpack_setup unpack[2][UNPACK_SETUPS];
    struct pack_setup pack[PACKER_COUNT];
};

/* These return NULL after a fault. */
const struct unpack_setup *unpack_setup(struct thread *thread, unsigned unpacker,
                                        bool multi_context, unsigned context);
const struct pack_setup *pack_setup(struct thread *thread, unsigned packer);

#endif
