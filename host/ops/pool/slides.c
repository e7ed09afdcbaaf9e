/*
 * The GMPOOL path's commands for a block.
 *
 * In a slide, windows move step by step along tracks: lines of pixels, or columns. A window's taps
 * lie in the slots of a ring of Src rows, where each step replaces only the oldest. SrcA's two
 * banks take turns, so a command works on pairs of banks. A bank has a ring for each of up to
 * BANK_RINGS face rows that lie side by side.
 */
#include "host/ops/pool/script.h"

enum { ROW_BYTES = FACE_SIDE * sizeof(uint16_t), PAIR_RINGS = 2 * BANK_RINGS };

/* `count` places, and the face rows from one to the next in the source and in the result. */
struct series {
    uint32_t count, from_pitch, to_pitch;
};

/* All the slides of a block along one axis. */
struct slides {
    const struct pool_problem *problem;
    const struct pool_axis *axis;
    uint32_t from, to;
    struct series steps, tracks; /* but steps.from_pitch is from one tap to the next */
    uint32_t width, row_pitch; /* a track's face rows side by side, and their pitch in the source */
    int32_t taps;              /* along a track in the source */
    int32_t first_taps;        /* of the first window, without those in the padding before it */
    uint32_t tap_rows, tap_row_pitch; /* in a single slide, a tap is a column of the window */
    uint32_t line_steps;              /* set_up finds this: see pool_line_steps */
    bool checks_nans;
};

/* A command, with room for the loads that end it. */
union command {
    struct pool_slide slide;
    uint8_t room[sizeof(struct pool_slide) + RING_ROWS * sizeof(struct pool_load)];
};

/* The loads that make up a tap, and the face rows of each. */
static uint32_t tap_lines(const struct slides *slides)
{
    return pool_loads_runs(slides->problem) ? 1 : slides->tap_rows;
}

static uint32_t load_rows(const struct slides *slides)
{
    return slides->tap_rows / tap_lines(slides);
}

static uint32_t length_of(const struct slides *slides, uint32_t rows)
{
    return pool_loads_runs(slides->problem) ? UNPACK_LENGTH(rows) : rows;
}

static struct pool_load load_of(const struct slides *slides, uint32_t rows, uint32_t row,
                                uint32_t slot)
{
    return (struct pool_load){length_of(slides, rows), UNPACK_SEEK_OUTPUT(slot), row};
}

/*
 * Whether the math thread can fill in the padding before the image, which is faster than loading
 * it. It writes the least bf16, which the NaN check would take for a NaN. It fills PADDING_ROWS
 * slots at a time from slot 0, so the ring must start late enough for the padding to end there too.
 */
static bool math_pads(const struct slides *slides)
{
    const struct pool_axis *axis = slides->axis;
    return pool_loads_runs(slides->problem) && !slides->checks_nans && slides->tap_rows == 1 &&
           axis->padding % 2 == 0 && axis->kernel + axis->padding % PADDING_ROWS <= RING_ROWS;
}

static int32_t first_slot(const struct slides *slides)
{
    return math_pads(slides) ? slides->axis->padding % PADDING_ROWS : 0;
}

/*
 * Loads the taps from `tap` on to slots `from` to `to`, and returns the end of the loads. A strided
 * load must start at an even slot.
 */
static struct pool_load *load_run(const struct slides *slides, struct pool_load *next, int32_t tap,
                                  int32_t from, int32_t to)
{
    from &= ~(int32_t)pool_loads_runs(slides->problem);
    for (int32_t rows = slides->line_steps ? to - from : 1; from < to; from += rows)
        *next++ =
            load_of(slides, rows, tap++ * slides->steps.from_pitch, first_slot(slides) + from);
    return next;
}

/*
 * Adds the loads that fill a ring for the first step, and returns their count. Padding is filled
 * with copies of real taps, which cannot change a maximum as long as they are in its window.
 */
