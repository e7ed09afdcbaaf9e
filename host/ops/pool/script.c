/* The walk over a core's blocks and their strips, and the lists that it fills. */
#include "host/ops/pool/script.h"

#include <string.h>

void *list_at(const struct list *list, size_t offset, size_t size)
{
    return offset + size <= list->size && offset + size <= list->room ? list->bytes + offset : NULL;
}

void list_append(struct list *list, const void *item, size_t size)
{
    if (list->size + size <= list->room)
        memcpy(list->bytes + list->size, item, size);
    list->size += size;
}

bool list_try_repeat(uint32_t *count, uint32_t *first_step, uint32_t *second_step, uint32_t first,
                     uint32_t second)
{
    if (*count == 1) {
        *first_step = first;
        *second_step = second;
    }
    bool repeats = first == *count * *first_step && second == *count * *second_step;
    *count += repeats;
    return repeats;
}

static void append_command(struct script *script, enum pool_op op, void *command, size_t size)
{
    struct list *list = &script->lists[SCRIPT_COMMANDS];
    *(struct pool_command *)command = (struct pool_command){op, size};
    list->latest = list->size;
    list_append(list, command, size);
}

/* Flags take effect from the lowest up, so they can join the last command if its are all lower. */
void script_sync(struct script *script, uint32_t flags)
{
    struct list *list = &script->lists[SCRIPT_COMMANDS];
    struct pool_sync *last = list_at(list, list->latest, sizeof *last), sync = {.flags = flags};
    if (last && last->command.op == POOL_SYNC && last->flags < (flags & -flags))
        last->flags |= flags;
    else if (flags)
        append_command(script, POOL_SYNC, &sync, sizeof sync);
}

/* Waits are put off until here, so that a set-up runs while the kernel would be waiting. */
void script_command(struct script *script, enum pool_op op, void *command, size_t size)
{
    script_sync(script, script->pending_waits);
    script->pending_waits = 0;
    append_command(script, op, command, size);
}

void script_set_up(struct script *script, struct pool_setup setup)
{
    setup.command = (struct pool_command){POOL_SETUP, sizeof setup};
    if (memcmp(&setup, &script->setup, sizeof setup) == 0)
        return;
    script->setup = setup;
    append_command(script, POOL_SETUP, &setup, sizeof setup);
}

void script_barrier(struct script *script)
{
    if (script->pending_waits & SYNC_UNPACK)
        return;
    script_sync(script, SYNC_PACKED);
    script->pending_waits |= SYNC_UNPACK;
}

void script_end(struct script *script)
{
    script_command(script, POOL_END, &(struct pool_command){0}, sizeof(struct pool_command));
}

static uint32_t first_block(const struct pool_plan *plan, uint64_t share)
{
    uint64_t part = pool_min(share * plan->share, plan->shares);
    return (plan->blocks * part + plan->shares / 2) / plan->shares;
}

/* A share's blocks follow one another, so that most of its input is in one shard. */
struct progress script_start(const struct pool_plan *plan, uint32_t share)
{
    return (struct progress){.block = first_block(plan, share),
                             .end = first_block(plan, share + 1)};
}

/* Channels go fastest, so that a core's blocks stay near one another in the tensor. */
static struct box block_at(const struct pool_plan *plan, uint32_t number)
{
    struct box block = {.group = number % plan->group_count * plan->groups};
    block.groups = pool_min(plan->groups, plan->problem->groups - block.group);
    number /= plan->group_count;
    for (int axis = AXIS_X; axis >= AXIS_Y; number /= plan->counts[axis--]) {
        block.at[axis] = number % plan->counts[axis] * plan->block[axis];
        block.size[axis] =
            pool_min(plan->block[axis], plan->problem->axes[axis].outputs - block.at[axis]);
    }
    block.image = number;
    return block;
}

/* The input that a block's windows cover. pool_input_size is its largest size. */
static struct box input_of(const struct script *script, const struct box *block)
{
    struct box input = *block;
    for (int which = 0; which < AXES; which++) {
        const struct pool_axis *axis = &script->plan->problem->axes[which];
        int64_t start = pool_first_tap(axis, block->at[which]);
        int64_t end = start + pool_span(axis, block->size[which]);
        if (which == AXIS_X && script->layout->in.joined)
            end = axis->size;
        if (which == AXIS_X || !script->layout->one_slide) {
            start = pool_max(start, 0);
            end = pool_min(end, axis->size);
        }
        input.at[which] = start;
        input.size[which] = end - start;
    }
    return input;
}

/* A block's input comes some lines at a time, or in pieces of a line. True for the last strip. */
static bool find_strip(const struct pool_layout *layout, const struct box *input, uint32_t number,
                       struct box *strip)
{
    bool last = true;
    *strip = *input;
    for (int axis = AXIS_X; axis >= AXIS_Y; axis--) {
        uint32_t count = pool_divide_up(input->size[axis], layout->strip[axis]);
        int32_t before = number % count * layout->strip[axis];
        strip->at[axis] += before;
        strip->size[axis] = pool_min(layout->strip[axis], input->size[axis] - before);
        last &= number % count == count - 1;
        number /= count;
    }
    return last;
}

static uint32_t page_address(const struct pool_pages *pages, uint32_t number)
{
    return pages->address + number % pages->count * pages->bytes;
}

void script_add_strip(struct script *script, struct progress *progress)
{
    const struct pool_layout *layout = script->layout;
    struct box block = block_at(script->plan, progress->block), strip;
    struct box input = input_of(script, &block);
    bool last = find_strip(layout, &input, progress->strip++, &strip);
    uint32_t page = page_address(&layout->out_pages, progress->blocks_done);

    script->starting = !progress->blocks_done;
    bool reuses_output = script->pages[PAGE_OUT] >= POOL_OUT_PAGES;
    script->pending_waits |= SYNC_WAIT_INPUT | (reuses_output ? SYNC_RESERVE_OUTPUT : 0);
    struct l1_box from =
        script_load(script, &strip, page_address(&layout->in_pages, progress->strips_done++));
    if (script->path == PATH_GMPOOL)
        script_slides(script, &block, &input, from, script_result(script, &block, VALUES, page));
    else
        script_folds(script, &block, &input, &strip, from, page);
    if (!last)
        return;

    script_store(script, &block, page);
    script_sync(script, SYNC_PUSH_OUTPUT);
    progress->strip = 0;
    progress->block++;
    progress->blocks_done++;
}
