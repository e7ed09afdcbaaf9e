/* Writes one core's script for one path, a strip of a block at a time. plan.h has the terms. */
#ifndef CRADLE_POOL_SCRIPT_H
#define CRADLE_POOL_SCRIPT_H

#include "host/ops/pool/plan.h"

/* Pixels and groups of one image. A line outside the image stands for the nearest one inside. */
struct box {
    int32_t image, at[AXES], size[AXES];
    uint32_t group, groups;
};

/* A box in L1: the address of its first face row, and how the others lie. */
struct l1_box {
    uint32_t address;
    struct pool_pitch pitch;
};

/* A script is written as three lists. script_deal then shares out the moves between the movers. */
enum script_part { SCRIPT_READS, SCRIPT_COMMANDS, SCRIPT_WRITES, SCRIPT_PARTS };

/* What does not fit a list's room is counted in its size, but not stored. */
struct list {
    uint8_t *bytes;
    size_t size, room;
    size_t latest; /* the offset of the latest command, or of the latest page's header */
};

struct script {
    const struct pool_plan *plan;
    const struct pool_layout *layout;
    enum pool_path path;
    uint32_t core;
    struct list lists[SCRIPT_PARTS];
    uint32_t pages[PAGE_KINDS]; /* in its reads and in its writes */
    struct pool_setup setup;    /* the latest */
    bool starting;              /* this is the first block, so the reader cannot be ahead yet */
    uint32_t pending_waits;     /* flags of a POOL_SYNC that is due before the next work */
};

/* How far a core's scripts have come on one path. */
struct progress {
    uint32_t block, end;               /* the next block, and the first that is another core's */
    uint32_t strip;                    /* the next, of that block */
    uint32_t strips_done, blocks_done; /* they choose the pages of input and of output */
};

/* ---- script.c */

/* Before the first block of a share, which is what one core computes. */
struct progress script_start(const struct pool_plan *plan, uint32_t share);

/* Adds the next strip, and moves on. */
void script_add_strip(struct script *script, struct progress *progress);
void script_end(struct script *script);

void list_append(struct list *list, const void *item, size_t size);

/* The item of that size at `offset`, or NULL if it was not stored. */
void *list_at(const struct list *list, size_t offset, size_t size);

/*
 * An item that is done `count` times, with a step in each of two addresses, can take one more in
 * if that lies `first` and `second` on from its start. Its second time sets the steps.
 */
bool list_try_repeat(uint32_t *count, uint32_t *first_step, uint32_t *second_step, uint32_t first,
                     uint32_t second);

/* `command` points to `size` bytes that start with a struct pool_command, which this fills in. */
void script_command(struct script *script, enum pool_op op, void *command, size_t size);
void script_sync(struct script *script, uint32_t flags);
void script_set_up(struct script *script, struct pool_setup setup);

/* Lets the commands that follow unpack what those so far have packed. */
void script_barrier(struct script *script);

/* ---- deal.c */

/* The most that the lists take once they are dealt. */
size_t script_size(const struct script *script);

/*
 * Gives each move its mover: that of the next of `flows`, which it steps through, or without those
 * the one whose NoC suits it.
 */
struct flow;
void script_assign(struct script *script, const struct flow **flows);

/*
 * Writes a mover's list to `out`, and returns its size. The counts of pages start from `before`,
 * which are those of the path that this one may follow.
 */
size_t script_deal(const struct script *script, int mover, const uint32_t *before, uint8_t *out);

/* ---- load.c */

/* Brings a strip in through `page`, decodes it if need be, and says where it then lies. */
struct l1_box script_load(struct script *script, const struct box *strip, uint32_t page);

/* ---- store.c. `page` is the block's page of output. */

/* Where a block's values or indices are to be pooled to. */
struct l1_box script_result(const struct script *script, const struct box *block, int which,
                            uint32_t page);

/* Tiles in L1, for `lines` of a block whose pixels follow one another in them. */
struct tiles {
    uint32_t address, step; /* of the first row of tiles, and from there to the next */
    uint32_t first_pixel, lines;
};

/* Where the values from `line` on are to be packed, if they go straight to tiles. */
struct tiles script_result_tiles(const struct script *script, const struct box *block,
                                 uint32_t line, uint32_t page);

/* Encodes the results if need be, and sends them to their tensors. */
void script_store(struct script *script, const struct box *block, uint32_t page);

/* ---- slides.c and folds.c pool the input at `from`, and free its page as soon as they can. */

void script_slides(struct script *script, const struct box *block, const struct box *input,
                   struct l1_box from, struct l1_box to);
void script_folds(struct script *script, const struct box *block, const struct box *input,
                  const struct box *strip, struct l1_box from, uint32_t page);

/* The constants that the GMPOOL path keeps in SrcB. */
void script_weights(const struct pool_plan *plan, uint16_t rows[WEIGHTS_ROW + 1][FACE_SIDE]);

#endif
