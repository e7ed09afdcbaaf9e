/* Places a path's buffers in L1. The two paths never run together, so theirs overlap. */
#include "host/ops/pool/plan.h"

enum { MOST_INPUT_PAGES = 8 };

/* Lines shorter than this stay joined even if they conflict: one transfer each would cost more. */
enum { SHORT_LINE_ROWS = 64 };

struct placer {
    const struct pool_plan *plan;
    const struct pool_problem *problem;
    struct pool_layout *layout;
    enum pool_path path;
    uint32_t row_bytes; /* of a face row, in the format that is pooled */
    uint64_t end;
};

static uint32_t take(struct placer *placer, uint64_t bytes)
{
    uint64_t address = placer->end;
    uint32_t alignment = placer->problem->chip->dram_read_alignment;
    placer->end += pool_divide_up(bytes, alignment) * alignment;
    return address;
}

static struct pool_pages take_pages(struct placer *placer, uint32_t count, uint64_t bytes)
{
    return (struct pool_pages){take(placer, count * bytes), bytes, count};
}

/* Whether a line of a block is one run in its tensor. Tiles come in runs of pixels in any case. */
static bool has_whole_pixels(const struct pool_plan *plan)
{
    return pool_is_tiled(plan->problem) || plan->groups == plan->problem->groups;
}

/* Face rows of one load that lie in the same banks of L1 unpack at half speed. One of bf16 takes
 * two banks. */
static uint32_t without_conflicts(const struct placer *placer, uint32_t pitch)
{
    const struct pool_problem *problem = placer->problem;
    return pitch + (pool_loads_runs(problem) && pitch % (problem->chip->l1_banks / 2) == 0);
}

/* Decoding a whole page writes up to this many face rows before a run, or after it. */
static uint32_t page_margin(const struct pool_problem *problem, uint32_t pixel_pitch)
{
    return pool_is_tiled(problem) ? (TILE_SIDE - 1) * pixel_pitch : PAGE_ROWS - 1;
}

int32_t pool_input_size(const struct pool_plan *plan, const struct pool_layout *layout, int which)
{
    const struct pool_axis *axis = &plan->problem->axes[which];
    int64_t span = pool_span(axis, plan->block[which]);
    /* A single slide has its padding above and below in L1, as copies of the edge lines. */
    if (which == AXIS_Y && layout->one_slide)
        return pool_min(span, INT32_MAX);
    /* If there are only two blocks, the image's edge cuts each of them short. */
    int64_t second = (int64_t)plan->block[which] * axis->stride - axis->padding;
    if (plan->counts[which] == 2)
        span = pool_min(span, pool_max(span - axis->padding, axis->size - second));
    /* So that whole lines can be joined, they include any pixels that no window reaches. */
    bool whole = which == AXIS_X && plan->block[which] == axis->outputs && axis->outputs > 1;
    return whole ? axis->size : pool_min(span, axis->size);
}

struct pool_traffic pool_traffic(const struct pool_plan *plan, const struct tensor *tensor,
                                 const struct pool_pitch *pitch, const int32_t *size)
{
    uint64_t lines = size[AXIS_Y], pixels = lines * size[AXIS_X];
    uint64_t runs = pitch->joined ? 1 : has_whole_pixels(plan) ? lines : pixels;
    if (!pool_moves_in_pages(tensor))
        return (struct pool_traffic){runs, pixels * plan->groups * pool_row_bytes(tensor->format)};
    uint64_t pages =
        pool_is_tiled(plan->problem)
            ? pool_divide_up(pixels / runs + TILE_SIDE - 1, TILE_SIDE) * plan->groups / TILE_GROUPS
            : pool_divide_up(pixels / runs * plan->groups + PAGE_ROWS - 1, PAGE_ROWS);
    return (struct pool_traffic){runs, runs * pages * format_page_bytes(tensor->format)};
}

/* What a box takes in a buffer's page. It is rounded up, since conversions work on 1,024 values. */
static uint64_t bytes_in_page(const struct pool_plan *plan, const struct tensor *tensor,
                              const struct pool_pitch *pitch, const int32_t *size)
{
    if (pool_moves_in_pages(tensor))
        return pool_traffic(plan, tensor, pitch, size).bytes;
    return pool_divide_up((uint64_t)size[AXIS_Y] * pitch->line, PAGE_ROWS) *
           format_page_bytes(tensor->format);
}

/* What a fold may pack past the end of so many face rows. */
static uint64_t overrun(const struct placer *placer, uint64_t rows)
{
    return placer->path == PATH_SFPSWAP ? pool_min((int64_t)rows, CHUNK_ROWS) : 0;
}

/*
 * Room for a box of a tensor in the form that is pooled. Conversions work on whole pages, so it has
 * a margin after it, and before it too if those are the tensor's own.
 */
static uint32_t take_box(struct placer *placer, const struct tensor *tensor,
                         const struct pool_pitch *pitch, uint64_t lines)
{
    uint64_t after = page_margin(placer->problem, pitch->pixel) * placer->row_bytes;
    uint64_t before = pool_moves_in_pages(tensor) ? after : 0;
    uint64_t rows = pool_max(lines * pitch->line, (int64_t)placer->plan->groups * pitch->plane);
    return take(placer, before + rows * placer->row_bytes + after) + before;
}

