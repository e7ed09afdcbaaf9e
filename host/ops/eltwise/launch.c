/* The host's half of the elementwise reader, compute kernel and writer. */
#include <string.h>

#include "host/ops/eltwise/eltwise.h"

_Static_assert(ELTWISE_MAX_INPUTS == CRADLE_MAX_INPUTS &&
                   ELTWISE_MAX_RESULTS == CRADLE_MAX_RESULTS &&
                   ELTWISE_MAX_WORDS == CRADLE_MAX_SCALAR_WORDS &&
                   ELTWISE_MAX_AXES > CRADLE_MAX_RANK,
               "cradle.h and ckernels/eltwise/args.h differ");

/*
 * In pages. One block of a buffer is filled while another is emptied. Blocks are shorter than
 * SHORT_BLOCK only where L1 is nearly full, and never shorter than the tiles in a half of Dst.
 */
enum { LEAST_BLOCK = 4, SHORT_BLOCK = 8, GREATEST_BLOCK = 32, BUFFER_BLOCKS = 2 };

/* Long blocks hide the NoC's latency, but nothing overlaps a core's first read and last write. */
enum { LEAST_BLOCKS_A_CORE = 4 };

/*
 * DRAM is slower while reads and writes are mixed. So where many cores share it, an op of several
 * operands gets deep buffers, and its writers hold back a burst of pages, a few times an input's
 * depth. They stop once the readers are done, so that the last writes overlap the last of the op.
 */
enum { LEAST_DEPTH = 16, GREATEST_DEPTH = 128, DEPTHS_A_BURST = 4, LEAST_CORES_A_BANK = 2 };

struct split {
    uint32_t pages, cores;
    uint32_t unit; /* each core starts at a multiple of this many pages */
    bool in_place;
};

