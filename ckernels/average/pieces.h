/*
 * A page is 64 face rows, each of them a group of 16 channels of one pixel. A piece of a page is
 * some neighbouring pixels of one line, with the same groups of each.
 */
#ifndef CRADLE_AVERAGE_PIECES_H
#define CRADLE_AVERAGE_PIECES_H

#include "ckernels/average/args.h"
#include "firmware/dataflow.h"

enum { PAGE_ROWS = PAGE_VALUES / FACE_SIDE, BEYOND_IMAGES = INT32_MIN };

struct piece {
    int32_t y, x; /* where the first pixel's window starts; y is BEYOND_IMAGES in the padding */
    uint32_t row; /* the input's face row there, as if the image had no edges */
    uint16_t pixels, groups;
};

/* The piece of the result that starts at a face row of a page. */
static inline struct piece piece_at(const struct average_args *args, uint32_t page, uint32_t row)
{
    uint32_t groups = args->output.columns / FACE_SIDE, pixel = (page * PAGE_ROWS + row) / groups;
    uint32_t group = page * PAGE_ROWS + row - pixel * groups;
    struct piece piece;

    piece.groups = min_u32(groups - group, PAGE_ROWS - row);
    uint32_t room = piece.groups == groups ? (PAGE_ROWS - row) / groups : 1;
    uint32_t line = pixel / args->x.outputs, x = pixel - line * args->x.outputs;
    uint32_t image = line / args->y.outputs, y = line - image * args->y.outputs;
    bool real = pixel < args->pixels;
    piece.pixels = real ? min_u32(room, args->x.outputs - x) : room;
    piece.y = real ? (int32_t)y * args->y.stride - args->y.padding : BEYOND_IMAGES;
    piece.x = (int32_t)x * args->x.stride - args->x.padding;
    piece.row = ((image * args->y.size + piece.y) * args->x.size + piece.x) * groups + group;
    return piece;
}

#endif
