/*
 * Part of reader.c: the pages of an input that is broadcast, or has another layout than the result.
 *
 * The input's own pages come into a cache in L1. A page like the result's is then put together from
 * pieces of those, by NoC writes from this core to itself. The RISC stores only the first group of
 * a value that is repeated along a row, and bfp8_b's exponents.
 */
#ifndef CRADLE_ELTWISE_GATHER_H
#define CRADLE_ELTWISE_GATHER_H

#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

enum { PAGE_GROUPS = PAGE_VALUES / FACE_SIDE, TILE_ROW_GROUPS = TILE_SIDE / FACE_SIDE };

/* The first rows of so many tiles fill a page. */
enum { TILES_A_PAGE = PAGE_GROUPS / TILE_ROW_GROUPS };

/* So many copies are made of some bytes before it pays to wait, and to copy the copies. */
enum { MOST_COPIES = 15 };

struct source {
    struct tensor tensor;
    const struct eltwise_gather *plan;
    uint32_t one_column, row_groups, folded; /* the plan's, in faster memory */
    uint32_t layout, pages;                  /* of the input as the cache has it */
    uint32_t page_bytes, group_bytes, exponent_bytes;
    uint32_t cache, cache_pages;
    uint32_t held[ELTWISE_MAX_CACHE_PAGES]; /* each slot's page, plus 1 */
    uint32_t last_held, last_address;

    /* The result's rows from `first` on have the input's from `row` on, `step` apart. */
    struct {
        uint32_t first, count, row, step;
    } span;
};

/* The input's `groups` groups from `first` on, `times` over; with one column, each in turn. */
struct piece {
    uint32_t first, groups, times;
};

static struct source sources[ELTWISE_MAX_INPUTS];

static void open_source(struct source *source, uint32_t input)
{
    const struct eltwise_args *args = get_args();
    const struct eltwise_gather *plan = (const struct eltwise_gather *)LAUNCH->common_args.address;

    source->tensor = args->operands[input];
    source->plan = plan += input;
    source->one_column = plan->one_column;
    source->row_groups = plan->row_groups;
    source->folded = plan->folded;
    source->layout = plan->tiled_row ? LAYOUT_ROW_MAJOR : source->tensor.layout;
    source->pages = source->tensor.pages;
    if (plan->tiled_row)
        source->pages = (source->pages + TILES_A_PAGE - 1) / TILES_A_PAGE;
    source->page_bytes = format_page_bytes(source->tensor.format);
    source->exponent_bytes = source->page_bytes % PAGE_VALUES;
    source->group_bytes = source->page_bytes / PAGE_VALUES * FACE_SIDE;
    source->cache = cb_config(ELTWISE_CACHE + input)->address;
    source->cache_pages = cb_config(ELTWISE_CACHE + input)->pages - plan->tiled_row;
}

static void copy(uint32_t from, uint32_t to, struct noc_runs runs)
{
    noc_async_write_runs(from, get_noc_addr(get_core_index(), to), &runs);
}

/* ---- The cache */

/*
 * Makes a row-major page of the first rows of tiles. A read from DRAM may have to keep its place
 * within 64 bytes, so the right-hand groups come by way of the spare page.
 */
static void read_first_rows(const struct source *source, uint32_t page, uint32_t to)
{
    uint32_t bytes = source->group_bytes, pitch = TILE_ROW_GROUPS * bytes;
    uint32_t spare = source->cache + source->cache_pages * source->page_bytes;
    uint32_t first = page * TILES_A_PAGE,
             count = min_u32(TILES_A_PAGE, source->tensor.pages - first);
    struct noc_runs runs = {bytes, 0, source->page_bytes, pitch};

    for (uint32_t done = 0; done < count; done += runs.count) {
        struct tensor_place place = tensor_locate(&source->tensor, first + done);
        uint64_t from = tensor_noc_addr(&source->tensor, place);
        runs.count = min_u32(place.run, count - done);
        noc_async_read_runs(from, to + done * pitch, &runs);
        noc_async_read_runs(from + FACE_SIDE * bytes, spare + done * pitch, &runs);
    }
    noc_async_read_barrier();
    copy(spare, to + bytes, (struct noc_runs){bytes, count, pitch, pitch});
    noc_async_write_barrier();
}

