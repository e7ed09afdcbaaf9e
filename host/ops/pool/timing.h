/* What each step of pooling takes on a chip, for the planner's estimates. */
#ifndef CRADLE_POOL_TIMING_H
#define CRADLE_POOL_TIMING_H

#include "host/lib/cradle.h"

/* In cycles, unless a comment says otherwise. */
struct pool_costs {
    /* ---- Moving bytes */
    double link_rate, dram_rate; /* bytes a cycle, of one link and of one bank */
    double link_sharers;   /* how many cores use a link, if each reads from another at random */
    double local_latency;  /* of a read from the core's own L1 */
    double remote_latency; /* what another core's L1 adds to that */
    double dram_latency;
    double move, transfer; /* for the reader or writer to start a move, and each transfer in it */

    /* ---- The compute kernel's commands */
    double block;          /* to wait for a block's pages, and to hand them on */
    double set_up;         /* to configure the units for another kind of command */
    double slide, convert; /* to start a command */
    double start_folds;    /* what the SFPSWAP path takes longer to start, as it fills Dst */

    /* ---- Within a slide */
    double pair, pack_pair; /* for the unpack thread and the pack thread to start a pair of banks */
    double bank_trip;       /* from a bank's last load until GMPOOL has given it back */
    double partial_tap;     /* to issue the loads of a tap where the banks are not full */
    double faces;           /* to finish a face of each tile that it packs */

    /* ---- Within a conversion, for a tile of 16-bit values */
    double tilize; /* or to untilize it */
    double to_planes;

    /* ---- Within a fold, for each half of Dst */
    double half_math; /* the math thread's own code, during which the SFPU idles */
    double half;      /* the least, however little the half holds */
};

struct pool_costs pool_costs_on(const cradle_chip *chip);

#endif
