/*
 * The SFPSWAP path's commands for a strip.
 *
 * A fold takes the maximum or the sum over a window's taps along one axis, for many tracks at once.
 * The first goes across, with the strip's lines as its tracks, and the second down, with the
 * block's columns. If a window has taps in several strips, the fold down resumes from the result so
 * far. A small window that lies within the image may instead take one fold, over all its taps.
 */
#include <string.h>

#include "host/base/float_bits.h"
#include "host/ops/pool/script.h"

enum { ROW_BYTES = FACE_SIDE * sizeof(float) };

/* All the folds of a strip along one axis. */
struct folds {
    int axis;
    const struct box *block, *strip;
    uint32_t from[2], to[2];       /* of values and indices, or 0 */
    uint32_t from_pitch, to_pitch; /* from one pixel to the next along the axis */
    cradle_dtype from_format, to_format;
    uint32_t tracks, track_pitch, groups;
    bool first_strip; /* of the block */
    bool line_begun;  /* an earlier strip had a piece of the same line */
    bool line_ended;  /* no later one has */
};

/* The first of the taps `tap`, `tap + step` and so on that is not before `start`. */
static int32_t tap_from(int32_t tap, int32_t step, int32_t start)
{
    return tap < start ? tap + (int32_t)pool_divide_up(start - tap, step) * step : tap;
}

/* Which of an output's taps a strip has. A window without any is done by the first strip. */
enum part { PART_NONE, PART_NOT_LAST, PART_LAST };

static enum part part_of_window(const struct script *script, const struct folds *folds,
                                int32_t output)
{
    if (folds->axis == AXIS_X)
        return PART_NOT_LAST;
    const struct pool_axis *axis = &script->plan->problem->axes[AXIS_Y];
    int32_t start = folds->strip->at[AXIS_Y], after = start + folds->strip->size[AXIS_Y];
    int32_t window = pool_first_tap(axis, folds->block->at[AXIS_Y] + output);
    int32_t end = pool_min(window + pool_span(axis, 1), axis->size);
    bool has_taps = tap_from(window, axis->dilation, start) < pool_min(end, after);
    if (!has_taps && (!folds->first_strip || script->plan->problem->mean))
        return PART_NONE;
    bool more = tap_from(window, axis->dilation, after) < end || (has_taps && !folds->line_ended);
    return more ? PART_NOT_LAST : PART_LAST;
}

/* The pixels of an output's window along an axis that count towards its divisor. */
static int32_t counted_pixels(const struct pool_problem *problem, int which, int32_t output)
{
    const struct pool_axis *axis = &problem->axes[which];
    struct pool_margins counted = problem->mean->counted[which];
    int64_t first = pool_first_tap(axis, output);
    return pool_min(first + axis->kernel, (int64_t)axis->size + counted.after) -
           pool_max(first, -counted.before);
}

static uint32_t reciprocal(double divisor)
{
    return float_to_bits((float)(1 / divisor));
}

/*
 * The bits of what an output's sum is multiplied by, or 0 if it stays as it is. The fold down
 * divides for both axes, unless the windows across differ in their pixels.
 */
static uint32_t factor_for(const struct script *script, const struct folds *folds, int32_t output)
{
    const struct pool_problem *problem = script->plan->problem;
    const struct pool_axis *across = &problem->axes[AXIS_X];
    int which = folds->axis;
    if (!problem->mean || (which == AXIS_Y && part_of_window(script, folds, output) != PART_LAST))
        return 0;
    if (problem->mean->divisor)
        return which == AXIS_Y ? reciprocal((double)problem->mean->divisor) : 0;
    bool alike = counted_pixels(problem, AXIS_X, 0) == across->kernel &&
                 counted_pixels(problem, AXIS_X, across->outputs - 1) == across->kernel;
    double pixels = counted_pixels(problem, which, folds->block->at[which] + output);
    if (alike && which == AXIS_X)
        return 0;
    return reciprocal(alike ? pixels * across->kernel : pixels);
}

/* The sum of enum pool_fold_values for a fold of the input, or of a first fold's results. */
static uint32_t kind_of_values(const struct script *script, bool raw)
{
    return raw * FOLD_RAW |
           (pool_tap_format(script->plan, PATH_SFPSWAP) == FORMAT_FP16) * FOLD_FP16;
}