static void read_ahead(struct source *source, uint32_t page, uint32_t slot)
{
    uint32_t end = min_u32(page + source->plan->read_ahead, source->pages);
    uint32_t bytes = source->plan->read_bytes;

    noc_async_write_barrier();
    for (; page < end; page++, slot = slot + 1 == source->cache_pages ? 0 : slot + 1)
        if (source->held[slot] != page + 1) {
            uint32_t to = source->cache + slot * source->page_bytes;
            source->held[slot] = page + 1;
            if (source->plan->tiled_row)
                read_first_rows(source, page, to);
            else
                noc_async_read(
                    tensor_noc_addr(&source->tensor, tensor_locate(&source->tensor, page)), to,
                    bytes);
        }
    noc_async_read_barrier();
}

INLINE uint32_t cached(struct source *source, uint32_t page)
{
    if (source->last_held != page + 1) {
        uint32_t slot = page < source->cache_pages ? page : page % source->cache_pages;
        if (source->held[slot] != page + 1)
            read_ahead(source, page, slot);
        source->last_held = page + 1;
        source->last_address = source->cache + slot * source->page_bytes;
    }
    return source->last_address;
}

/* ---- Copying pieces */

/* `rows` rows of `size` bytes, `pitch` apart, each start with `done` bytes. Fills each with copies
 * of those. */
static void spread(uint32_t start, uint32_t done, uint32_t size, uint32_t rows, uint32_t pitch)
{
    while (done < size) {
        uint32_t bytes = min_u32(done, size - done), copies = 1;
        while (rows == 1 && copies < MOST_COPIES && done + (copies + 1) * bytes <= size)
            copies++;
        copy(start, start + done,
             rows > 1 ? (struct noc_runs){bytes, rows, pitch, pitch}
                      : (struct noc_runs){bytes, copies, bytes, 0});
        done += copies * bytes;
        if (done < size)
            noc_async_write_barrier();
    }
}

/* Fills a group with the first value of another. */
INLINE void fill_group(uint32_t from, uint32_t to, uint32_t bytes)
{
    uint32_t word = mmio_read(from);
    if (bytes == 2 * FACE_SIDE)
        word = (word & UINT16_MAX) * 0x00010001;
    else if (bytes == FACE_SIDE)
        word = (word & UINT8_MAX) * 0x01010101;
    for (uint32_t end = to + bytes; to < end; to += 4 * sizeof word)
#pragma GCC unroll 4
        for (uint32_t i = 0; i < 4; i++)
            mmio_write(to + i * sizeof word, word);
}

static void put_exponents(const struct source *source, struct piece piece,
                          const volatile uint8_t *from, volatile uint8_t *to)
{
    for (uint32_t group = 0; group < piece.groups; group++) {
        uint8_t exponent = from[group];
        for (uint32_t time = 0; time < piece.times; time++)
            to[source->one_column ? group * piece.times + time : time * piece.groups + group] =
                exponent;
    }
}

/* To the groups from `at` on of the page at `page`. */
static void put_piece(struct source *source, struct piece piece, uint32_t page, uint32_t at)
{
    uint32_t own = cached(source, piece.first / PAGE_GROUPS), within = piece.first % PAGE_GROUPS;
    uint32_t bytes = source->group_bytes, from = own + source->exponent_bytes + within * bytes;
    uint32_t to = page + source->exponent_bytes + at * bytes;

    if (source->exponent_bytes)
        put_exponents(source, piece, (uint8_t *)own + within, (uint8_t *)page + at);
    if (source->one_column) {
        for (uint32_t row = 0; row < piece.groups; row++)
            fill_group(from + row * bytes, to + row * piece.times * bytes, bytes);
        spread(to, bytes, piece.times * bytes, piece.groups, piece.times * bytes);
        return;
    }
    uint32_t times = min_u32(piece.times, MOST_COPIES + 1);
    bytes *= piece.groups;
    copy(from, to, (struct noc_runs){bytes, times, bytes, 0});
    if (times < piece.times) {
        noc_async_write_barrier();
        spread(to, times * bytes, piece.times * bytes, 1, 0);
    }
}

/* ---- Finding pieces */

