/*
 * How pooling is split up, and where its parts lie in L1. docs/pooling.md has the picture.
 *
 *   group     16 neighbouring channels
 *   face row  one group of one pixel. Every `rows` and every pitch here counts these.
 *   line      the pixels of an image that have the same y
 *   block     a box of outputs, some lines by some pixels by some groups, that one core computes
 *   strip     the part of a block's input that is in L1 at one time: usually all of it
 *   path      GMPOOL, whose commands are slides, or SFPSWAP, whose commands are folds; means too
 */
#ifndef CRADLE_POOL_PLAN_H
#define CRADLE_POOL_PLAN_H

#include "ckernels/pool/args.h"
#include "host/base/error.h"
#include "host/ops/pool/geometry.h"
#include "host/ops/pool/timing.h"

enum { TILE_GROUPS = TILE_SIDE / FACE_SIDE };

/* A fold to tiles keeps this many faces open from chunk to chunk, each on a packer of its own. */
enum { OPEN_FACES = 4 };

/* The two results. */
enum { VALUES, INDICES };

/* The most face rows that the unpacker's address counters and strides can span. */
enum {
    SLIDE_MAX_ROWS = 8192,
    SLIDE_MAX_PITCH = 2047,
    SLIDE_MAX_PLANE = 255,
    FOLD_MAX_PITCH = 4095
};

/* Its stride also limits the groups in a block of a tiled tensor. */
enum { TILED_MAX_GROUPS = 256 };

/* What a window's sum is divided by. */
struct pool_mean {
    int64_t divisor; /* or 0 for the window's pixels, in the image and in the padding that counts */
    struct pool_margins {
        int32_t before, after;
    } counted[AXES];
};

struct pool_problem {
    const char *name;                /* of the op */
    const struct pool_mean *mean;    /* NULL for maxima */
    struct tensor input, outputs[2]; /* NHWC; outputs[INDICES] has no pages unless it is wanted */
    struct pool_axis axes[AXES];
    uint32_t images, groups;
    int32_t
        image_height; /* for indices: several images may stand as one, a multiple of this tall */
    uint32_t most_cores;
    cradle_range l1;      /* the room for buffers and scripts */
    uint32_t script_room; /* the least that the buffers must leave of it */
    const cradle_chip *chip;
    struct pool_costs costs;
};

/* How a box of pixels lies in L1: the face rows from each of its parts to the next. */
struct pool_pitch {
    uint32_t pixel, line;
    bool joined;    /* its lines are whole and lie end to end, as in the tensor */
    uint32_t plane; /* from one group to the next, or 0 if a pixel's groups lie side by side */
};

/* A circular buffer between the compute kernel and the reader or the writer. */
struct pool_pages {
    uint32_t address, bytes, count;
};

/*
 * One path's buffers in L1. A block goes from in_pages through decoded, partial and result to
 * out_pages. An address is 0 where that step is not needed.
 */
struct pool_layout {
    int32_t strip[AXES]; /* the largest, in pixels. The GMPOOL path takes a block's input whole. */
    bool one_slide;      /* a whole window fits a ring; copies of the edge lines pad the input */
    bool one_fold;       /* takes all of a window's taps, line after line */
    bool tiles_by_line;  /* folds pack each line of values to tiles of its own */
    bool in_strips;      /* some block's input takes more than one */
    struct pool_pitch in, partial_pitch, out;
    struct pool_pages in_pages, out_pages;
    uint32_t indices_offset; /* in a page of output */
    uint32_t decoded;        /* the input, converted to the path's format and out of its tiles */
    uint32_t partial[2];     /* values and indices, pooled along one axis */
    uint32_t result[2];      /* the same along both, if they must be encoded or wait for a strip */
    uint32_t errors;         /* what the sums that wait for a strip have lost to rounding */
    uint32_t nan_check;      /* where the NaN check's totals are packed */
    uint32_t end;
};