/* The command for one output, over those of its taps that the strip has. */
static struct pool_fold fold_for(const struct script *script, const struct folds *folds,
                                 int32_t output)
{
    int which = folds->axis;
    const struct pool_axis *axes = script->plan->problem->axes, *axis = &axes[which];
    int32_t start = folds->strip->at[which], step = axis->dilation;
    int32_t window = pool_first_tap(axis, folds->block->at[which] + output);
    int32_t end = pool_min(window + pool_span(axis, 1), start + folds->strip->size[which]);
    int32_t first = tap_from(window, step, 0), tap = tap_from(window, step, start);
    uint32_t index_scale = which == AXIS_Y ? axes[AXIS_X].size : 1;
    uint32_t taps = tap < end ? pool_divide_up(end - tap, step) : 0;
    /* Without taps the index is that of the first that is not padding, as in torch. */
    int32_t indexed = taps ? tap : first, height = script->plan->problem->image_height;
    if (which == AXIS_Y && height != axis->size)
        indexed %= height;
    uint32_t from_bytes = pool_row_bytes(folds->from_format);
    struct pool_fold fold = {.command = {POOL_FOLD, sizeof fold},
                             .taps = taps,
                             .line_taps = taps,
                             .tracks = folds->tracks,
                             .groups = folds->groups,
                             .pieces = pool_chunk_tracks(folds->groups),
                             .values = kind_of_values(script, which == AXIS_X),
                             .resumes = which == AXIS_Y && (folds->line_begun || first < start),
                             .carries = pool_carries(script->plan->problem, script->layout, which),
                             .narrows = folds->to_format != FORMAT_FP32,
                             .factor = factor_for(script, folds, output),
                             .exact = which == AXIS_Y && script->layout->in_strips,
                             .row_bytes = from_bytes,
                             .tap_step = step * folds->from_pitch * from_bytes,
                             .track_step = folds->track_pitch * from_bytes,
                             .tap_index_step = step * index_scale,
                             .index = indexed * index_scale,
                             .outputs = 1};
    for (int kind = VALUES; kind <= INDICES; kind++) {
        uint32_t from = folds->from[kind], to = folds->to[kind];
        fold.from[kind] = from ? from + (tap - start) * folds->from_pitch * from_bytes : 0;
        fold.to[kind] = to ? to + output * folds->to_pitch * pool_row_bytes(folds->to_format) : 0;
    }
    return fold;
}

/* Makes `next` one more output of `run`, if it is alike and as far on as the others are apart. */
static bool extend(struct pool_fold *run, const struct pool_fold *next)
{
    uint32_t from = next->from[VALUES] - run->from[VALUES], index = next->index - run->index;
    int kind = run->to[INDICES] ? INDICES : VALUES;
    uint32_t to = next->to[kind] - run->to[kind], count = run->outputs;
    if (memcmp(run, next, offsetof(struct pool_fold, from)) != 0)
        return false;
    if (count == 1) {
        run->from_step = from;
        run->to_step = to;
        run->index_step = index;
    }
    bool even = from == count * run->from_step && to == count * run->to_step &&
                index == count * run->index_step;
    run->outputs += even;
    return even;
}

/* As many outputs from `first` on as make one command. */
static struct pool_fold take_outputs(const struct script *script, const struct folds *folds,
                                     int32_t first, int32_t end)
{
    struct pool_fold run = fold_for(script, folds, first);
    enum part part = part_of_window(script, folds, first);
    bool to_tiles = pool_packs_tiles(script->plan->problem, PATH_SFPSWAP);
    for (int32_t output = first + 1; output < end; output++) {
        struct pool_fold next = fold_for(script, folds, output);
        if ((to_tiles && part_of_window(script, folds, output) != part) || !extend(&run, &next))
            break;
    }
    return run;
}

static void set_up(struct script *script, const struct folds *folds, const struct pool_fold *fold,
                   enum pool_op op)
{
    uint32_t rows = pool_min(fold->groups, CHUNK_ROWS);
    script_set_up(script, (struct pool_setup){.op = op,
                                              .from_format = folds->from_format,
                                              .to_format = folds->to_format,
                                              .rows = rows,
                                              .in_pitch = fold->track_step / fold->row_bytes,
                                              .out_pitch = rows,
                                              .ring_pitch = 1});
}

