/* The fp32 path's commands for a strip; ckernels/maxpool/sfpswap.h carries them out. */
#include <string.h>

#include "host/lib/pool_script.h"

enum { ROW_BYTES = FACE_SIDE * sizeof(float) };

/* Pooling along one axis. Pitches are from one pixel to the next along it, but for the lanes'. */
struct passes {
    int which;
    const struct box *block, *strip;
    uint32_t from[2], to[2];
    uint32_t from_pitch, to_pitch, lanes, lane_pitch;
    bool first_strip; /* of the block */
    bool line_begun;  /* an earlier strip had a piece of the same line */
};

/* The first of the taps `tap`, `tap + step` and so on that is not before `start`. */
static int32_t tap_from(int32_t tap, int32_t step, int32_t start)
{
    return tap < start ? tap + (int32_t)pool_divide_up(start - tap, step) * step : tap;
}

/* For the part of one window that the strip has. */
static struct pool_pass pass_for(const struct script *script, const struct passes *passes,
                                 int32_t output)
{
    int which = passes->which;
    const struct pool_axis *axes = script->plan->problem->axes, *axis = &axes[which];
    int32_t start = passes->strip->at[which], step = axis->dilation;
    int32_t window = first_tap(axis, passes->block->at[which] + output);
    int32_t end = pool_min(window + pool_span(axis, 1), start + passes->strip->size[which]);
    int32_t first = tap_from(window, step, 0), tap = tap_from(window, step, start);
    uint32_t index_scale = which == AXIS_Y ? axes[AXIS_X].size : 1;
    uint32_t taps = tap < end ? pool_divide_up(end - tap, step) : 0;
    /* Without taps the index is that of the first that is not padding, as in torch. */
    struct pool_pass pass = {.command = {POOL_PASS, sizeof pass},
                             .taps = taps,
                             .lanes = passes->lanes,
                             .groups = script->plan->groups,
                             .pieces = pool_chunk_pieces(script->plan->groups),
                             .raw = which == AXIS_X,
                             .resumes = which == AXIS_Y && (passes->line_begun || first < start),
                             .tap_step = step * passes->from_pitch * ROW_BYTES,
                             .lane_step = passes->lane_pitch * ROW_BYTES,
                             .tap_index_step = step * index_scale,
                             .index = (taps ? tap : first) * index_scale,
                             .outputs = 1};
    for (int kind = VALUES; kind <= INDICES; kind++) {
        uint32_t from = passes->from[kind], to = passes->to[kind];
        pass.from[kind] = from ? from + (tap - start) * passes->from_pitch * ROW_BYTES : 0;
        pass.to[kind] = to ? to + output * passes->to_pitch * ROW_BYTES : 0;
    }
    return pass;
}

/* Makes `next` one more output of `run`, if it is alike and as far on as the others are apart. */
static bool extend(struct pool_pass *run, const struct pool_pass *next)
{
    uint32_t from = next->from[VALUES] - run->from[VALUES], index = next->index - run->index;
    uint32_t to = next->to[VALUES] - run->to[VALUES], count = run->outputs;
    if (memcmp(run, next, offsetof(struct pool_pass, from)) != 0)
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

static void add_passes(struct script *script, const struct passes *passes)
{
    uint32_t rows = pool_min(script->plan->groups, CHUNK_ROWS);
    struct pool_pass run = {0};
    for (int32_t output = 0; output <= passes->block->size[passes->which]; output++) {
        bool ended = output == passes->block->size[passes->which];
        struct pool_pass next = ended ? (struct pool_pass){0} : pass_for(script, passes, output);
        bool untouched = !next.taps && passes->which == AXIS_Y && !passes->first_strip;
        if (!ended && (untouched || extend(&run, &next)))
            continue;
        if (run.outputs) {
            script_set_up(script, (struct pool_setup){.op = POOL_PASS,
                                                      .from_format = FORMAT_FP32,
                                                      .to_format = FORMAT_FP32,
                                                      .rows = rows,
                                                      .in_pitch = passes->lane_pitch,
                                                      .out_pitch = rows,
                                                      .ring_pitch = 1});
            script_command(script, POOL_PASS, &run, sizeof run);
        }
        run = next;
    }
}

/* The second barrier also keeps the unpacker from a result that math still carries in Dst. */
void script_passes(struct script *script, const struct box *block, const struct box *input,
                   const struct box *strip, struct placed from, const struct placed *to)
{
    const struct pool_layout *layout = script->layout;
    add_passes(script, &(struct passes){.which = AXIS_X,
                                        .block = block,
                                        .strip = strip,
                                        .from = {from.address},
                                        .to = {layout->partial[VALUES], layout->partial[INDICES]},
                                        .from_pitch = from.pitch.pixel,
                                        .to_pitch = layout->halfway.pixel,
                                        .lanes = strip->size[AXIS_Y],
                                        .lane_pitch = from.pitch.line});
    script_sync(script, SYNC_POP_INPUT);
    script_barrier(script);
    bool line_begun = strip->at[AXIS_X] != input->at[AXIS_X];
    add_passes(script, &(struct passes){.which = AXIS_Y,
                                        .block = block,
                                        .strip = strip,
                                        .from = {layout->partial[VALUES], layout->partial[INDICES]},
                                        .to = {to[VALUES].address, to[INDICES].address},
                                        .from_pitch = layout->halfway.line,
                                        .to_pitch = to[VALUES].pitch.line,
                                        .lanes = block->size[AXIS_X],
                                        .lane_pitch = layout->halfway.pixel,
                                        .first_strip =
                                            strip->at[AXIS_Y] == input->at[AXIS_Y] && !line_begun,
                                        .line_begun = line_begun});
    script_barrier(script);
}
