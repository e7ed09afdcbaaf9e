/* Places an engine's buffers in L1. The two engines never run together, so theirs overlap. */
#include "host/lib/pool.h"

enum { BUFFER_ALIGNMENT = 32, DOUBLE_BUFFERED = 2 };

/* Rows this far apart, or a multiple of it, share banks of L1 and unpack at half speed. */
enum { CONFLICTING_PITCH = 8 };

/* A line shorter than this is not worth a transfer of its own. */
enum { SHORT_LINE_ROWS = 64 };

struct layout {
    struct pool_job *job;
    const struct pool_args *args;
    struct pool_plan *plan;
    enum pool_engine engine;
    uint32_t format, row_bytes; /* as the engine works */
    uint64_t end;
};

static uint32_t take(struct layout *layout, uint64_t bytes)
{
    uint64_t address = layout->end;
    layout->end += pool_divide_up(bytes, BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
    return address;
}

static bool is_tiled(const struct pool_args *args)
{
    return args->input.layout == LAYOUT_TILED;
}

/* Whether a line of a block is one run. */
static bool has_whole_pixels(const struct pool_args *args)
{
    return is_tiled(args) || args->block_groups == args->groups;
}

static uint32_t without_conflicts(uint32_t pitch)
{
    return pitch + (pitch % CONFLICTING_PITCH == 0);
}

/* The rows that a page can hold before a run, or after it. */
static uint32_t page_margin(const struct pool_args *args, uint32_t pixel_pitch)
{
    return is_tiled(args) ? (TILE_SIDE - 1) * pixel_pitch : PAGE_ROWS - 1;
}

uint32_t pool_input_size(const struct pool_args *args, const struct pool_plan *plan, int which)
{
    const struct pool_axis *axis = &args->axes[which];
    uint64_t span = pool_span(axis, args->block[which]);
    if (which == AXIS_Y && plan->one_sweep)
        return span;
    /* Whole lines may be joined, so a block of them takes what is left over too. */
    bool whole = which == AXIS_X && args->block[which] == axis->outputs && axis->outputs > 1;
    return whole ? (uint64_t)axis->size : pool_smaller(span, axis->size);
}

struct pool_traffic pool_traffic(const struct pool_args *args, const struct tensor *tensor,
                                 const struct pool_pitch *pitch, const int32_t *size)
{
    uint64_t pixels = (uint64_t)size[AXIS_Y] * size[AXIS_X], groups = args->block_groups;
    uint64_t runs = pitch->joined ? 1 : has_whole_pixels(args) ? (uint64_t)size[AXIS_Y] : pixels;
    uint64_t units = pixels / runs * groups;
    if (!pool_is_paged(tensor))
        return (struct pool_traffic){runs, units, runs * units * pool_row_bytes(tensor->format)};
    units = is_tiled(args) ? pool_divide_up(pixels / runs + TILE_SIDE - 1, TILE_SIDE) * groups / 2
                           : pool_divide_up(units + PAGE_ROWS - 1, PAGE_ROWS);
    return (struct pool_traffic){runs, units, runs * units * format_page_bytes(tensor->format)};
}

/* With a page to spare: rows are copied in whole pages, and read in whole chunks. */
static uint64_t bytes_in_buffer(const struct pool_args *args, const struct tensor *tensor,
                                const struct pool_pitch *pitch, const int32_t *size)
{
    if (pool_is_paged(tensor))
        return pool_traffic(args, tensor, pitch, size).bytes;
    return ((uint64_t)size[AXIS_Y] * pitch->line + PAGE_ROWS) * pool_row_bytes(tensor->format);
}

/* Room for a box as the engine has it, between margins for what whole pages reach. */
static uint32_t take_box(struct layout *layout, const struct pool_pitch *pitch, uint64_t lines)
{
    uint64_t margin = page_margin(layout->args, pitch->pixel) * layout->row_bytes;
    return take(layout, (lines * pitch->line + CHUNK_ROWS) * layout->row_bytes + 2 * margin) +
           margin;
}

static void take_buffer(struct layout *layout, uint32_t cb, uint32_t pages, uint64_t page_bytes)
{
    layout->job->cbs[cb] = (struct launch_cb){
        .address = take(layout, pages * page_bytes), .page_bytes = page_bytes, .pages = pages};
}

static struct pool_pitch input_pitch(const struct layout *layout)
{
    const struct pool_args *args = layout->args;
    const struct pool_axis *down = &args->axes[AXIS_Y], *across = &args->axes[AXIS_X];
    bool paged = pool_is_paged(&args->input), whole = has_whole_pixels(args);
    bool repeats = layout->plan->one_sweep &&
                   (down->padding || pool_span(down, down->outputs) > (uint64_t)down->size);
    uint32_t width = layout->plan->strip[AXIS_X], pixel = args->block_groups;
    if (paged && !whole)
        pixel += page_margin(args, pixel);
    uint32_t line = width * pixel;
    bool joined = whole && !repeats && args->block[AXIS_X] == across->outputs &&
                  width == (uint32_t)across->size;
    if (paged && whole && !joined)
        line += page_margin(args, pixel);
    if (layout->engine == ENGINE_GMPOOL && !(joined && (paged || line < SHORT_LINE_ROWS))) {
        joined &= line == without_conflicts(line);
        line = without_conflicts(line);
    }
    return (struct pool_pitch){pixel, line, joined};
}

static void lay_out_input(struct layout *layout, uint32_t pages)
{
    const struct pool_args *args = layout->args;
    struct pool_plan *plan = layout->plan;
    plan->in = input_pitch(layout);
    take_buffer(layout, POOL_CB_IN(layout->engine), pages,
                bytes_in_buffer(args, &args->input, &plan->in, plan->strip));
    bool decodes = pool_is_paged(&args->input) || args->input.format != layout->format;
    plan->decoded = decodes ? take_box(layout, &plan->in, plan->strip[AXIS_Y]) : 0;
}

/* GMPOOL goes down first and keeps the order of pixels; SFPSWAP goes across, column by column. */
static uint64_t lay_out_halfway(struct layout *layout)
{
    const struct pool_args *args = layout->args;
    struct pool_plan *plan = layout->plan;
    uint32_t groups = args->block_groups;
    uint64_t rows = 0;
    if (layout->engine == ENGINE_SFPSWAP) {
        plan->halfway = (struct pool_pitch){.pixel = plan->strip[AXIS_Y] * groups, .line = groups};
        rows = (uint64_t)args->block[AXIS_X] * plan->halfway.pixel + CHUNK_ROWS;
    } else if (!plan->one_sweep) {
        uint32_t pixel = without_conflicts(groups);
        plan->halfway = (struct pool_pitch){.pixel = pixel, .line = plan->strip[AXIS_X] * pixel};
        rows = (uint64_t)args->block[AXIS_Y] * plan->halfway.line;
    }
    plan->partial[0] = take(layout, rows * layout->row_bytes);
    plan->partial[1] = pool_has_indices(args) ? take(layout, rows * layout->row_bytes) : 0;
    return rows;
}

static void lay_out_output(struct layout *layout, uint32_t pages)
{
    const struct pool_args *args = layout->args;
    struct pool_plan *plan = layout->plan;
    uint32_t pixel = args->block_groups;
    if (layout->engine == ENGINE_GMPOOL && is_tiled(args))
        pixel = without_conflicts(pixel);
    bool whole_lines = args->block[AXIS_X] == args->axes[AXIS_X].outputs;
    plan->out = (struct pool_pitch){pixel, args->block[AXIS_X] * pixel,
                                    whole_lines && has_whole_pixels(args)};
    uint64_t page_bytes = 0;
    for (int which = 0; which <= pool_has_indices(args); which++) {
        const struct tensor *output = &args->outputs[which];
        bool encodes = pool_is_paged(output) || (!which && output->format != layout->format);
        plan->result[which] = encodes ? take_box(layout, &plan->out, args->block[AXIS_Y]) : 0;
        plan->indices_offset = page_bytes;
        page_bytes += bytes_in_buffer(args, output, &plan->out, args->block);
    }
    take_buffer(layout, POOL_CB_OUT(layout->engine), pages, page_bytes);
}

/* Whether the unpacker's counters and strides reach. */
static bool is_in_reach(const struct layout *layout, uint64_t halfway_rows)
{
    const struct pool_plan *plan = layout->plan;
    uint64_t lines = plan->strip[AXIS_Y];
    if (layout->engine == ENGINE_GMPOOL)
        return plan->in.line <= RING_MAX_PITCH && plan->halfway.pixel <= RING_MAX_PITCH &&
               lines * plan->in.line <= RING_MAX_ROWS && halfway_rows <= RING_MAX_ROWS;
    return layout->args->block_groups > CHUNK_ROWS / 2 ||
           ((lines == 1 || plan->in.line <= CHUNK_MAX_PITCH) &&
            (layout->args->block[AXIS_X] == 1 || plan->halfway.pixel <= CHUNK_MAX_PITCH));
}

bool pool_lay_out(struct pool_job *job, enum pool_engine engine)
{
    const struct pool_args *args = &job->args;
    uint32_t format = engine == ENGINE_GMPOOL ? FORMAT_BF16 : FORMAT_FP32;
    struct layout layout = {
        job, args, &job->args.plans[engine], engine, format, pool_row_bytes(format), L1_FREE_BASE};
    const int32_t *strip = layout.plan->strip;
    /* This keeps every pitch well within 32 bits. */
    if ((double)strip[AXIS_Y] * strip[AXIS_X] * args->block_groups * FACE_SIDE > L1_SIZE)
        return false;

    uint32_t pages = job->blocks > job->cores ? DOUBLE_BUFFERED : 1;
    bool in_strips = (uint32_t)strip[AXIS_Y] < pool_input_size(args, layout.plan, AXIS_Y) ||
                     (uint32_t)strip[AXIS_X] < pool_input_size(args, layout.plan, AXIS_X);
    lay_out_input(&layout, in_strips ? DOUBLE_BUFFERED : pages);
    uint64_t halfway_rows = lay_out_halfway(&layout);
    lay_out_output(&layout, pages);
    if (engine == ENGINE_GMPOOL) {
        take_buffer(&layout, POOL_CB_WATCH, 1, format_page_bytes(FORMAT_BF16));
        job->cbs[POOL_CB_VERDICT] = job->cbs[POOL_CB_WATCH]; /* only its counter is used */
    }
    return layout.end <= job->l1_end && is_in_reach(&layout, halfway_rows);
}