/* A fold across a single line would leave its chunks nearly empty, so its outputs fill them. */
static struct pool_fold as_tracks(const struct script *script, struct pool_fold fold)
{
    if (fold.values & FOLD_RAW && fold.outputs > 1 &&
        pool_outputs_are_tracks(script->plan, script->layout) && fold.from_step &&
        fold.from_step / fold.row_bytes <= FOLD_MAX_PITCH) {
        fold.tracks = fold.outputs;
        fold.track_step = fold.from_step;
        fold.outputs = 1;
    }
    return fold;
}

/* An output whose values have been packed to tiles needs another fold only for its indices. */
static void add_folds(struct script *script, const struct folds *folds)
{
    bool last_too = folds->to[INDICES] || !pool_packs_tiles(script->plan->problem, PATH_SFPSWAP);
    for (int32_t output = 0, end = folds->block->size[folds->axis]; output < end;) {
        struct pool_fold run = take_outputs(script, folds, output, end);
        enum part part = part_of_window(script, folds, output);
        if (part == PART_NOT_LAST || (part == PART_LAST && last_too)) {
            struct pool_fold fold = as_tracks(script, run);
            set_up(script, folds, &fold, POOL_FOLD);
            script_command(script, POOL_FOLD, &fold, sizeof fold);
        }
        output += run.outputs;
    }
}

/* The lines from `first` on that make up one run of pixels in `tiles`. */
static void add_run_to_tiles(struct script *script, const struct folds *folds, int32_t first,
                             struct tiles tiles)
{
    struct pool_fold_to_tiles run = {.to_pitch = script->layout->out.pixel,
                                     .tiles = tiles.address,
                                     .tiles_step = tiles.step,
                                     .first = tiles.first_pixel,
                                     .end = tiles.first_pixel + tiles.lines * folds->tracks};
    for (uint32_t line = 0; line < tiles.lines; line += run.fold.outputs) {
        run.fold = take_outputs(script, folds, first + line, first + tiles.lines);
        run.pixel = run.first + line * folds->tracks;
        set_up(script, folds, &run.fold, POOL_FOLD_TO_TILES);
        script_command(script, POOL_FOLD_TO_TILES, &run, sizeof run);
    }
}

/* The values that this strip finishes, a few groups at a time through all their lines. */
static void add_folds_to_tiles(struct script *script, const struct folds *down, uint32_t page)
{
    const struct box *block = down->block;
    uint32_t lines = script_result_tiles(script, block, 0, page).lines;
    uint32_t most = pool_tiled_chunk_groups(block->groups, lines, down->tracks);
    struct folds folds = *down;
    folds.from[INDICES] = folds.to[INDICES] = 0;
    for (uint32_t group = 0; group < block->groups; group += most) {
        folds.groups = pool_min(most, block->groups - group);
        folds.from[VALUES] = down->from[VALUES] + group * ROW_BYTES;
        folds.to[VALUES] = down->to[VALUES] ? down->to[VALUES] + group * ROW_BYTES : 0;
        for (int32_t line = 0; line < block->size[AXIS_Y]; line += lines) {
            struct tiles tiles = script_result_tiles(script, block, line, page);
            tiles.address += group / TILE_GROUPS * format_page_bytes(FORMAT_BFP8_B);
            if (part_of_window(script, &folds, line) == PART_LAST)
                add_run_to_tiles(script, &folds, line, tiles);
        }
    }
}