static uint32_t smaller(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* Shards stay where they are if they can. Otherwise a core is worth starting for a block. */
static struct split split_pages(const struct tensor *tensor, uint32_t wanted, uint32_t most)
{
    struct split split = {.pages = tensor->pages};
    split.in_place = tensor->memory == MEMORY_L1 && (!wanted || wanted >= tensor->banks);
    split.cores = split.in_place ? tensor->banks
                  : wanted       ? smaller(wanted, split.pages)
                                 : smaller((split.pages + SHORT_BLOCK - 1) / SHORT_BLOCK, most);
    bool whole_chunks = split.in_place || split.pages / split.cores >= tensor->chunk_pages;
    split.unit = whole_chunks ? tensor->chunk_pages : 1;
    return split;
}

static uint32_t first_page(const struct split *split, uint32_t core)
{
    uint64_t units = (split->pages + split->unit - 1) / split->unit;
    return smaller(units * core / split->cores * split->unit, split->pages);
}

/* `depth` is the pages of an input's buffer, and of a result's unless there are bursts. */
static cradle_status launch_blocks(cradle_program *program, const cradle_tensor *const *operands,
                                   const struct split *split, struct eltwise_args common,
                                   uint32_t depth)
{
    struct eltwise_args args[CRADLE_MAX_CORES];
    struct eltwise_gather plans[ELTWISE_MAX_INPUTS] = {0};
    cradle_launch launch = {.core_count = (int)split->cores,
                            .common_args = (const uint32_t *)plans,
                            .arg_count = sizeof *args / sizeof(uint32_t),
                            .args = (const uint32_t *)args,
                            .tiles = split->pages,
                            .add_stats = true};
    for (int cb = 0; cb < ELTWISE_OPERANDS; cb++) {
        if (!operands[cb])
            continue;
        cradle_dtype dtype = cradle_tensor_dtype(operands[cb]);
        uint32_t pages = cb >= ELTWISE_OUT && common.burst ? common.burst : depth;
        launch.buffers[cb] = common.in_place >> cb & 1 ? (cradle_buffer){.shard = operands[cb]}
                                                       : (cradle_buffer){dtype, .pages = pages};
        if (!(common.gathered >> cb & 1))
            continue;
        launch.buffers[ELTWISE_CACHE + cb] = (cradle_buffer){
            dtype, .pages = broadcast_plan(operands[cb], operands[ELTWISE_OUT],
                                           smaller(depth / 2, GREATEST_BLOCK), &plans[cb])};
        launch.common_arg_count = (int)((cb + 1) * sizeof *plans / sizeof(uint32_t));
    }
    for (uint32_t core = 0; core < split->cores; core++) {
        args[core] = common;
        args[core].first_page = first_page(split, core);
        args[core].pages = first_page(split, core + 1) - args[core].first_page;
        if (common.burst && args[core].pages > depth)
            args[core].collected = args[core].pages - depth;
    }
    return cradle_program_launch(program, &launch);
}

/* All but the block, the burst and each core's pages. */
static struct eltwise_args describe_operands(const struct eltwise_job *job, bool in_place)
{
    struct eltwise_args args = {0};
    const cradle_tensor *result = job->operands[ELTWISE_OUT];
    const struct tensor *whole = cradle_tensor_descriptor(result);
    memcpy(args.words, job->words, sizeof args.words);
    for (int cb = 0; cb < ELTWISE_OPERANDS; cb++) {
        if (!job->operands[cb])
            continue;
        const struct tensor *own = cradle_tensor_descriptor(job->operands[cb]);
        args.operands[cb] = *own;
        ++*(cb < ELTWISE_OUT ? &args.inputs : &args.results);
        if (!broadcast_is_needless(job->operands[cb], result))
            args.gathered |= 1u << cb;
        else if (in_place && own->memory == MEMORY_L1 && own->chunk_pages == whole->chunk_pages)
            args.in_place |= 1u << cb;
    }
    return args;
}

/* About half of a core's pages, in whole blocks; or 0 where bursts do not pay. */
static uint32_t greatest_depth(const cradle_chip *chip, const struct split *split,
                               const struct eltwise_args *args)
{
    if (args->inputs == 1 || args->operands[ELTWISE_OUT].memory != MEMORY_DRAM ||
        split->cores < LEAST_CORES_A_BANK * (uint32_t)chip->dram_banks)
        return 0;
    uint32_t blocks = (split->pages / split->cores + args->block) / (2 * args->block);
    return smaller(blocks * args->block, GREATEST_DEPTH);
}

static cradle_status launch_program(cradle_program *program, const struct eltwise_job *job)
{
    const cradle_tensor *result = job->operands[ELTWISE_OUT];
    const cradle_chip *chip = cradle_device_chip(cradle_tensor_device(result));
    struct split split = split_pages(cradle_tensor_descriptor(result), job->cores, chip->cores);
    struct eltwise_args args = describe_operands(job, split.in_place);
    /* Each block that is gathered has several waits, while the reader asks DRAM for nothing more.
     */
    args.block = args.gathered ? 2 * SHORT_BLOCK : SHORT_BLOCK;
    uint32_t deepest = greatest_depth(chip, &split, &args);

    /* A launch that does not fit has done nothing. */
    cradle_status status;
    for (uint32_t depth = deepest; depth >= LEAST_DEPTH; depth -= args.block) {
        args.burst = smaller(DEPTHS_A_BURST * depth, 2 * deepest);
        status = launch_blocks(program, job->operands, &split, args, depth);
        if (status != CRADLE_ERROR_MEMORY)
            return status;
    }
    args.burst = 0;
    args.block = GREATEST_BLOCK;
    while (args.block > SHORT_BLOCK && split.pages < LEAST_BLOCKS_A_CORE * args.block * split.cores)
        args.block /= 2;
    do
        status = launch_blocks(program, job->operands, &split, args, BUFFER_BLOCKS * args.block);
    while (status == CRADLE_ERROR_MEMORY && (args.block /= 2) >= LEAST_BLOCK);
    return status;
}

cradle_status eltwise_launch(const struct eltwise_job *job)
{
    const cradle_tensor *result = job->operands[ELTWISE_OUT];
    cradle_program *program;
    TRY(cradle_program_load_as(cradle_tensor_device(result), job->program, job->schedule,
                               &program));
    cradle_status status = cradle_tensor_pages(result) ? launch_program(program, job) : CRADLE_OK;
    cradle_program_free(program);
    return status;
}
