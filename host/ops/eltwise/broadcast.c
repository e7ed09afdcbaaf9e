/* The shapes of operands that broadcast, and the plans by which the reader gathers them. */
#include <inttypes.h>

#include "host/ops/eltwise/eltwise.h"

enum { PAGE_GROUPS = PAGE_VALUES / FACE_SIDE };

/* A copy in L1 takes a launch, which fewer pages than this do not repay. */
enum { LEAST_PAGES_FOR_COPY = 1024, LEAST_REUSE_FOR_COPY = 4 };

static uint32_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Axes count from the last, and those that a shape lacks have the size 1. */
static int64_t size_from_end(const cradle_shape *shape, int axis)
{
    return axis < shape->rank ? shape->size[shape->rank - 1 - axis] : 1;
}

cradle_status broadcast_shape(const cradle_shape *shapes, int count, cradle_shape *result)
{
    cradle_shape whole = {0};
    for (int i = 0; i < count; i++)
        whole.rank = shapes[i].rank > whole.rank ? shapes[i].rank : whole.rank;
    for (int axis = 0; axis < whole.rank; axis++) {
        int64_t *size = &whole.size[whole.rank - 1 - axis];
        *size = 1;
        for (int i = 0; i < count; i++) {
            int64_t own = size_from_end(&shapes[i], axis);
            if (own != 1 && *size != 1 && own != *size)
                return fail(CRADLE_ERROR_ARGUMENT,
                            "the inputs' shapes differ, and do not broadcast: %" PRId64
                            " against %" PRId64 " along axis %d",
                            *size, own, whole.rank - 1 - axis);
            *size = own == 1 ? *size : own;
        }
    }
    *result = whole;
    return cradle_shape_check(result, NULL, NULL);
}

void broadcast_join_axes(cradle_shape *shapes, int count, bool keep_last)
{
    cradle_shape whole, joined[CRADLE_MAX_INPUTS] = {0};
    unsigned before = 0;
    if (broadcast_shape(shapes, count, &whole) != CRADLE_OK)
        return;
    for (int axis = whole.rank - 1; axis >= 0; axis--) {
        unsigned having = 0;
        bool kept = keep_last && !axis;
        for (int i = 0; i < count; i++)
            having |= (size_from_end(&shapes[i], axis) != 1) << i;
        for (int i = 0; i < count && (having || kept); i++) {
            if (having != before || kept)
                joined[i].size[joined[i].rank++] = 1;
            joined[i].size[joined[i].rank - 1] *= size_from_end(&shapes[i], axis);
        }
        before = having ? having : before;
    }
    for (int i = 0; i < count; i++)
        shapes[i] = joined[i];
}

static const struct tensor *stored(const cradle_tensor *tensor)
{
    return cradle_tensor_descriptor(tensor);
}

static int64_t value_count(const cradle_tensor *tensor)
{
    int64_t values = 0;
    cradle_shape_check(cradle_tensor_shape(tensor), NULL, &values);
    return values;
}

static bool is_folded(const cradle_tensor *tensor)
{
    return stored(tensor)->layout == LAYOUT_TILED && cradle_tensor_shape(tensor)->rank < 2;
}

bool broadcast_is_tiled_row(const cradle_tensor *input)
{
    return stored(input)->layout == LAYOUT_TILED && !is_folded(input) &&
           stored(input)->format != CRADLE_BFP8_B &&
           value_count(input) == size_from_end(cradle_tensor_shape(input), 0);
}

bool broadcast_is_needless(const cradle_tensor *input, const cradle_tensor *result)
{
    return value_count(input) == value_count(result) &&
           stored(input)->layout == stored(result)->layout &&
           stored(input)->columns == stored(result)->columns;
}

static void add_axis(struct eltwise_gather *plan, uint32_t size, bool repeated)
{
    if (size > 1 && plan->axes % 2 == repeated)
        plan->sizes[plan->axes++] = size;
    else
        plan->sizes[plan->axes - 1] *= size;
}

/* The rows of the result as they are stored, with those that are only padding. */
static uint64_t stored_rows(const struct tensor *result)
{
    return divide_up((uint64_t)result->pages * PAGE_VALUES, result->columns);
}