static void find_span(struct source *source, uint32_t row)
{
    const struct eltwise_gather *plan = source->plan;
    uint32_t step = plan->sizes[0] > 1, stride = 1;

    source->span.first = row;
    source->span.row = 0;
    source->span.step = step;
    for (uint32_t axis = !step; axis < plan->axes; axis++) {
        uint32_t size = plan->sizes[axis], rest = row < size ? 0 : row / size;
        uint32_t within = row - rest * size;
        if (axis == !step)
            source->span.count = size - within;
        if (axis % 2 == 0) {
            source->span.row += within * stride;
            stride *= size;
        }
        row = rest;
    }
}

/* Where the input has one group of the result. */
struct place {
    uint32_t group;       /* counted in the order in which they are stored */
    uint32_t rows;        /* how many of the result's, from this one on, are in the span */
    uint32_t along, down; /* groups that follow it in its page: in its row, or in its column */
};

INLINE struct place locate(struct source *source, uint32_t row, uint32_t column)
{
    if (row - source->span.first >= source->span.count)
        find_span(source, row);
    uint32_t passed = row - source->span.first, groups = source->row_groups;
    struct place place = {.rows = source->span.count - passed, .along = 1, .down = 1};

    row = source->span.row + passed * source->span.step;
    column = source->one_column ? 0 : column;
    if (source->layout == LAYOUT_ROW_MAJOR) {
        place.group = row * groups + min_u32(column, groups - 1);
        place.along = PAGE_GROUPS - place.group % PAGE_GROUPS;
        place.down = groups == 1 ? place.along : 1;
        return place;
    }
    if (source->folded) {
        row = column / TILE_ROW_GROUPS;
        column %= TILE_ROW_GROUPS;
    }
    uint32_t tile = row / TILE_SIDE * (groups / TILE_ROW_GROUPS) + column / TILE_ROW_GROUPS;
    uint32_t face = row / FACE_SIDE % 2 * TILE_ROW_GROUPS + column % TILE_ROW_GROUPS;
    place.group = tile * PAGE_GROUPS + face * FACE_SIDE + row % FACE_SIDE;
    place.down = FACE_SIDE - row % FACE_SIDE;
    return place;
}

/* These two make a page of a result that is `width` groups wide. They return how many pages from it
 * on are equal. */
static uint32_t make_row_major_page(struct source *source, uint32_t width, uint32_t page,
                                    uint32_t to)
{
    uint32_t row = page * PAGE_GROUPS / width, column = page * PAGE_GROUPS - row * width, equal = 1;

    for (uint32_t at = 0; at < PAGE_GROUPS;) {
        struct place place = locate(source, row, column);
        uint32_t left = PAGE_GROUPS - at, step = source->span.step;
        uint32_t whole_rows = column || left < 2 * width ? 1 : min_u32(place.rows, left / width);
        struct piece piece = {place.group, 1, 1};
        if (source->one_column) {
            piece.times = (step ? 1 : place.rows) * width - column;
            if (!at && piece.times > PAGE_GROUPS)
                equal = piece.times / PAGE_GROUPS;
            piece.times = min_u32(piece.times, left);
            piece.groups = step ? min_u32(whole_rows, place.down) : 1;
        } else {
            piece.groups = (step ? place.rows : 1) * width - column;
            piece.groups = min_u32(piece.groups, min_u32(left, place.along));
            piece.times = !step && piece.groups == width ? whole_rows : 1;
        }
        put_piece(source, piece, to, at);
        at += piece.groups * piece.times;
        for (column += piece.groups * piece.times; column >= width; column -= width)
            row++;
    }
    return equal;
}

static uint32_t make_tile(struct source *source, uint32_t width, uint32_t page, uint32_t to)
{
    uint32_t across = width / TILE_ROW_GROUPS, down = page / across, left = page - down * across;

    for (uint32_t at = 0; at < PAGE_GROUPS;) {
        uint32_t face = at / FACE_SIDE;
        struct place place =
            locate(source, down * TILE_SIDE + face / TILE_ROW_GROUPS * FACE_SIDE + at % FACE_SIDE,
                   left * TILE_ROW_GROUPS + face % TILE_ROW_GROUPS);
        uint32_t rows = min_u32(place.rows, FACE_SIDE - at % FACE_SIDE);
        struct piece piece = {place.group, 1, rows};
        if (source->span.step)
            piece = (struct piece){place.group, min_u32(rows, place.down), 1};
        put_piece(source, piece, to, at);
        at += piece.groups * piece.times;
    }
    return source->one_column ? across - left : 1;
}