/* Each run needs a margin if it is decoded from pages, and on the GMPOOL path no conflicts. */
static struct pool_pitch input_pitch(const struct placer *placer)
{
    const struct pool_problem *problem = placer->problem;
    const struct pool_axis *down = &problem->axes[AXIS_Y], *across = &problem->axes[AXIS_X];
    bool paged = pool_moves_in_pages(&problem->input), whole = has_whole_pixels(placer->plan);
    bool copies_edges = placer->layout->one_slide && pool_overhangs(down);
    int32_t width = placer->layout->strip[AXIS_X];
    uint32_t pixel = placer->plan->groups;
    if (paged && !whole)
        pixel += page_margin(problem, pixel);
    if (placer->path == PATH_GMPOOL && pool_is_tiled(problem) && pixel > HALF_GROUPS)
        pixel = without_conflicts(placer, pixel);
    if (pool_keeps_parity(problem))
        pixel += (pixel ^ problem->groups) & 1;
    uint32_t line = width * pixel;
    if (pool_keeps_parity(problem))
        line += (line ^ across->size * problem->groups) & 1;
    bool joined = whole && !copies_edges && placer->plan->block[AXIS_X] == across->outputs &&
                  width == across->size;
    if (paged && whole && !joined)
        line += page_margin(problem, pixel);
    if (placer->path == PATH_GMPOOL && !(joined && (paged || line < SHORT_LINE_ROWS))) {
        joined &= line == without_conflicts(placer, line);
        line = without_conflicts(placer, line);
    }
    return (struct pool_pitch){pixel, line, .joined = joined};
}

/*
 * Tiles are decoded faster to a plane for each group, if the unpacker can then step from one to the
 * next. A plane has all lines if they are joined, and otherwise each line has its own planes.
 */
static void prefer_planes(const struct placer *placer, struct pool_pitch *pitch)
{
    const struct pool_layout *layout = placer->layout;
    uint32_t width = layout->strip[AXIS_X], lines = pitch->joined ? layout->strip[AXIS_Y] : 1;
    uint32_t plane = lines * width + page_margin(placer->problem, 1);
    uint32_t rows = placer->plan->groups * plane;
    uint32_t line = pitch->joined ? width : without_conflicts(placer, rows);
    /* In a slide to tiles, neighbouring rings are a tile apart. */
    bool to_tiles = layout->one_slide && pool_packs_tiles(placer->problem, PATH_GMPOOL);
    if (plane * (to_tiles ? TILE_GROUPS : 1) <= SLIDE_MAX_PLANE && rows <= SLIDE_MAX_ROWS)
        *pitch = (struct pool_pitch){1, line, pitch->joined, plane};
}

static void lay_out_input(struct placer *placer)
{
    const struct tensor *input = &placer->problem->input;
    struct pool_layout *layout = placer->layout;
    layout->in = input_pitch(placer);
    if (placer->path == PATH_GMPOOL && pool_is_tiled(placer->problem) &&
        pool_loads_runs(placer->problem))
        prefer_planes(placer, &layout->in);
    bool decodes =
        pool_moves_in_pages(input) || input->format != pool_tap_format(placer->plan, placer->path);
    layout->decoded = decodes ? take_box(placer, input, &layout->in, layout->strip[AXIS_Y]) : 0;
}

/*
 * The results of the first axis; returns their face rows. Slides go down first, and leave them line
 * by line. Folds go across first, and leave them column by column.
 */
static uint64_t lay_out_partial(struct placer *placer)
{
    const struct pool_plan *plan = placer->plan;
    struct pool_layout *layout = placer->layout;
    uint64_t rows = 0;
    if (placer->path == PATH_SFPSWAP && !layout->one_fold) {
        layout->partial_pitch.line = plan->groups;
        layout->partial_pitch.pixel = layout->strip[AXIS_Y] * plan->groups;
        rows = (uint64_t)plan->block[AXIS_X] * layout->partial_pitch.pixel;
    } else if (placer->path == PATH_GMPOOL && !layout->one_slide) {
        layout->partial_pitch.pixel = without_conflicts(placer, plan->groups);
        layout->partial_pitch.line = layout->strip[AXIS_X] * layout->partial_pitch.pixel;
        rows = (uint64_t)plan->block[AXIS_Y] * layout->partial_pitch.line;
    }
    for (int which = 0; which < pool_output_count(placer->problem); which++)
        layout->partial[which] = take(placer, (rows + overrun(placer, rows)) * placer->row_bytes);
    return rows;
}

