/* The bf16 path's commands for a block; ckernels/maxpool/gmpool.h carries them out. */
#include "host/lib/pool_script.h"

enum { ROW_BYTES = FACE_SIDE * sizeof(uint16_t), PAIR = 2 * QUAD };

/* `count` places, and the rows from one to the next in the source and in the result. */
struct walk {
    uint32_t count, from_pitch, to_pitch;
};

/* Windows slide along `steps`, on each of `lanes`, for `width` rows side by side. */
struct sweeps {
    uint32_t from, to;
    struct walk steps, lanes; /* steps.from_pitch is from one tap to the next */
    uint32_t width;
    const struct pool_axis *axis;
    int32_t inside, taps;             /* of the first window from the box's start, and in the box */
    uint32_t tap_rows, tap_row_pitch; /* a tap may be several rows, across the sweep */
    bool watched;
};

union command {
    struct pool_sweep sweep;
    uint8_t room[sizeof(struct pool_sweep) + RING_ROWS * sizeof(struct pool_load)];
};

static struct pool_load load_of(uint32_t rows, uint32_t row, uint32_t slot)
{
    return (struct pool_load){UNPACK_LENGTH(rows), SEEK_SLOT(slot), SEEK_TAP(row)};
}

/* The first window's taps take the slots from 0 on, and its padding the rest. Returns the count. */
static int load_first_window(const struct sweeps *sweeps, struct pool_load *loads)
{
    int32_t kernel = sweeps->axis->kernel, inside = sweeps->inside, even = inside & ~1, count = 0;
    if (sweeps->tap_rows == 1 && inside <= sweeps->taps && 2 * inside > kernel) {
        /* One UNPACR can run along the sweep, and any of its taps can stand for the padding. */
        if (inside < kernel)
            loads[count++] = load_of(kernel - even, 0, even);
        loads[count++] = load_of(inside, 0, 0);
        return count;
    }
    for (; count < kernel; count++) {
        uint32_t tap = count < inside ? pool_min(count, sweeps->taps - 1) : 0;
        loads[count] = load_of(sweeps->tap_rows, tap * sweeps->steps.from_pitch, count);
    }
    return count;
}

static struct pool_sweep describe_steps(const struct sweeps *sweeps)
{
    uint32_t kernel = sweeps->axis->kernel, stride = sweeps->axis->stride;
    uint32_t pitch = sweeps->steps.from_pitch, fresh = pool_min(stride, kernel);
    return (struct pool_sweep){.steps = sweeps->steps.count,
                               .watch_period = sweeps->watched ? kernel / fresh : 0,
                               .fresh = fresh,
                               .tap_pitch = pitch,
                               .skip_pitch = (stride - fresh) * pitch,
                               .next_tap = SEEK_TAP((sweeps->inside + stride - fresh) * pitch),
                               .last_tap = SEEK_TAP((sweeps->taps - 1) * pitch),
                               .next_slot = SEEK_SLOT(sweeps->inside % kernel),
                               .end_slot = SEEK_SLOT(kernel),
                               .length = UNPACK_LENGTH(sweeps->tap_rows)};
}

/* The pairs start at `row` of `lane`. The second quad of each is `bank` on from the first. */
static void add_pairs(struct script *script, const struct sweeps *sweeps, uint32_t lane,
                      uint32_t row, struct walk pairs, struct walk bank, uint32_t first_rings)
{
    union command command;
    struct pool_sweep *sweep = &command.sweep;
    if (!pairs.count)
        return;
    *sweep = describe_steps(sweeps);
    sweep->pairs = pairs.count;
    sweep->rings[0] = first_rings;
    sweep->rings[1] = bank.count;
    sweep->from = sweeps->from + (lane * sweeps->lanes.from_pitch + row) * ROW_BYTES;
    sweep->pair_pitch = pairs.from_pitch;
    sweep->bank_pitch = bank.from_pitch;
    sweep->to = sweeps->to + (lane * sweeps->lanes.to_pitch + row) * ROW_BYTES;
    sweep->pair_step = pairs.to_pitch * ROW_BYTES;
    sweep->bank_step = bank.to_pitch * ROW_BYTES;
    script_command(script, POOL_SWEEP, sweep,
                   sizeof *sweep + load_first_window(sweeps, sweep->loads) * sizeof *sweep->loads);
}

/* The banks must take turns: they share the last lane's steps or its rings, or both do its one. */
static void add_odd_lane(struct script *script, struct sweeps sweeps, uint32_t row, uint32_t rings)
{
    struct walk *steps = &sweeps.steps, bank = {rings - rings / 2, rings / 2, rings / 2};
    uint32_t first_rings = pool_max(rings / 2, 1);
    if (pool_splits_lane(sweeps.axis, steps->count)) {
        steps->count /= 2;
        first_rings = rings;
        bank = (struct walk){rings, steps->count * sweeps.axis->stride * steps->from_pitch,
                             steps->count * steps->to_pitch};
    }
    add_pairs(script, &sweeps, sweeps.lanes.count - 1, row, (struct walk){.count = 1}, bank,
              first_rings);
}

