#include "host/lib/tensor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "host/base/config.h"

/* Four pages of a 16-bit format fill the largest NoC packet. */
enum { DRAM_CHUNK_PAGES = 4 };

/* What a simulator may keep of freed tensors, in all of DRAM and in all of L1. */
enum { KEPT_BYTES = 24 << 20 };

static uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static cradle_status too_large(const char *note)
{
    return fail(CRADLE_ERROR_ARGUMENT, "the tensor%s is past the limit of %" PRId64 " values", note,
                CRADLE_MAX_VALUES);
}

static cradle_status shape_count(const cradle_shape *shape, int64_t *values)
{
    if (shape->rank < 0 || shape->rank > CRADLE_MAX_RANK)
        return fail(CRADLE_ERROR_ARGUMENT, "rank %d is past the limit of %d", shape->rank,
                    CRADLE_MAX_RANK);
    bool empty = false;
    *values = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t size = shape->size[axis];
        if (size < 0)
            return fail(CRADLE_ERROR_ARGUMENT, "axis %d has a negative size", axis);
        if (size > CRADLE_MAX_VALUES / *values)
            return too_large("");
        empty |= size == 0;
        *values *= size ? size : 1;
    }
    *values = empty ? 0 : *values;
    return CRADLE_OK;
}

/* Sets the matrix that the shape stands for, and the pages that it takes. */
static cradle_status measure(cradle_tensor *tensor)
{
    int64_t values;
    TRY(shape_count(&tensor->shape, &values));
    bool tiled = tensor->stored.layout == LAYOUT_TILED;
    int rank = tensor->shape.rank;
    /* Tiling a vector as one row would fill 31 more with padding. */
    uint64_t columns = rank > 1 ? tensor->shape.size[rank - 1] : tiled ? TILE_SIDE : values;
    uint64_t rows = values ? divide_up(values, columns) : 0;
    uint64_t side = tiled ? TILE_SIDE : FACE_SIDE, padded = divide_up(columns, side) * side;
    uint64_t pages = tiled ? divide_up(rows, TILE_SIDE) * (padded / TILE_SIDE)
                           : divide_up(rows * padded, PAGE_VALUES);
    if (pages > CRADLE_MAX_VALUES / PAGE_VALUES)
        return too_large(", with its padding,");
    tensor->values = values;
    tensor->columns = columns;
    tensor->stored.columns = padded;
    tensor->stored.pages = pages;
    return CRADLE_OK;
}

/* Fills in all that does not depend on the device. */
static cradle_status describe(const cradle_shape *shape, const cradle_config *given,
                              cradle_tensor *tensor)
{
    cradle_config config;
    TRY(config_check(given, &config));
    bool tiled = config.layout ? config.layout == CRADLE_TILED : config.dtype == CRADLE_BFP8_B;
    *tensor =
        (cradle_tensor){.shape = *shape,
                        .stored = {.format = config.dtype,
                                   .layout = tiled ? LAYOUT_TILED : LAYOUT_ROW_MAJOR,
                                   .memory = config.memory == CRADLE_L1 ? MEMORY_L1 : MEMORY_DRAM}};
    return measure(tensor);
}

cradle_status cradle_shape_check(const cradle_shape *shape, const cradle_config *config,
                                 int64_t *values)
{
    int64_t count;
    TRY(shape_count(shape, values ? values : &count));
    return config ? describe(shape, config, &(cradle_tensor){0}) : CRADLE_OK;
}

/* In L1 a tensor has at most `cores` shards, and none is empty. */
static void deal(struct tensor *stored, const cradle_chip *chip, int cores)
{
    if (stored->memory == MEMORY_DRAM) {
        stored->chunk_pages = DRAM_CHUNK_PAGES;
        stored->banks = chip->dram_banks;
        return;
    }
    uint32_t pages = stored->pages ? stored->pages : 1;
    stored->chunk_pages = divide_up(pages, cores ? cores : chip->cores);
    stored->banks = divide_up(pages, stored->chunk_pages);
}

static uint64_t bytes_in_bank(const cradle_tensor *tensor)
{
    const struct tensor *stored = &tensor->stored;
    uint64_t rounds = divide_up(stored->pages, (uint64_t)stored->chunk_pages * stored->banks);
    return rounds * stored->chunk_pages * format_page_bytes(stored->format);
}

cradle_range tensor_range(const cradle_tensor *tensor)
{
    return (cradle_range){tensor->stored.address, bytes_in_bank(tensor)};
}

struct chip_place tensor_place_in_bank(const cradle_tensor *tensor, uint32_t bank, uint32_t address)
{
    const struct chip_record *chip = tensor->device->chip;
    struct chip_place place =
        tensor->stored.memory == MEMORY_L1 ? chip->core(bank) : chip->dram_bank(bank);
    place.address += address;
    return place;
}

/* What is free between two neighbours in a memory's list. Either may be NULL, for the bank's end.
 */
static cradle_range gap_between(const cradle_device *device, enum tensor_memory memory,
                                const cradle_tensor *above, const cradle_tensor *below)
{
    cradle_range bank = memory == MEMORY_L1 ? device->chip->l1 : device->chip->dram;
    uint32_t start = below ? below->stored.address + bytes_in_bank(below) : bank.address;
    uint32_t end = above ? above->stored.address : bank.address + bank.size;
    return (cradle_range){start, end - start};
}