static void lay_out_output(struct placer *placer, bool many_blocks)
{
    const struct pool_plan *plan = placer->plan;
    const struct pool_problem *problem = placer->problem;
    struct pool_layout *layout = placer->layout;
    uint32_t pixel = plan->groups;
    if (placer->path == PATH_GMPOOL && pool_is_tiled(problem))
        pixel = without_conflicts(placer, pixel);
    bool whole_lines = plan->block[AXIS_X] == problem->axes[AXIS_X].outputs;
    layout->out = (struct pool_pitch){pixel, plan->block[AXIS_X] * pixel,
                                      .joined = whole_lines && has_whole_pixels(plan)};
    uint64_t bytes = 0;
    for (int which = 0; which < pool_output_count(problem); which++) {
        const struct tensor *output = &problem->outputs[which];
        struct pool_pitch pitch = pool_out_pitch(layout, which);
        bool kept =
            (which == VALUES && layout->tiles_by_line) || pool_encodes(plan, placer->path, which);
        layout->result[which] =
            kept ? take_box(placer, output, &layout->out, plan->block[AXIS_Y]) : 0;
        layout->indices_offset = bytes;
        bytes += bytes_in_page(plan, output, &pitch, plan->block);
        if (!kept && !layout->in_strips && !pool_moves_in_pages(output))
            bytes += overrun(placer, (uint64_t)plan->block[AXIS_Y] * pitch.line) *
                     pool_row_bytes(output->format);
    }
    if (problem->mean && layout->in_strips)
        layout->errors =
            take(placer, (uint64_t)plan->block[AXIS_Y] * layout->out.line * placer->row_bytes);
    layout->out_pages = take_pages(placer, many_blocks ? POOL_OUT_PAGES : 1, bytes);
}

/* Spare room lets the reader run further ahead, which evens out the NoC's bad moments. */
static void take_input_pages(struct placer *placer, bool many_blocks)
{
    const struct pool_problem *problem = placer->problem;
    struct pool_layout *layout = placer->layout;
    int64_t bytes = bytes_in_page(placer->plan, &problem->input, &layout->in, layout->strip);
    if (pool_keeps_parity(problem))
        bytes += problem->chip->dram_read_alignment;
    int64_t spare = (int64_t)pool_l1_end(problem) - problem->script_room - (int64_t)placer->end;
    uint32_t count = pool_min(pool_max(spare / 2 / bytes, 2), MOST_INPUT_PAGES);
    layout->in_pages = take_pages(placer, many_blocks ? count : 1, bytes);
}

/* Whether the unpacker's counters can address all of a strip, and of its partial results. */
static bool is_in_reach(const struct placer *placer, uint64_t partial_rows)
{
    const struct pool_layout *layout = placer->layout;
    uint64_t lines = layout->strip[AXIS_Y];
    if (placer->path == PATH_GMPOOL)
        return pool_slide_can_reach(lines, layout->in.line) &&
               (!layout->one_slide || pool_loads_columns(placer->problem, layout->in)) &&
               layout->partial_pitch.pixel <= SLIDE_MAX_PITCH && partial_rows <= SLIDE_MAX_ROWS;
    if (layout->one_fold)
        return placer->plan->block[AXIS_X] == 1 ||
               (uint64_t)placer->problem->axes[AXIS_X].stride * layout->in.pixel <= FOLD_MAX_PITCH;
    return (lines == 1 || layout->in.line <= FOLD_MAX_PITCH) &&
           (placer->plan->block[AXIS_X] == 1 || layout->partial_pitch.pixel <= FOLD_MAX_PITCH);
}

bool pool_lay_out(struct pool_plan *plan, enum pool_path path)
{
    struct pool_layout *layout = &plan->layouts[path];
    struct placer placer = {plan,
                            plan->problem,
                            layout,
                            path,
                            pool_row_bytes(pool_path_format(path)),
                            plan->problem->l1.address};
    /* This keeps every pitch well within 32 bits. */
    if ((double)layout->strip[AXIS_Y] * layout->strip[AXIS_X] * plan->groups * FACE_SIDE >
        plan->problem->l1.size)
        return false;

    /* The copies of an edge line would not lie as it does. */
    const struct pool_axis *axes = plan->problem->axes;
    if (layout->one_slide && pool_overhangs(&axes[AXIS_Y]) && pool_keeps_parity(plan->problem) &&
        axes[AXIS_X].size * plan->problem->groups % 2)
        return false;

    bool many_blocks = pool_blocks_a_core(plan) > 1;
    layout->in_strips = layout->strip[AXIS_Y] < pool_input_size(plan, layout, AXIS_Y) ||
                        layout->strip[AXIS_X] < pool_input_size(plan, layout, AXIS_X);
    /* A packer cannot keep a face open from one strip to the next. */
    layout->tiles_by_line = layout->in_strips && pool_packs_tiles(plan->problem, path);
    lay_out_input(&placer);
    uint64_t partial_rows = lay_out_partial(&placer);
    lay_out_output(&placer, many_blocks);
    if (path == PATH_GMPOOL)
        layout->nan_check = take(&placer, NAN_CHECK_ROWS * placer.row_bytes);
    take_input_pages(&placer, many_blocks || layout->in_strips);
    layout->end = placer.end;
    return placer.end + plan->problem->script_room <= pool_l1_end(plan->problem) &&
           is_in_reach(&placer, partial_rows);
}