static int load_first_window(const struct slides *slides, struct pool_slide *slide)
{
    const struct pool_axis *axis = slides->axis;
    int32_t kernel = axis->kernel, unpadded = slides->first_taps, padding = kernel - unpadded;
    int32_t real = pool_min(unpadded, slides->taps); /* fewer, if the image ends in the window */
    /* The real taps follow the padding in the ring, unless that would be at an odd slot. */
    int32_t start = padding % 2 ? 0 : padding, first = first_slot(slides), count = 0;
    slide->next_slot = UNPACK_SEEK_OUTPUT(first + (start + unpadded) % kernel * tap_lines(slides));

    if (!pool_loads_runs(slides->problem) && !slides->checks_nans && real < kernel) {
        slide->padded_slots = kernel;
        if (slides->tap_rows == 1)
            return (int)(load_run(slides, slide->loads, 0, start, start + real) - slide->loads);
        kernel = real;
    }
    /* Padding after the image stays to the end, so it needs taps that the last window has too. */
    int64_t last_window = pool_max((slides->steps.count - 1LL) * axis->stride - padding, 0);
    bool enough_to_copy =
        real > padding && (real == unpadded || unpadded - (real & ~1) <= real - last_window);
    if (slides->tap_rows == 1 && enough_to_copy) {
        struct pool_load *next = slide->loads;
        if (padding && padding == axis->padding && math_pads(slides))
            slide->padded_slots = first + padding;
        else if (padding)
            next = load_run(slides, next, 0, start ? 0 : unpadded, start ?: kernel);
        if (real < unpadded)
            next = load_run(slides, next, last_window, start + real, start + unpadded);
        next = load_run(slides, next, 0, start, start + real);
        return (int)(next - slide->loads);
    }
    /* Otherwise each tap is a load, and the padding repeats the tap at the edge. */
    for (; count < kernel; count++) {
        uint32_t tap = count < unpadded ? pool_min(count, real - 1) : 0;
        slide->loads[count] = load_of(slides, slides->tap_rows, tap * slides->steps.from_pitch,
                                      first + (start + count) % axis->kernel * tap_lines(slides));
    }
    return count;
}

static struct pool_slide describe_steps(const struct slides *slides)
{
    uint32_t kernel = slides->axis->kernel, stride = slides->axis->stride;
    uint32_t pitch = slides->steps.from_pitch, fresh = pool_min(stride, kernel);
    return (struct pool_slide){
        .steps = slides->steps.count,
        .check_period = slides->checks_nans ? kernel / fresh : 0,
        .fresh = fresh,
        .tap_pitch = pitch,
        .skip_pitch = (stride - fresh) * pitch,
        .next_tap = (slides->first_taps + stride - fresh) * pitch,
        .last_tap = (slides->taps - 1) * pitch,
        .first_slot = UNPACK_SEEK_OUTPUT(first_slot(slides)),
        .end_slot = UNPACK_SEEK_OUTPUT(first_slot(slides) + kernel * tap_lines(slides)),
        .length = length_of(slides, slides->tap_rows)};
}

/*
 * Pairs of banks that start at face row `row` of `track`. The first bank has `first_rings`. `bank`
 * has the second's rings, and how far on from the first it lies.
 */
static struct pool_slide describe_pairs(const struct slides *slides, uint32_t track, uint32_t row,
                                        struct series pairs, struct series bank,
                                        uint32_t first_rings)
{
    struct pool_slide slide = describe_steps(slides);
    slide.pairs = pairs.count;
    slide.rings[0] = first_rings;
    slide.rings[1] = bank.count;
    slide.from =
        slides->from + (track * slides->tracks.from_pitch + row * slides->row_pitch) * ROW_BYTES;
    slide.pair_pitch = pairs.from_pitch;
    slide.bank_pitch = bank.from_pitch;
    slide.to = slides->to + (track * slides->tracks.to_pitch + row) * ROW_BYTES;
    slide.pair_step = pairs.to_pitch * ROW_BYTES;
    slide.bank_step = bank.to_pitch * ROW_BYTES;
    return slide;
}

/* Divides the steps into runs whose taps lie within `reach`, unless a run would be under `least`.
 */
static bool divide_into_runs(struct pool_slide *slide, size_t loads, int64_t reach, int64_t least)
{
    int64_t span = (slide->fresh - 1LL) * slide->tap_pitch;
    int64_t advance = (int64_t)slide->fresh * slide->tap_pitch + slide->skip_pitch;
    if (slide->last_tap <= reach) {
        slide->first_run = slide->steps;
        return true;
    }
    for (size_t i = 0; i < loads; i++)
        if (slide->loads[i].tap > reach)
            return false;
    if (span + (least - 1) * advance > reach)
        return false;
    slide->run = (reach - span) / advance + 1;
    if (slide->next_tap + span <= reach)
        slide->first_run = (reach - slide->next_tap - span) / advance + 1;
    return true;
}

/* Starting a run takes about as long as a step of one tap. */
static enum pool_seeks choose_seeks(struct pool_slide *slide, size_t loads, uint32_t ring_pitch)
{
    bool adjacent = slide->fresh == 1 && slide->rings[0] + slide->rings[1] == PAIR_RINGS &&
                    slide->bank_pitch == BANK_RINGS * ring_pitch;
    /* A first window of several loads is sought again for the second bank, and near is cheaper. */
    if (adjacent && loads == 1)
        return SEEKS_ADJACENT;
    if (divide_into_runs(slide, loads, 2 * RING_REACH - 1 - (int64_t)slide->bank_pitch, 4))
        return SEEKS_NEAR;
    if (adjacent)
        return SEEKS_ADJACENT;
    if (slide->fresh > 1 && divide_into_runs(slide, loads, RING_REACH, 2))
        return SEEKS_FAR;
    return SEEKS_BY_TAP;
}

