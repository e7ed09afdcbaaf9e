/*
 * The end of a block: the compute kernel encodes its results, and the writer sends them to their
 * tensors. What belongs in the core's own shard is packed straight there where it can be.
 */
#include "host/ops/pool/moves.h"

static struct tensor_box in_output(const struct script *script, const struct box *block, int which)
{
    const struct pool_problem *problem = script->plan->problem;
    return (struct tensor_box){.problem = problem,
                               .tensor = &problem->outputs[which],
                               .box = block,
                               .height = problem->axes[AXIS_Y].outputs,
                               .width = problem->axes[AXIS_X].outputs};
}

/* Values and indices share a page of output. */
static uint32_t part_of_page(const struct pool_layout *layout, uint32_t page, int which)
{
    return page + (which == INDICES ? layout->indices_offset : 0);
}

struct l1_box script_result(const struct script *script, const struct box *block, int which,
                            uint32_t page)
{
    const struct pool_layout *layout = script->layout;
    struct tensor_box out = in_output(script, block, which);
    struct l1_box local = local_box(script, &out);
    if (local.address)
        return local;
    return (struct l1_box){layout->result[which] ?: part_of_page(layout, page, which), layout->out};
}

/* The first unit past the tensor's end. From there on is padding, which any block may write. */
static uint32_t end_of(const struct tensor_box *out)
{
    const struct pool_problem *problem = out->problem;
    return problem->images * out->height * out->width *
           (pool_is_tiled(problem) ? 1 : problem->groups);
}

/* ---- Tiles that the last slide or fold packs itself */

/* The address of a run's first tile, if its tiles are in the core's shard and no other run's. */
static uint32_t local_tiles(const struct script *script, const struct tensor_box *out,
                            struct run run)
{
    uint32_t end = run.first + run.count, across = out->problem->groups / TILE_GROUPS;
    uint32_t down = pool_divide_up(run.count, TILE_SIDE);
    /* A late write of the GMPOOL path, still on the NoC, could land on what a fall-back packs. */
    bool falling_back = script->path != script->plan->first_path;
    if (falling_back || run.first % TILE_SIDE || (end % TILE_SIDE && end != end_of(out)))
        return 0;
    return local_pages(script, out->tensor,
                       run.first / TILE_SIDE * across + out->box->group / TILE_GROUPS,
                       (down - 1) * across + out->box->groups / TILE_GROUPS);
}

/* Where a run's tiles go otherwise: each line has an equal part of the page. */
static uint32_t tiles_in_page(const struct script *script, uint32_t page, uint32_t run)
{
    uint32_t bytes = script->layout->indices_offset ?: script->layout->out_pages.bytes;
    return page + bytes / script->plan->block[AXIS_Y] * run;
}

struct tiles script_result_tiles(const struct script *script, const struct box *block,
                                 uint32_t line, uint32_t page)
{
    struct pool_pitch pitch = pool_out_pitch(script->layout, VALUES);
    struct tensor_box out = in_output(script, block, VALUES);
    struct run run;
    find_run(&out, &pitch, line, &run);
    uint32_t local = local_tiles(script, &out, run);
    uint32_t across = (local ? out.problem->groups : block->groups) / TILE_GROUPS;
    return (struct tiles){.address = local ?: tiles_in_page(script, page, line),
                          .step = across * format_page_bytes(FORMAT_BFP8_B),
                          .first_pixel = run.first % TILE_SIDE,
                          .lines = pitch.joined ? block->size[AXIS_Y] : 1};
}

/* ---- Storing */

/* Encodes the box at `from` into pages, and sends those. Without an address it is packed already.
 */
static void store_pages(struct script *script, const struct tensor_box *out, struct l1_box from,
                        uint32_t page)
{
    uint32_t page_bytes = format_page_bytes(out->tensor->format), buffer = page;
    bool packed = !from.address;
    struct run run;
    for (uint32_t i = 0; find_run(out, &from.pitch, i, &run); i++) {
        if (packed && local_tiles(script, out, run))
            continue;
        if (packed)
            buffer = tiles_in_page(script, page, i);
        while (run.count) {
            struct page_span span = take_page_span(script, out, from, &run);
            bool whole = !span.from &&
                         (span.to % units_in_page(out->problem) == 0 || run.first == end_of(out));
            uint32_t local =
                whole && !packed ? local_pages(script, out->tensor, span.page, span.pages) : 0;
            uint32_t bytes = local ? 0 : span.pages * page_bytes;
            if (!packed)
                convert_pages(script, span.pooled, local ?: buffer, span.pages, 0);
            if (whole)
                move_bytes(out, span.page, 0, buffer, bytes);
            else
                move_page_parts(out, span, buffer);
            buffer += bytes;
        }
    }
}

static void store_result(struct script *script, const struct box *block, int which, uint32_t page)
{
    const struct pool_layout *layout = script->layout;
    struct tensor_box out = in_output(script, block, which);
    if (local_box(script, &out).address)
        return;
    out.moves = &script->lists[SCRIPT_WRITES];
    bool encodes = pool_encodes(script->plan, script->path, which);
    struct l1_box result = {encodes ? layout->result[which] : 0, pool_out_pitch(layout, which)};
    if (encodes)
        set_up_conversion(script, pool_is_tiled(out.problem) ? POOL_TILIZE : POOL_COPY,
                          pool_path_format(script->path), out.tensor->format, &result.pitch);
    if (pool_moves_in_pages(out.tensor)) {
        store_pages(script, &out, result, page);
        return;
    }
    if (encodes)
        convert_box(script, result.address, page, block, &result.pitch);
    move_rows(&out, (struct l1_box){page, layout->out});
}

void script_store(struct script *script, const struct box *block, uint32_t page)
{
    const struct pool_problem *problem = script->plan->problem;
    begin_page(script, PAGE_OUT);
    if (pool_encodes(script->plan, script->path, VALUES))
        script_barrier(script);
    for (int which = 0; which < pool_output_count(problem); which++)
        store_result(script, block, which, part_of_page(script->layout, page, which));
}
