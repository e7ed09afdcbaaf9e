/* The start of a strip: the reader fetches its input, and the compute kernel decodes it. */
#include "host/ops/pool/moves.h"

/* ttsim's packers take only a power of two of them. */
static uint32_t pixels_to_pack(uint32_t needed)
{
    uint32_t pixels = 1;
    while (pixels < needed)
        pixels *= 2;
    return pixels;
}

/*
 * Whole pages come through `buffer`, unless they are in the core's own shard, and are decoded to
 * `to`. What they hold besides the run lands in the margins that layout.c leaves.
 */
static void load_pages(struct script *script, const struct tensor_box *in, struct l1_box to,
                       uint32_t buffer)
{
    uint32_t page_bytes = format_page_bytes(in->tensor->format);
    struct run run;
    for (uint32_t i = 0; find_run(in, &to.pitch, i, &run); i++) {
        while (run.count) {
            struct page_span span = take_page_span(script, in, to, &run);
            uint32_t local = local_pages(script, in->tensor, span.page, span.pages);
            uint32_t bytes = local ? 0 : span.pages * page_bytes;
            move_bytes(in, span.page, 0, buffer, bytes);
            convert_pages(script, local ?: buffer, span.pooled, span.pages,
                          to.pitch.plane ? pixels_to_pack(span.to) : 0);
            buffer += bytes;
        }
    }
}

/*
 * The strip as it lies in the core's own shard, if it is best pooled there. A single slide loads
 * several lines at once, and is faster on a copy whose lines do not share banks of L1. The copy is
 * free once the reader is ahead.
 */
static struct l1_box in_place(const struct script *script, const struct tensor_box *in)
{
    const struct box *box = in->box;
    struct l1_box local = local_box(script, in);
    bool inside =
        box->at[AXIS_Y] >= 0 && (int64_t)box->at[AXIS_Y] + box->size[AXIS_Y] <= in->height;
    bool in_reach = pool_slide_can_reach(box->size[AXIS_Y], local.pitch.line) &&
                    (!script->layout->one_slide || pool_loads_columns(in->problem, local.pitch));
    bool faster = !script->layout->one_slide || !pool_loads_runs(in->problem) || script->starting;
    local.address = inside && in_reach && faster ? local.address : 0;
    return local;
}

struct l1_box script_load(struct script *script, const struct box *strip, uint32_t page)
{
    const struct pool_problem *problem = script->plan->problem;
    const struct pool_layout *layout = script->layout;
    struct tensor_box in = {.problem = problem,
                            .tensor = &problem->input,
                            .box = strip,
                            .height = problem->axes[AXIS_Y].size,
                            .width = problem->axes[AXIS_X].size,
                            .moves = &script->lists[SCRIPT_READS]};
    struct run first;
    if (pool_keeps_parity(problem) && find_run(&in, &layout->in, 0, &first))
        page += first.first % 2 * pool_row_bytes(in.tensor->format);
    struct l1_box local = in_place(script, &in), copy = {page, layout->in};
    struct l1_box decoded = {layout->decoded, layout->in};
    begin_page(script, PAGE_IN);
    if (local.address)
        return local;
    if (!pool_moves_in_pages(in.tensor))
        move_rows(&in, copy);
    if (!layout->decoded)
        return copy;

    enum pool_op op = layout->in.plane         ? POOL_TO_PLANES
                      : pool_is_tiled(problem) ? POOL_UNTILIZE
                                               : POOL_COPY;
    set_up_conversion(script, op, in.tensor->format, pool_path_format(script->path), &layout->in);
    if (pool_moves_in_pages(in.tensor))
        load_pages(script, &in, decoded, page);
    else
        convert_box(script, page, decoded.address, strip, &layout->in);
    script_barrier(script);
    return decoded;
}