static void add_command(struct script *script, const struct slides *slides, struct pool_slide slide)
{
    union command command = {.slide = slide};
    size_t loads = load_first_window(slides, &command.slide);
    command.slide.seeks = choose_seeks(&command.slide, loads, script->setup.ring_pitch);
    command.slide.await = script->pending_waits & SYNC_WAIT_INPUT ? script->pages[PAGE_IN] : 0;
    script->pending_waits &= ~SYNC_WAIT_INPUT;
    script_command(script, script->setup.op, &command, sizeof slide + loads * sizeof *slide.loads);
}

static void add_pairs(struct script *script, const struct slides *slides, uint32_t track,
                      uint32_t row, struct series pairs, struct series bank, uint32_t first_rings)
{
    if (pairs.count)
        add_command(script, slides, describe_pairs(slides, track, row, pairs, bank, first_rings));
}

/*
 * The last track has no other to pair up with, but both banks must have work. They take half of its
 * steps each, or else half of its rings. A single ring is done twice.
 */
static void add_odd_track(struct script *script, struct slides slides, uint32_t row, uint32_t rings)
{
    struct series *steps = &slides.steps,
                  bank = {rings - rings / 2, rings / 2 * slides.row_pitch, rings / 2};
    uint32_t first_rings = pool_max(rings / 2, 1);
    if (pool_splits_track(slides.axis, steps->count)) {
        steps->count /= 2;
        first_rings = rings;
        bank = (struct series){rings, steps->count * slides.axis->stride * steps->from_pitch,
                               steps->count * steps->to_pitch};
    }
    add_pairs(script, &slides, slides.tracks.count - 1, row, (struct series){.count = 1}, bank,
              first_rings);
}

static void set_up(struct script *script, struct slides *slides, enum pool_op op)
{
    uint32_t ring_pitch = slides->row_pitch * (op == POOL_SLIDE_TO_TILES ? TILE_GROUPS : 1);
    slides->line_steps = pool_line_steps(slides->problem, slides->tap_row_pitch, ring_pitch);
    uint32_t w_steps = pool_loads_runs(slides->problem) ? 0 : slides->line_steps;
    script_set_up(script,
                  (struct pool_setup){
                      .op = op,
                      .from_format = FORMAT_BF16,
                      .to_format = FORMAT_BF16,
                      .rows = load_rows(slides),
                      .row_pitch = pool_loads_runs(slides->problem) ? slides->tap_row_pitch : 0,
                      .out_pitch = pool_slot_rows(slides->problem, load_rows(slides)),
                      .ring_pitch = ring_pitch,
                      .line_steps = w_steps,
                      .line_step = w_steps ? slides->tap_row_pitch / ring_pitch / w_steps : 0,
                      .pitch = slides->steps.to_pitch,
                      .first_slot = first_slot(slides),
                      .taps = slides->axis->kernel});
}

/*
 * Each PAIR_RINGS face rows of a track make a pair, and a command goes through those either of one
 * track or of all tracks, whichever takes fewer commands. If what is left over fits one bank, it
 * pairs up with the next track's.
 */
static void add_slides(struct script *script, struct slides *slides)
{
    struct series tracks = slides->tracks,
                  along = {slides->width / PAIR_RINGS, PAIR_RINGS * slides->row_pitch, PAIR_RINGS};
    struct series beside = {BANK_RINGS, BANK_RINGS * slides->row_pitch, BANK_RINGS};
    uint32_t rest = slides->width % PAIR_RINGS, rest_row = slides->width - rest;
    set_up(script, slides, POOL_SLIDE);
    for (uint32_t track = 0; tracks.count < along.count && track < tracks.count; track++)
        add_pairs(script, slides, track, 0, along, beside, BANK_RINGS);
    for (uint32_t row = 0; tracks.count >= along.count && row < rest_row; row += PAIR_RINGS)
        add_pairs(script, slides, 0, row, tracks, beside, BANK_RINGS);
    if (rest > BANK_RINGS) {
        beside.count = rest - BANK_RINGS;
        add_pairs(script, slides, 0, rest_row, tracks, beside, BANK_RINGS);
    } else if (rest) {
        add_pairs(script, slides, 0, rest_row,
                  (struct series){tracks.count / 2, 2 * tracks.from_pitch, 2 * tracks.to_pitch},
                  (struct series){rest, tracks.from_pitch, tracks.to_pitch}, rest);
        if (tracks.count % 2)
            add_odd_track(script, *slides, rest_row, rest);
    }
}