/* Its tracks are the block's columns, and its outputs the lines. */
static void add_one_fold(struct script *script, const struct box *block, struct l1_box from,
                         struct l1_box to)
{
    const struct pool_plan *plan = script->plan;
    const struct pool_axis *down = &plan->problem->axes[AXIS_Y],
                           *across = &plan->problem->axes[AXIS_X];
    const struct pool_mean *mean = plan->problem->mean;
    const struct folds formats = {.from_format = pool_tap_format(plan, PATH_SFPSWAP),
                                  .to_format = pool_result_format(plan, PATH_SFPSWAP)};
    uint32_t row_bytes = pool_row_bytes(formats.from_format),
             taps = pool_window_taps(plan->problem);
    uint32_t pixel_bytes = from.pitch.pixel * row_bytes, line_bytes = from.pitch.line * row_bytes;
    struct pool_fold fold = {.taps = taps,
                             .tracks = block->size[AXIS_X],
                             .groups = plan->groups,
                             .pieces = pool_chunk_tracks(plan->groups),
                             .values = kind_of_values(script, true),
                             .carries = pool_carries(plan->problem, script->layout, AXIS_X),
                             .narrows = formats.to_format != FORMAT_FP32,
                             .factor = mean ? reciprocal((double)(mean->divisor ?: taps)) : 0,
                             .row_bytes = row_bytes,
                             .line_taps = across->kernel,
                             .line_step = down->dilation * line_bytes,
                             .tap_step = across->dilation * pixel_bytes,
                             .track_step = plan->block[AXIS_X] > 1 ? across->stride * pixel_bytes
                                                                   : pixel_bytes,
                             .from = {from.address},
                             .to = {to.address},
                             .outputs = block->size[AXIS_Y],
                             .from_step = down->stride * line_bytes,
                             .to_step = to.pitch.line * pool_row_bytes(formats.to_format)};
    set_up(script, &formats, &fold, POOL_FOLD);
    script_command(script, POOL_FOLD, &fold, sizeof fold);
    script_sync(script, SYNC_POP_INPUT);
}

/*
 * Folds to tiles must come before the other folds down, for two reasons. They resume from values
 * that the others overwrite. And the others may leave indices in Dst that the math thread is still
 * reading, which only the final barrier keeps the unpacker from overwriting.
 */
void script_folds(struct script *script, const struct box *block, const struct box *input,
                  const struct box *strip, struct l1_box from, uint32_t page)
{
    const struct pool_layout *layout = script->layout;
    if (layout->one_fold) {
        add_one_fold(script, block, from, script_result(script, block, VALUES, page));
        return;
    }
    add_folds(script, &(struct folds){.axis = AXIS_X,
                                      .block = block,
                                      .strip = strip,
                                      .from = {from.address},
                                      .to = {layout->partial[VALUES], layout->partial[INDICES]},
                                      .from_format = pool_tap_format(script->plan, PATH_SFPSWAP),
                                      .to_format = FORMAT_FP32,
                                      .from_pitch = from.pitch.pixel,
                                      .to_pitch = layout->partial_pitch.pixel,
                                      .tracks = strip->size[AXIS_Y],
                                      .track_pitch = from.pitch.line,
                                      .groups = script->plan->groups});
    script_sync(script, SYNC_POP_INPUT);
    script_barrier(script);
    bool line_begun = strip->at[AXIS_X] != input->at[AXIS_X];
    struct folds down = {.axis = AXIS_Y,
                         .block = block,
                         .strip = strip,
                         .from = {layout->partial[VALUES], layout->partial[INDICES]},
                         .to[INDICES] = layout->errors,
                         .from_format = FORMAT_FP32,
                         .to_format = pool_result_format(script->plan, PATH_SFPSWAP),
                         .from_pitch = layout->partial_pitch.line,
                         .to_pitch = layout->out.line,
                         .tracks = block->size[AXIS_X],
                         .track_pitch = layout->partial_pitch.pixel,
                         .first_strip = strip->at[AXIS_Y] == input->at[AXIS_Y] && !line_begun,
                         .line_begun = line_begun,
                         .line_ended = strip->at[AXIS_X] + strip->size[AXIS_X] ==
                                       input->at[AXIS_X] + input->size[AXIS_X],
                         .groups = script->plan->groups};
    for (int which = 0; which < pool_output_count(script->plan->problem); which++)
        down.to[which] = script_result(script, block, which, page).address;
    if (pool_packs_tiles(script->plan->problem, PATH_SFPSWAP)) {
        down.to[VALUES] = layout->result[VALUES];
        add_folds_to_tiles(script, &down, page);
    }
    add_folds(script, &down);
    if (pool_output_count(script->plan->problem) > 1)
        script_barrier(script);
}