cradle_range tensor_largest_gap(const cradle_device *device, enum tensor_memory memory)
{
    cradle_range largest = gap_between(device, memory, NULL, device->tensors[memory]);
    for (const cradle_tensor *above = device->tensors[memory]; above; above = above->next) {
        cradle_range gap = gap_between(device, memory, above, above->next);
        largest = gap.size > largest.size ? gap : largest;
    }
    return largest;
}

/* First fit, from the top down. */
static cradle_status place(cradle_tensor *tensor)
{
    cradle_device *device = tensor->device;
    enum tensor_memory memory = tensor->stored.memory;
    uint64_t bytes = bytes_in_bank(tensor);
    cradle_tensor *above = NULL;
    do {
        cradle_tensor **link = above ? &above->next : &device->tensors[memory];
        cradle_range gap = gap_between(device, memory, above, *link);
        if (gap.size >= bytes) {
            tensor->stored.address = gap.address + gap.size - bytes;
            tensor->next = *link;
            *link = tensor;
            return CRADLE_OK;
        }
        above = *link;
    } while (above);
    return fail(CRADLE_ERROR_MEMORY,
                "the tensor does not fit %s: it needs %" PRIu64
                " KiB in each of %d, where %u KiB are free%s",
                memory == MEMORY_L1 ? "L1" : "DRAM", divide_up(bytes, 1024), tensor->stored.banks,
                tensor_largest_gap(device, memory).size / 1024,
                memory == MEMORY_L1 ? "; use more cores, or DRAM" : "");
}

cradle_status cradle_tensor_create(cradle_device *device, const cradle_shape *shape,
                                   const cradle_config *config, cradle_tensor **tensor)
{
    cradle_tensor described;
    *tensor = NULL;
    if (!config || !config->dtype)
        return fail(CRADLE_ERROR_ARGUMENT, "a tensor without data needs a dtype");
    TRY(describe(shape, config, &described));
    TRY(config_check_cores(config, device->chip->figures.cores));
    described.device = device;
    deal(&described.stored, &device->chip->figures, config->cores);

    cradle_tensor *made = malloc(sizeof *made);
    if (!made)
        return fail_out_of_memory();
    *made = described;
    cradle_status status = place(made);
    if (status == CRADLE_OK)
        *tensor = made;
    else
        free(made);
    return status;
}

/*
 * A simulator keeps the device's memory in the host's, and can then give it back. The top of each
 * bank stays: every op takes it again at once, and fresh pages would slow a call by a third.
 */
static void discard(const cradle_tensor *tensor)
{
    const cradle_device *device = tensor->device;
    if (device->failed || device->owner != getpid() || !device->backend->discard)
        return;
    const struct tensor *stored = &tensor->stored;
    const struct chip_record *chip = device->chip;
    bool in_l1 = stored->memory == MEMORY_L1;
    cradle_range whole = in_l1 ? chip->l1 : chip->dram;
    uint32_t kept =
        whole.address + whole.size -
        (KEPT_BYTES / (in_l1 ? chip->figures.cores : chip->figures.dram_banks) & -getpagesize());
    uint32_t end = stored->address + bytes_in_bank(tensor);
    end = end > kept ? kept : end;
    uint64_t chunks = divide_up(stored->pages, stored->chunk_pages);
    for (uint32_t bank = 0; bank < stored->banks && bank < chunks && end > stored->address;
         bank++) {
        struct chip_place place = tensor_place_in_bank(tensor, bank, stored->address);
        device->backend->discard(device->backend, place.node, place.address, end - stored->address);
    }
}

void cradle_tensor_free(cradle_tensor *tensor)
{
    if (!tensor)
        return;
    cradle_tensor **link = &tensor->device->tensors[tensor->stored.memory];
    while (*link != tensor)
        link = &(*link)->next;
    *link = tensor->next;
    discard(tensor);
    free(tensor);
}

const cradle_shape *cradle_tensor_shape(const cradle_tensor *tensor)
{
    return &tensor->shape;
}

cradle_dtype cradle_tensor_dtype(const cradle_tensor *tensor)
{
    return tensor->stored.format;
}

cradle_device *cradle_tensor_device(const cradle_tensor *tensor)
{
    return tensor->device;
}

cradle_config cradle_tensor_config(const cradle_tensor *tensor)
{
    bool in_l1 = tensor->stored.memory == MEMORY_L1;
    return (cradle_config){.dtype = cradle_tensor_dtype(tensor),
                           .layout = tensor->stored.layout == LAYOUT_TILED ? CRADLE_TILED
                                                                           : CRADLE_ROW_MAJOR,
                           .memory = in_l1 ? CRADLE_L1 : CRADLE_DRAM,
                           .cores = in_l1 ? tensor->stored.banks : 0};
}

uint32_t cradle_tensor_pages(const cradle_tensor *tensor)
{
    return tensor->stored.pages;
}

uint32_t cradle_page_bytes(cradle_dtype dtype)
{
    return format_page_bytes(dtype);
}

const void *cradle_tensor_descriptor(const cradle_tensor *tensor)
{
    return &tensor->stored;
}
