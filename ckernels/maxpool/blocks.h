/* The walk over a core's blocks, and where their pixels lie. All five RISCs take the same walk. */
#ifndef CRADLE_MAXPOOL_BLOCKS_H
#define CRADLE_MAXPOOL_BLOCKS_H

#include "ckernels/maxpool/args.h"
#include "firmware/risc.h"

#define ARGS ((const struct pool_args *)get_args())

/* Pixels and channels of one image. Lines outside it stand for the nearest line inside. */
struct box {
    int32_t image, at[AXES], size[AXES];
    int32_t group, groups;
};

INLINE int32_t min_i32(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

INLINE int32_t max_i32(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

INLINE uint32_t divide_up(uint32_t value, uint32_t divisor)
{
    return (value + divisor - 1) / divisor;
}

INLINE int32_t first_tap(const struct pool_axis *axis, int32_t output)
{
    return output * axis->stride - axis->padding;
}

/* ---- Blocks */

INLINE void block_measure(struct box *block)
{
    for (int axis = 0; axis < AXES; axis++)
        block->size[axis] = min_i32(ARGS->block[axis], ARGS->axes[axis].outputs - block->at[axis]);
    block->groups = min_i32(ARGS->block_groups, ARGS->groups - block->group);
}

INLINE struct box block_first(void)
{
    struct box block = {.image = ARGS->first.image,
                        .at = {ARGS->first.at[AXIS_Y], ARGS->first.at[AXIS_X]},
                        .group = ARGS->first.group};
    block_measure(&block);
    return block;
}

INLINE bool wraps(int32_t *counter, int32_t step, int32_t end)
{
    *counter = *counter + step < end ? *counter + step : 0;
    return *counter == 0;
}

INLINE void block_next(struct box *block)
{
    block->image += wraps(&block->group, block->groups, ARGS->groups) &&
                    wraps(&block->at[AXIS_X], block->size[AXIS_X], ARGS->axes[AXIS_X].outputs) &&
                    wraps(&block->at[AXIS_Y], block->size[AXIS_Y], ARGS->axes[AXIS_Y].outputs);
    block_measure(block);
}

/* The input that a block's windows cover. */
INLINE struct box block_input(const struct pool_plan *plan, const struct box *block)
{
    struct box input = *block;
#pragma GCC unroll 2
    for (int which = 0; which < AXES; which++) {
        const struct pool_axis *axis = &ARGS->axes[which];
        int32_t start = first_tap(axis, block->at[which]);
        int32_t end = start + (block->size[which] - 1) * axis->stride +
                      (axis->kernel - 1) * axis->dilation + 1;
        if (which == AXIS_X && plan->in.joined)
            end = axis->size;
        if (which == AXIS_X || !plan->one_sweep) {
            start = max_i32(start, 0);
            end = min_i32(end, axis->size);
        }
        input.at[which] = start;
        input.size[which] = end - start;
    }
    return input;
}

/* ---- Strips: a block's input comes some lines at a time, or in pieces of one line. */

INLINE void strip_measure(const struct pool_plan *plan, const struct box *input, struct box *strip)
{
    for (int axis = 0; axis < AXES; axis++)
        strip->size[axis] =
            min_i32(plan->strip[axis], input->at[axis] + input->size[axis] - strip->at[axis]);
}

INLINE struct box strip_first(const struct pool_plan *plan, const struct box *input)
{
    struct box strip = *input;
    strip_measure(plan, input, &strip);
    return strip;
}

/* False after the last. */
INLINE bool strip_next(const struct pool_plan *plan, const struct box *input, struct box *strip)
{
    for (int axis = AXIS_X; axis >= AXIS_Y; axis--) {
        strip->at[axis] += strip->size[axis];
        if (strip->at[axis] < input->at[axis] + input->size[axis]) {
            strip_measure(plan, input, strip);
            return true;
        }
        strip->at[axis] = input->at[axis];
    }
    return false;
}

/* ---- Runs: the parts of a box that are unbroken both in its tensor and in L1. */

/* `first` and `count` are pixels of a tiled tensor, and rows of a row-major one. */
struct run {
    uint32_t first, count;
    uint32_t row; /* in L1, from the box's start */
};

struct runs {
    struct run run;
    struct run line;        /* the first run of the line */
    uint32_t left, in_line; /* runs */
    uint32_t tensor_pixel, tensor_line, pixel_pitch, line_pitch;
    int32_t y, end, last_y;
};

INLINE struct runs runs_of(const struct tensor *tensor, int32_t height, int32_t width,
                           const struct box *box, const struct pool_pitch *pitch)
{
    bool tiled = tensor->layout == LAYOUT_TILED;
    uint32_t per_pixel = tiled ? 1 : ARGS->groups;
    bool whole_pixels = tiled || (box->groups == ARGS->groups && pitch->pixel == per_pixel);
    int32_t y = box->at[AXIS_Y], lines = box->size[AXIS_Y];
    uint32_t pixels = box->size[AXIS_X] * (pitch->joined ? lines : 1);
    uint32_t pixel = (box->image * height + max_i32(y, 0)) * width + box->at[AXIS_X];
    struct run first = {.first = pixel * per_pixel + (tiled ? 0 : box->group),
                        .count = whole_pixels ? pixels * per_pixel : (uint32_t)box->groups};
    uint32_t in_line = whole_pixels ? 1 : pixels;
    return (struct runs){.run = first,
                         .line = first,
                         .left = in_line,
                         .in_line = in_line,
                         .tensor_pixel = per_pixel,
                         .tensor_line = width * per_pixel,
                         .pixel_pitch = pitch->pixel,
                         .line_pitch = pitch->line,
                         .y = y,
                         .end = y + (pitch->joined ? 1 : lines),
                         .last_y = height - 1};
}

INLINE struct runs input_runs(const struct pool_plan *plan, const struct box *strip)
{
    return runs_of(&ARGS->input, ARGS->axes[AXIS_Y].size, ARGS->axes[AXIS_X].size, strip,
                   &plan->in);
}

INLINE struct runs output_runs(const struct pool_plan *plan, const struct box *block)
{
    return runs_of(&ARGS->outputs[0], ARGS->axes[AXIS_Y].outputs, ARGS->axes[AXIS_X].outputs, block,
                   &plan->out);
}

/* False after the last. */
INLINE bool runs_next(struct runs *runs)
{
    if (--runs->left) {
        runs->run.first += runs->tensor_pixel;
        runs->run.row += runs->pixel_pitch;
        return true;
    }
    if (runs->y >= 0 && runs->y < runs->last_y)
        runs->line.first += runs->tensor_line;
    runs->line.row += runs->line_pitch;
    runs->run = runs->line;
    runs->left = runs->in_line;
    return ++runs->y < runs->end;
}

/* The pages that a run touches, or its rows of tiles: `side` is PAGE_ROWS or TILE_SIDE. */
INLINE uint32_t run_pages(struct run run, uint32_t side)
{
    return divide_up(run.first % side + run.count, side);
}

/* ---- The writer's verdict on GMPOOL's results, which the other RISCs wait for. */

enum verdict { VERDICT_PENDING, VERDICT_SOUND, VERDICT_REDO };

#define VERDICT CB_PUSHED(POOL_CB_VERDICT)

INLINE enum verdict verdict_await(void)
{
    uint32_t verdict;
    do
        verdict = mmio_read(VERDICT);
    while (verdict == VERDICT_PENDING);
    return verdict;
}

#endif