/* Eight rows side by side are a pair. Four or fewer that are left pair up with the next lane's. */
static void add_sweeps(struct script *script, const struct sweeps *sweeps)
{
    struct walk lanes = sweeps->lanes, along = {sweeps->width / PAIR, PAIR, PAIR};
    struct walk beside = {QUAD, QUAD, QUAD};
    uint32_t rest = sweeps->width % PAIR, rest_row = sweeps->width - rest;
    script_set_up(script, (struct pool_setup){.op = POOL_SWEEP,
                                              .from_format = FORMAT_BF16,
                                              .to_format = FORMAT_BF16,
                                              .rows = sweeps->tap_rows,
                                              .row_pitch = sweeps->tap_row_pitch,
                                              .in_pitch = 1,
                                              .out_pitch = pool_slot_rows(sweeps->tap_rows),
                                              .pack_pitch = sweeps->steps.to_pitch,
                                              .taps = sweeps->axis->kernel});
    for (uint32_t lane = 0; lanes.count < along.count && lane < lanes.count; lane++)
        add_pairs(script, sweeps, lane, 0, along, beside, QUAD);
    for (uint32_t row = 0; lanes.count >= along.count && row < rest_row; row += PAIR)
        add_pairs(script, sweeps, 0, row, lanes, beside, QUAD);
    if (rest > QUAD) {
        add_pairs(script, sweeps, 0, rest_row, lanes, (struct walk){rest - QUAD, QUAD, QUAD}, QUAD);
    } else if (rest) {
        add_pairs(script, sweeps, 0, rest_row,
                  (struct walk){lanes.count / 2, 2 * lanes.from_pitch, 2 * lanes.to_pitch},
                  (struct walk){rest, lanes.from_pitch, lanes.to_pitch}, rest);
        if (lanes.count % 2)
            add_odd_lane(script, *sweeps, rest_row, rest);
    }
}

static struct sweeps sweeps_along(const struct script *script, int which, const struct box *block,
                                  const struct box *input, struct placed from, struct placed to)
{
    const struct pool_axis *axis = &script->plan->problem->axes[which];
    struct walk walks[AXES] = {{block->size[AXIS_Y], from.pitch.line, to.pitch.line},
                               {block->size[AXIS_X], from.pitch.pixel, to.pitch.pixel}};
    return (struct sweeps){.from = from.address,
                           .to = to.address,
                           .steps = walks[which],
                           .lanes = walks[!which],
                           .width = block->groups,
                           .axis = axis,
                           .inside =
                               axis->kernel + first_tap(axis, block->at[which]) - input->at[which],
                           .taps = input->size[which],
                           .tap_rows = 1,
                           .tap_row_pitch = walks[which].from_pitch,
                           .watched = true};
}

/* A window that fits a ring takes one sweep, whose taps are columns. Any other takes two. */
void script_sweeps(struct script *script, const struct box *block, const struct box *input,
                   struct placed from, struct placed to)
{
    const struct pool_layout *layout = script->layout;
    const struct pool_axis *vertical = &script->plan->problem->axes[AXIS_Y];
    if (layout->one_sweep) {
        struct sweeps across = sweeps_along(script, AXIS_X, block, input, from, to);
        across.lanes.from_pitch *= vertical->stride;
        across.tap_rows = vertical->kernel;
        across.tap_row_pitch = vertical->kernel > 1 ? from.pitch.line : from.pitch.pixel;
        add_sweeps(script, &across);
        script_sync(script, SYNC_POP_INPUT);
        return;
    }
    struct placed halfway = {layout->partial[VALUES], layout->halfway};
    struct sweeps down = sweeps_along(script, AXIS_Y, block, input, from, halfway);
    down.lanes.count = input->size[AXIS_X];
    if (from.pitch.pixel == down.width && halfway.pitch.pixel == down.width) {
        /* Pixels lie end to end, so a quad need not stop at a pixel's end. */
        down.width *= down.lanes.count;
        down.lanes.count = 1;
    }
    add_sweeps(script, &down);
    script_sync(script, SYNC_POP_INPUT);
    script_barrier(script);
    struct sweeps across = sweeps_along(script, AXIS_X, block, input, halfway, to);
    across.watched = false;
    add_sweeps(script, &across);
}

uint32_t script_ring_rows(const struct pool_plan *plan)
{
    const struct pool_axis *axes = plan->problem->axes;
    bool one_sweep = plan->layouts[PATH_BF16].one_sweep;
    uint32_t tap_rows = one_sweep ? axes[AXIS_Y].kernel : 1, slot_rows = pool_slot_rows(tap_rows);
    uint32_t slots = axes[one_sweep ? AXIS_X : AXIS_Y].kernel, rows = 0;
    for (uint32_t row = 0; row < RING_ROWS; row++)
        rows |= (row / slot_rows < slots && row % slot_rows < tap_rows) << row;
    return rows;
}