struct pool_plan {
    const struct pool_problem *problem;
    int32_t block[AXES];                        /* a block's outputs along each axis */
    uint32_t groups;                            /* and its groups */
    uint32_t counts[AXES], group_count, blocks; /* of blocks: along each axis, and in all */
    uint32_t cores;
    uint32_t share, shares; /* each core takes this fraction of the blocks, or what is left */
    enum pool_path first_path;
    struct pool_layout layouts[PATHS];
};

static inline uint64_t pool_divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline int64_t pool_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t pool_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* fmax and fmin are calls to the C library, and the planner tries thousands of plans. */
static inline double pool_larger(double a, double b)
{
    return a > b ? a : b;
}

static inline double pool_smaller(double a, double b)
{
    return a < b ? a : b;
}

/* ---- What the layout, the estimate and the scripts must agree on */

static inline uint32_t pool_l1_end(const struct pool_problem *problem)
{
    return problem->l1.address + problem->l1.size;
}

static inline int pool_output_count(const struct pool_problem *problem)
{
    return problem->outputs[INDICES].pages ? 2 : 1;
}

static inline bool pool_is_tiled(const struct pool_problem *problem)
{
    return problem->input.layout == LAYOUT_TILED;
}

static inline int64_t pool_window_taps(const struct pool_problem *problem)
{
    return (int64_t)problem->axes[AXIS_Y].kernel * problem->axes[AXIS_X].kernel;
}

/* Of the busiest core. */
static inline uint32_t pool_blocks_a_core(const struct pool_plan *plan)
{
    return pool_divide_up((uint64_t)plan->blocks * plan->share, plan->shares);
}

/* Whether the GMPOOL path looks for NaNs, and so may fall back to SFPSWAP. bfp8_b holds none. */
static inline bool pool_checks_nans(const struct pool_plan *plan)
{
    return plan->first_path == PATH_GMPOOL && plan->problem->input.format != FORMAT_BFP8_B;
}

/* Whether a tensor travels in whole pages, since a pixel's bytes are scattered over a page. */
static inline bool pool_moves_in_pages(const struct tensor *tensor)
{
    return tensor->layout == LAYOUT_TILED || tensor->format == FORMAT_BFP8_B;
}

static inline cradle_dtype pool_path_format(enum pool_path path)
{
    return path == PATH_GMPOOL ? FORMAT_BF16 : FORMAT_FP32;
}

/* Whether the last slide or fold packs its maxima straight to finished bfp8_b tiles. */
static inline bool pool_packs_tiles(const struct pool_problem *problem, enum pool_path path)
{
    return pool_is_tiled(problem) && problem->outputs[VALUES].format == FORMAT_BFP8_B &&
           (path == PATH_GMPOOL || (problem->chip->packers >= OPEN_FACES && !problem->mean));
}

/*
 * Whether a fold can take the input's 16-bit values as they lie, through SrcA. There, no track's
 * groups may start within one of the unpacker's bursts of rows.
 */
static inline bool pool_folds_as_is(const struct pool_plan *plan)
{
    const struct pool_problem *problem = plan->problem;
    uint32_t burst = (uint32_t)problem->chip->bytes_a_cycle.unpacker / pool_row_bytes(FORMAT_BF16);
    return !pool_is_tiled(problem) &&
           (plan->groups % burst == 0 || plan->groups == 1 || 2 * plan->groups > CHUNK_ROWS);
}

/*
 * The format that the last slide or fold writes. A fold can round a sum to bf16, or leave a maximum
 * in the 16 bits that it came in, unless its results may have to wait for another strip.
 */
static inline cradle_dtype pool_result_format(const struct pool_plan *plan, enum pool_path path)
{
    const struct pool_problem *problem = plan->problem;
    cradle_dtype from = problem->input.format, to = problem->outputs[VALUES].format;
    bool narrows = problem->mean
                       ? to == FORMAT_BF16
                       : from == to && pool_output_count(problem) == 1 &&
                             (to == FORMAT_BF16 || (to == FORMAT_FP16 && pool_folds_as_is(plan)));
    narrows &= !pool_is_tiled(problem) && !plan->layouts[path].in_strips;
    return narrows ? to : pool_path_format(path);
}

