/* What load.c and store.c share: how a box lies in a tensor's pages, and the moves that carry it.
 */
#ifndef CRADLE_POOL_MOVES_H
#define CRADLE_POOL_MOVES_H

#include "host/ops/pool/script.h"

/* A box in a tensor. */
struct tensor_box {
    const struct pool_problem *problem;
    const struct tensor *tensor;
    const struct box *box;
    uint32_t height, width; /* of the tensor's images */
    struct list *moves;     /* the reads or the writes, or NULL where none are added */
};

/*
 * A part of a box that is unbroken both in its tensor and in L1. Its units are pixels if the tensor
 * is tiled, and face rows if it is row-major.
 */
struct run {
    uint32_t first, count; /* units, from the tensor's start */
    uint32_t row;          /* the face row at which it lies in L1, from the box's start */
};

/* Pages that one command converts: tiles side by side, or row-major pages end to end. */
struct page_span {
    uint32_t page, pages;
    uint32_t from, to; /* the units in them that belong to the run */
    uint32_t pooled;   /* the address in L1 of their first unit, in the form that is pooled */
};

static inline uint32_t units_in_page(const struct pool_problem *problem)
{
    return pool_is_tiled(problem) ? TILE_SIDE : PAGE_ROWS;
}

/* ---- runs.c */

/* The run of that number, if the box lies in L1 with `pitch`. False past the last. */
bool find_run(const struct tensor_box *in, const struct pool_pitch *pitch, uint32_t number,
              struct run *run);

/* Takes pages off the front of `run`. A page that it only partly fills is a span of its own. */
struct page_span take_page_span(const struct script *script, const struct tensor_box *in,
                                struct l1_box box, struct run *run);

/* The address of `count` pages, if they all lie in this core's own shard, or else 0. */
uint32_t local_pages(const struct script *script, const struct tensor *tensor, uint32_t page,
                     uint32_t count);

/* The same for a box of row-major bf16, which slides can use at the tensor's own pitches. */
struct l1_box local_box(const struct script *script, const struct tensor_box *in);

/* ---- moves.c. Each adds to the page of in->moves that was begun last. */

void begin_page(struct script *script, enum pool_page_kind kind);

/* Between `local` and `bytes` of the tensor that start `offset` into `page`, and may pass its end.
 */
void move_bytes(const struct tensor_box *in, uint32_t page, uint32_t offset, uint32_t local,
                uint32_t bytes);

/* A whole box of a tensor that does not move in pages. */
void move_rows(const struct tensor_box *in, struct l1_box local);

/* Only the span's own units of its pages at `local`, since the others belong to other blocks. */
void move_page_parts(const struct tensor_box *in, struct page_span span, uint32_t local);

/* ---- convert.c */

/* `op` is a conversion, and `pitch` is that of the form that is pooled. */
void set_up_conversion(struct script *script, enum pool_op op, uint32_t from_format,
                       uint32_t to_format, const struct pool_pitch *pitch);

/* These add the command that was set up. The fields are those of struct pool_convert. */
void convert_pages(struct script *script, uint32_t from, uint32_t to, uint32_t pages,
                   uint32_t pixels);
void convert_box(struct script *script, uint32_t from, uint32_t to, const struct box *box,
                 const struct pool_pitch *pitch);

#endif