/* Puts the input's group at `column` of a row at `to`, and every second one on a page further. */
static void put_first_groups(struct source *source, uint32_t row, uint32_t column, uint32_t count,
                             uint32_t to)
{
    uint32_t bytes = source->group_bytes, pitch = source->page_bytes;

    for (uint32_t some; count;
         count -= some, column += some * TILE_ROW_GROUPS, to += some * pitch) {
        struct place place = locate(source, row, column);
        uint32_t step = source->folded ? 1 : TILE_ROW_GROUPS;
        some = source->folded ? place.down : 1;
        if (source->layout == LAYOUT_ROW_MAJOR && column < source->row_groups)
            some = (min_u32(place.along, source->row_groups - column) + 1) / TILE_ROW_GROUPS;
        some = min_u32(some, count);
        copy(cached(source, place.group / PAGE_GROUPS) + place.group % PAGE_GROUPS * bytes, to,
             (struct noc_runs){bytes, some, pitch, step * bytes});
    }
}

/* Up to `most` tiles side by side, if all the rows of each are the same. Returns how many. */
static uint32_t make_tiles_of_one_row(struct source *source, uint32_t width, uint32_t page,
                                      uint32_t most, uint32_t to)
{
    uint32_t across = width / TILE_ROW_GROUPS, down = page / across, left = page - down * across;
    uint32_t bytes = source->group_bytes, pitch = source->page_bytes, face = FACE_SIDE * bytes;
    uint32_t count = min_u32(most, across - left);

    if (locate(source, down * TILE_SIDE, 0).rows < TILE_SIDE || source->span.step ||
        source->one_column || source->exponent_bytes)
        return 0;
    for (uint32_t i = 0; i < TILE_ROW_GROUPS; i++)
        put_first_groups(source, down * TILE_SIDE, left * TILE_ROW_GROUPS + i, count,
                         to + i * face);
    noc_async_write_barrier();
    for (uint32_t i = 0; i < TILE_ROW_GROUPS; i++)
        spread(to + i * face, bytes, face, count, pitch);
    noc_async_write_barrier();
    spread(to, pitch / 2, pitch, count, pitch);
    return count;
}

/* Makes at least one page and at most `most`, and returns how many. */
static uint32_t make_pages(struct source *source, uint32_t page, uint32_t most, uint32_t to)
{
    const struct tensor *result = &((const struct eltwise_args *)get_args())->operands[ELTWISE_OUT];
    uint32_t width = result->columns / FACE_SIDE, bytes = source->page_bytes;
    bool tiled = result->layout == LAYOUT_TILED;
    uint32_t count = tiled ? make_tiles_of_one_row(source, width, page, most, to) : 0;

    if (count)
        return count;
    count = min_u32((tiled ? make_tile : make_row_major_page)(source, width, page, to), most);
    if (count > 1) {
        noc_async_write_barrier();
        copy(to, to + bytes, (struct noc_runs){bytes, count - 1, bytes, 0});
    }
    return count;
}

/* Puts at `to` the input's values for `count` of the result's pages, and waits for them. */
__attribute__((noinline)) static void gather_pages(uint32_t input, uint32_t page, uint32_t count,
                                                   uint32_t to)
{
    const struct eltwise_args *args = get_args();
    struct source *source = &sources[input];

    if (!source->plan)
        open_source(source, input);
    uint32_t period = source->plan->period, ring = cb_config(input)->pages;
    uint32_t bytes = source->page_bytes, distinct = min_u32(count, period);

    /* The buffer has gone round, and still holds these very pages. */
    if (page - args->first_page >= ring && ring % period == 0)
        return;
    for (uint32_t done = 0; done < distinct;)
        done += make_pages(source, page + done, distinct - done, to + done * bytes);
    noc_async_write_barrier();
    for (uint32_t done = distinct; done < count; done += distinct)
        copy(to, to + done * bytes,
             (struct noc_runs){bytes, min_u32(distinct, count - done), bytes, bytes});
    noc_async_write_barrier();
}

#endif