/* The format of the taps. fp16 is ordered as fp32 is, so a maximum of fp16 need not widen it. */
static inline cradle_dtype pool_tap_format(const struct pool_plan *plan, enum pool_path path)
{
    cradle_dtype format = plan->problem->input.format;
    bool as_is = format == FORMAT_BF16 ? pool_folds_as_is(plan)
                                       : pool_result_format(plan, path) == FORMAT_FP16;
    return as_is ? format : pool_path_format(path);
}

/*
 * Whether sums along an axis carry their rounding errors. A term passes through at most 14
 * roundings in the plain sums of so many taps, and a mean's bound allows 16.
 */
static inline bool pool_carries(const struct pool_problem *problem,
                                const struct pool_layout *layout, int axis)
{
    enum { MOST_PLAIN_TAPS = 13, MOST_IN_ONE_FOLD = 37 };
    if (layout->one_fold)
        return problem->mean && pool_window_taps(problem) > MOST_IN_ONE_FOLD;
    int64_t taps = pool_min(problem->axes[axis].kernel, layout->strip[axis]);
    return problem->mean && (taps > MOST_PLAIN_TAPS || (axis == AXIS_Y && layout->in_strips));
}

/* Whether a result needs commands that convert it to its tensor's format or layout. */
static inline bool pool_encodes(const struct pool_plan *plan, enum pool_path path, int which)
{
    const struct pool_problem *problem = plan->problem;
    const struct tensor *output = &problem->outputs[which];
    if (which == INDICES)
        return pool_moves_in_pages(output);
    return !pool_packs_tiles(problem, path) &&
           (pool_moves_in_pages(output) || output->format != pool_result_format(plan, path));
}

static inline struct pool_pitch pool_out_pitch(const struct pool_layout *layout, int which)
{
    struct pool_pitch pitch = layout->out;
    pitch.joined &= which == INDICES || !layout->tiles_by_line;
    return pitch;
}

/* How many tiles a slide packs side by side. The NaN check takes some of Dst. */
static inline uint32_t pool_tiles_at_once(const struct pool_plan *plan)
{
    return pool_checks_nans(plan) ? CHECKED_TILES : BANK_RINGS;
}

/* Whether one UNPACR can load face rows that lie apart, and nothing between them. */
static inline bool pool_loads_runs(const struct pool_problem *problem)
{
    return problem->chip->unpack_run_rows == 1;
}

/* The Src rows that a tap takes in a ring. A load of several must start at an even one. */
static inline uint32_t pool_slot_rows(const struct pool_problem *problem, uint32_t tap_rows)
{
    return tap_rows == 1 || !pool_loads_runs(problem) ? tap_rows : tap_rows + tap_rows % 2;
}

/*
 * Where the unpacker takes a load line by line, a counter goes from one to the next in a few equal
 * steps, each a multiple of the rings' pitch. This is how many, or 0 if none will do.
 */
static inline uint32_t pool_line_steps(const struct pool_problem *problem, uint32_t line,
                                       uint32_t ring)
{
    enum { MOST_STEPS = 7, LONGEST_STEP = 255 };
    for (uint32_t steps = 1; steps <= MOST_STEPS; steps++)
        if (pool_loads_runs(problem) ||
            (line % (steps * ring) == 0 && line <= LONGEST_STEP * steps * ring))
            return steps;
    return 0;
}

/* Whether a single slide can load its columns. In a slide to tiles, rings are a tile apart. */
static inline bool pool_loads_columns(const struct pool_problem *problem, struct pool_pitch pitch)
{
    uint32_t ring = pool_packs_tiles(problem, PATH_GMPOOL) ? TILE_GROUPS : 1;
    return problem->axes[AXIS_Y].kernel == 1 || pool_line_steps(problem, pitch.line, ring);
}