/* If these pack tiles, `across->to` is only the block's page of output. */
static void add_last_slides(struct script *script, const struct box *block, struct slides *across)
{
    if (!pool_packs_tiles(script->plan->problem, PATH_GMPOOL)) {
        add_slides(script, across);
        return;
    }
    set_up(script, across, POOL_SLIDE_TO_TILES);
    for (uint32_t line = 0; line < across->tracks.count;) {
        struct tiles tiles = script_result_tiles(script, block, line, across->to);
        struct series lines = {.count = tiles.lines, .from_pitch = across->tracks.from_pitch};
        for (uint32_t tile = 0, rings; TILE_GROUPS * tile < across->width; tile += rings) {
            rings = pool_min(across->width / TILE_GROUPS - tile, pool_tiles_at_once(script->plan));
            struct pool_slide slide = describe_pairs(
                across, line, TILE_GROUPS * tile, lines,
                (struct series){.count = rings, .from_pitch = across->row_pitch}, rings);
            slide.to = tiles.address + tile * format_page_bytes(FORMAT_BFP8_B);
            slide.pair_step = tiles.step;
            slide.first_pixel = tiles.first_pixel;
            add_command(script, across, slide);
        }
        line += tiles.lines;
    }
}

static struct slides slides_along(const struct script *script, int which, const struct box *block,
                                  const struct box *input, struct l1_box from, struct l1_box to)
{
    const struct pool_axis *axis = &script->plan->problem->axes[which];
    struct series along[AXES] = {{block->size[AXIS_Y], from.pitch.line, to.pitch.line},
                                 {block->size[AXIS_X], from.pitch.pixel, to.pitch.pixel}};
    return (struct slides){.problem = script->plan->problem,
                           .from = from.address,
                           .to = to.address,
                           .steps = along[which],
                           .tracks = along[!which],
                           .width = block->groups,
                           .row_pitch = from.pitch.plane ?: 1,
                           .axis = axis,
                           .first_taps = axis->kernel + pool_first_tap(axis, block->at[which]) -
                                         input->at[which],
                           .taps = input->size[which],
                           .tap_rows = 1,
                           .tap_row_pitch = along[which].from_pitch,
                           .checks_nans = pool_checks_nans(script->plan)};
}

/* A window that fits a ring takes one slide across. Any other takes one down and one across. */
void script_slides(struct script *script, const struct box *block, const struct box *input,
                   struct l1_box from, struct l1_box to)
{
    const struct pool_layout *layout = script->layout;
    const struct pool_axis *vertical = &script->plan->problem->axes[AXIS_Y];
    if (layout->one_slide) {
        struct slides across = slides_along(script, AXIS_X, block, input, from, to);
        across.tracks.from_pitch *= vertical->stride;
        across.tap_rows = vertical->kernel;
        across.tap_row_pitch = vertical->kernel > 1 ? from.pitch.line : from.pitch.pixel;
        add_last_slides(script, block, &across);
        script_sync(script, SYNC_POP_INPUT);
        return;
    }
    struct l1_box partial = {layout->partial[VALUES], layout->partial_pitch};
    struct slides down = slides_along(script, AXIS_Y, block, input, from, partial);
    down.tracks.count = input->size[AXIS_X];
    if (from.pitch.pixel == down.width && partial.pitch.pixel == down.width) {
        /* Pixels lie end to end, so a bank's rings may run on from one into the next. */
        down.width *= down.tracks.count;
        down.tracks.count = 1;
    }
    add_slides(script, &down);
    script_sync(script, SYNC_POP_INPUT);
    script_barrier(script);
    struct slides across = slides_along(script, AXIS_X, block, input, partial, to);
    across.checks_nans = false;
    add_last_slides(script, block, &across);
}

/* The weights pick out the Src rows of a ring that hold taps, for the NaN check's sum. */
void script_weights(const struct pool_plan *plan, uint16_t rows[WEIGHTS_ROW + 1][FACE_SIDE])
{
    enum { BF16_ONE = 0x3F80, BF16_LEAST = 0xFFFF };
    const struct pool_axis *axes = plan->problem->axes;
    bool one_slide = plan->layouts[PATH_GMPOOL].one_slide;
    uint32_t tap_rows = one_slide ? axes[AXIS_Y].kernel : 1,
             slot_rows = pool_slot_rows(plan->problem, tap_rows);
    uint32_t slots = axes[one_slide ? AXIS_X : AXIS_Y].kernel;
    for (uint32_t row = 0; row < RING_ROWS; row++) {
        rows[SCALE_ROW][row] = BF16_ONE;
        for (int i = 0; i < PADDING_ROWS; i++)
            rows[PADDING_ROW + i][row] = BF16_LEAST;
        rows[WEIGHTS_ROW][row] =
            row / slot_rows < slots && row % slot_rows < tap_rows ? BF16_ONE : 0;
    }
}