static void find_axes(const cradle_tensor *input, const cradle_tensor *result,
                      struct eltwise_gather *plan)
{
    const cradle_shape *own = cradle_tensor_shape(input), *whole = cradle_tensor_shape(result);
    uint64_t rows = 1;
    plan->sizes[plan->axes++] = 1;
    if (is_folded(result) && value_count(input) > 1)
        add_axis(plan, rows = divide_up(value_count(input), TILE_SIDE), false);
    for (int axis = 1; axis < whole->rank; axis++) {
        add_axis(plan, size_from_end(whole, axis), size_from_end(own, axis) == 1);
        rows *= size_from_end(whole, axis);
    }
    add_axis(plan, divide_up(stored_rows(stored(result)), rows) + 1, true);
}

/* In pages. Beyond the last axis that the input has, the result's rows repeat. */
static uint32_t find_period(const struct eltwise_gather *plan, const struct tensor *result)
{
    bool tiled = result->layout == LAYOUT_TILED;
    uint64_t period = 1, width = result->columns / (tiled ? TILE_SIDE : FACE_SIDE);
    for (uint32_t axis = 0; axis + 1 < plan->axes; axis++)
        period *= plan->sizes[axis];
    if (period == 1 && plan->one_column)
        return 1;
    period *= tiled ? 1 : width;
    for (int unit = tiled ? TILE_SIDE : PAGE_GROUPS; unit > 1 && period % 2 == 0; unit /= 2)
        period /= 2;
    return tiled ? period * width : period;
}

/* Whether the result goes through all of the input more than once. */
static bool goes_round(const cradle_tensor *input, const cradle_tensor *result)
{
    const cradle_shape *whole = cradle_tensor_shape(result);
    int axis = whole->rank - 1;
    while (axis > 0 && size_from_end(whole, axis) == 1)
        axis--;
    return axis > 0 && size_from_end(cradle_tensor_shape(input), axis) == 1;
}

uint32_t broadcast_plan(const cradle_tensor *input, const cradle_tensor *result, uint32_t block,
                        struct eltwise_gather *plan)
{
    const struct tensor *own = stored(input);
    int64_t columns = size_from_end(cradle_tensor_shape(input), 0);
    *plan = (struct eltwise_gather){
        .one_column = columns == 1 && size_from_end(cradle_tensor_shape(result), 0) > 1,
        .row_groups = (is_folded(result) && columns > 1 ? TILE_SIDE : own->columns) / FACE_SIDE,
        .folded = is_folded(input),
        .tiled_row = broadcast_is_tiled_row(input),
        .read_bytes = format_page_bytes(own->format)};
    find_axes(input, result, plan);
    plan->period = find_period(plan, stored(result));
    if (own->pages == 1 && own->layout == LAYOUT_ROW_MAJOR && own->format != CRADLE_BFP8_B &&
        plan->row_groups * FACE_SIDE == own->columns)
        plan->read_bytes =
            plan->read_bytes / PAGE_VALUES * own->columns * (value_count(input) / columns);

    /* An odd number of slots keeps apart the rows of tiles of most inputs. */
    uint32_t slots = smaller(own->pages, smaller(block - 1, ELTWISE_MAX_CACHE_PAGES));
    uint64_t row_pages = divide_up(columns, own->layout == LAYOUT_TILED ? TILE_SIDE : PAGE_VALUES);
    uint64_t block_pages = divide_up((uint64_t)own->pages * block, stored(result)->pages);
    plan->read_ahead = goes_round(input, result)
                           ? slots
                           : smaller(slots, row_pages > block_pages ? row_pages : block_pages);
    /* A page that is made of tiles takes many reads, and a wait of its own. */
    plan->read_ahead = plan->tiled_row ? 1 : plan->read_ahead;
    return slots + plan->tiled_row;
}

bool broadcast_crowds_dram(const cradle_tensor *input, const cradle_tensor *result)
{
    const struct tensor *own = stored(input);
    uint64_t pages = stored(result)->pages;
    return own->memory == MEMORY_DRAM && value_count(input) > PAGE_GROUPS &&
           goes_round(input, result) && pages >= LEAST_PAGES_FOR_COPY &&
           pages >= (uint64_t)LEAST_REUSE_FOR_COPY * own->pages;
}