/* Whether a read of the input can start at only every other face row of a buffer. */
static inline bool pool_keeps_parity(const struct pool_problem *problem)
{
    const struct tensor *input = &problem->input;
    return input->memory == MEMORY_DRAM && !pool_moves_in_pages(input) &&
           pool_row_bytes(input->format) < problem->chip->dram_read_alignment;
}

/* Whether the two banks of SrcA can each take half of a track. Both halves must look alike. */
static inline bool pool_splits_track(const struct pool_axis *axis, uint32_t steps)
{
    return steps % 2 == 0 && !pool_overhangs(axis);
}

static inline bool pool_slide_can_reach(uint64_t lines, uint64_t line_pitch)
{
    return line_pitch <= SLIDE_MAX_PITCH && lines * line_pitch <= SLIDE_MAX_ROWS;
}

/* The tracks in a fold's chunk. One MOP gathers them, and ttsim repeats a MOP at most 32 times. */
static inline uint32_t pool_chunk_tracks(uint32_t groups)
{
    return CHUNK_ROWS / pool_min(pool_max(groups, 2), CHUNK_ROWS);
}

/* Whether a fold across may treat outputs as tracks. The tracks of a chunk share their indices. */
static inline bool pool_outputs_are_tracks(const struct pool_plan *plan,
                                           const struct pool_layout *layout)
{
    return layout->strip[AXIS_Y] == 1 && pool_output_count(plan->problem) == 1;
}

/*
 * The groups in a chunk that is packed to tiles. Each needs a packer to keep its face open until
 * the next chunk, unless the chunk holds all of the pixels.
 */
static inline uint32_t pool_tiled_chunk_groups(uint32_t groups, uint32_t lines, uint32_t tracks)
{
    uint32_t in_one_chunk = lines > 1 ? 0 : CHUNK_ROWS / tracks & ~1u;
    return pool_min(groups, pool_max(in_one_chunk, OPEN_FACES));
}

/* ---- layout.c */

/* The most pixels of input that a block has along an axis. */
int32_t pool_input_size(const struct pool_plan *plan, const struct pool_layout *layout, int axis);

/* What the NoC moves for a box of `size` pixels: its unbroken runs, and at most how many bytes. */
struct pool_traffic {
    uint64_t runs, bytes;
};

struct pool_traffic pool_traffic(const struct pool_plan *plan, const struct tensor *tensor,
                                 const struct pool_pitch *pitch, const int32_t *size);

/* Completes a path's layout from its `strip`, `one_slide` and `one_fold`. False if it does not fit.
 */
bool pool_lay_out(struct pool_plan *plan, enum pool_path path);

/* ---- estimate.c */

/* The cycles that a path should take. It must have been laid out. */
double pool_estimate(const struct pool_plan *plan, enum pool_path path);

/* Nothing hides a core's first read, nor its last write. */
enum pool_phase { FIRST_READ, MIDDLE, LAST_WRITE, PHASES };

/* The same for the first path, given the cycles for which each phase keeps the NoCs busy. */
double pool_estimate_routed(const struct pool_plan *plan, const double moves[PHASES]);

/* The compute kernel's cycles for one strip on the SFPSWAP path. */
double pool_estimate_folds(const struct pool_plan *plan);

/* ---- plan.c */

enum { SHORTLISTED = 12 };

/* The plans that should be fastest, from the best on. */
struct pool_shortlist {
    int count;
    struct pool_plan plans[SHORTLISTED];
    double cycles[SHORTLISTED];
};

cradle_status pool_plan(const struct pool_problem *problem, struct pool_shortlist *list);

/* ---- launch.c */

cradle_status pool_launch(cradle_device *device, struct pool_problem *problem);

#endif
