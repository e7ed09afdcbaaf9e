/* Brings a norm's weights, exchanges this core's shares with its team, and sends the results. */
#include "ckernels/reduce/walk.h"

/*
 * Writes are listed while their pages are still awaited, with addresses that count from the front
 * of CB_OUT. They need `awaited` pages.
 */
struct transfer {
    uint64_t remote;
    uint32_t local;
    struct noc_runs runs;
    uint8_t row, results; /* if they have yet to be gathered from rows of a tile */
};

enum { MOST_TRANSFERS = 16 };
static __attribute__((section(".noinit"))) struct transfer transfers[MOST_TRANSFERS];
static uint32_t listed, awaited;

/* Pages whose writes have been sent. The next ones are listed meanwhile. */
static uint32_t leaving;

static void send_listed(void);

INLINE void pop_leaving(void)
{
    noc_async_writes_flushed();
    cb_pop_front(CB_OUT, leaving);
    leaving = 0;
}

INLINE void transfer(uint64_t remote, uint32_t local, struct noc_runs runs)
{
    if (UNLIKELY(listed == MOST_TRANSFERS))
        send_listed();
    struct transfer *next = &transfers[listed++];
    next->remote = remote;
    next->local = local;
    next->runs = runs;
}

/* A band's first transfers are listed before its exchange, while there is nothing else to do. */
static bool owes_exchange;

/*
 * Every core of a round gets all its shares, in one order, and so finds the same bits. A peer's
 * page is free: it sent the share before last only when it had taken in that page's last shares.
 */
static void exchange(void)
{
    static uint32_t page, laps;
    uint32_t bytes = ARGS->share_bytes, rounds = ARGS->rounds;
    owes_exchange = false;
    for (const struct round *round = ARGS->round; round < ARGS->round + rounds; round++) {
        uint32_t semaphore = get_semaphore(page++), senders = round->senders;
        const struct noc_cores receivers = {round->first_core, round->step, round->receivers};
        cb_reserve_back(CB_SHARES, 1);
        uint32_t to = get_write_ptr(CB_SHARES) + round->place * bytes;
        noc_write_and_signal_set_state(get_read_ptr(CB_SHARE), to, bytes, semaphore);
        cb_wait_front(CB_SHARE, 1);
        noc_write_and_signal_with_state(&receivers);
        if (!senders)
            return;
        noc_async_writes_flushed();
        cb_pop_front(CB_SHARE, 1);
        noc_semaphore_wait_min(semaphore, (laps + 1) * senders);
        cb_push_back(CB_SHARES, 1);
    }
    if (page == SHARES_A_ROUND * rounds) {
        page = 0;
        laps++;
    }
}

/* ---- A norm's weights and biases */

/* The face rows for the tiles from `tile` to `end` keep their places in their half of a page. */
static void read_columns(const struct view *view, uint32_t tile, uint32_t end, uint32_t local)
{
    uint32_t runs = view->tensor.layout == LAYOUT_TILED ? 2 : 1, size = face_row_size(view);
    for (uint32_t run = 0; run < runs && view->tensor.pages; run++) {
        uint32_t first = face_row_of(view, 0, 2 * tile + run);
        noc_async_read(locate(view, first, size).remote,
                       local + first % (PAGE_FACE_ROWS / 2) * size, (end - tile) * 2 / runs * size);
    }
}

/* Fills pages of CB_AFFINE from that of `tile` on, until they serve `needed`. Returns how far. */
static uint32_t bring_affine(uint32_t tile, uint32_t needed)
{
    uint32_t last = ARGS->part.first + ARGS->part.tiles,
             semaphore = get_semaphore(AFFINE_SEMAPHORE);
    const struct noc_cores others = {get_core_index() + ARGS->team_size, ARGS->team_size,
                                     ARGS->affine_receivers};
    for (uint32_t pages = 1; tile < min_u32(needed, last); pages++) {
        uint32_t end = min_u32(tile - tile % AFFINE_TILES + AFFINE_TILES, last);
        cb_reserve_back(CB_AFFINE, 1);
        uint32_t local = get_write_ptr(CB_AFFINE), bytes = get_tile_size(CB_AFFINE);
        if (ARGS->receives_affine) {
            noc_semaphore_wait_min(semaphore, pages);
        } else {
            read_columns(&ARGS->weight, tile, end, local);
            read_columns(&ARGS->bias, tile, end, local + bytes / 2);
            noc_async_read_barrier();
        }
        if (others.count)
            noc_async_write_and_signal(local, local, ARGS->bias.tensor.pages ? bytes : bytes / 2,
                                       semaphore, &others);
        cb_push_back(CB_AFFINE, 1);
        tile = end;
    }
    return tile;
}

/* ---- A result of the input's shape */

/* Weights that do not stay in L1 come a page ahead of the results. */
static void write_part(uint32_t band, bool with_affine)
{
    const struct part part = ARGS->part;
    uint32_t offset = part.start, served = part.first;
    awaited = ARGS->out_block;
    for (uint32_t left = part.pages; left; left -= awaited) {
        uint32_t tile = part.first + offset;
        if (with_affine)
            served = bring_affine(served, tile + part.block + AFFINE_TILES);
        walk(&ARGS->output, band, tile, part_tiles(&part, offset, awaited), 0);
        send_listed();
        leaving = awaited;
        offset = part_step(&part, offset, awaited);
    }
    pop_leaving();
}

/* ---- Results that belong to rows of a tile, which have to lie side by side in the tensor */

INLINE uint32_t left_face_row(uint32_t tile, uint32_t row, uint32_t size)
{
    return tile + tile_face_row(row) * FACE_SIDE * size;
}

/* From the first column of `count` rows; then the last is repeated up to `padded`. */
#define GATHER(type)                                                                               \
    do {                                                                                           \
        typedef volatile type word;                                                                \
        word *next = (word *)to;                                                                   \
        type value = *(word *)left_face_row(tile, row, sizeof value);                              \
        for (uint32_t i = 1; i < count; i++) {                                                     \
            type ahead = *(word *)left_face_row(tile, row + i, sizeof value);                      \
            *next++ = value;                                                                       \
            value = ahead;                                                                         \
        }                                                                                          \
        for (uint32_t i = count; i <= padded; i++)                                                 \
            *next++ = value;                                                                       \
    } while (0)

/* The usual case, where loads need not wait for one another. */
INLINE void gather_face(uint32_t face, uint32_t size)
{
    uint32_t words[FACE_SIDE] = {0}, a_word = sizeof *words / size;
#pragma GCC unroll 16
    for (uint32_t row = 0, at = face; row < FACE_SIDE; row++, at += FACE_SIDE * size)
        words[row] = a_word == 1 ? mmio_read(at) : *(volatile uint16_t *)at;
#pragma GCC unroll 16
    for (uint32_t row = 0; row < FACE_SIDE; row += a_word)
        mmio_write(face + row * size, a_word == 1 ? words[row] : words[row] | words[row + 1] << 16);
}

/* Each run is gathered in the face row of its first result. */
static void gather(const struct transfer *write, uint32_t tile, uint32_t to, uint32_t size)
{
    uint32_t row = write->row, count = write->results;
    bool whole_face = count == FACE_SIDE && row % FACE_SIDE == 0, narrow = size == sizeof(uint16_t);
    uint32_t padded = write->runs.bytes >> (narrow ? 1 : 2);
    if (whole_face && narrow)
        gather_face(to, sizeof(uint16_t));
    else if (whole_face)
        gather_face(to, sizeof(uint32_t));
    else if (narrow)
        GATHER(uint16_t);
    else
        GATHER(uint32_t);
}

/* The last run of a row fills the padding. */
static void list_rows(uint32_t page, uint32_t band, uint32_t count)
{
    const struct view *view = &ARGS->output;
    uint32_t size = face_row_size(view) / FACE_SIDE, columns = ARGS->result_columns;
    uint32_t index = ARGS->walk == WALK_ROWS ? band * TILE_SIDE : band;
    uint32_t row = index / columns, column = index - row * columns;
    for (uint32_t done = 0; done < count;) {
        uint32_t offset = column % FACE_SIDE, to = left_face_row(page, done, size) + offset * size;
        uint32_t run = min_u32(min_u32(count - done, FACE_SIDE - offset), columns - column);
        uint32_t padded = column + run == columns ? FACE_SIDE - offset : run;
        struct place place =
            locate(view, face_row_of(view, row, column / FACE_SIDE), FACE_SIDE * size);
        transfer(place.remote + offset * size, to, (struct noc_runs){padded * size, 1, 0, 0});
        transfers[listed - 1].row = done;
        transfers[listed - 1].results = run;
        done += run;
        column += run;
        if (column == columns) {
            column = 0;
            row++;
        }
    }
}

/* The index that a walk over several rows finds counts their padding. */
static void drop_padding_from_index(uint32_t tile)
{
    uint32_t index = mmio_read(tile), pitch = ARGS->input.tensor.columns;
    index -= index / pitch * (pitch - ARGS->columns);
    for (uint32_t i = 0; i < FACE_SIDE; i++)
        mmio_write(tile + i * sizeof index, index);
}

/* As their pages come. */
static __attribute__((noinline)) void gather_listed(void)
{
    uint32_t base = get_read_ptr(CB_OUT), bytes = get_tile_size(CB_OUT), how = ARGS->walk;
    for (const struct transfer *write = transfers; write < transfers + listed; write++) {
        uint32_t page = 0;
        while ((page + 1) * bytes <= write->local)
            page++;
        cb_wait_front(CB_OUT, page + 1);
        if (how != WALK_ROWS && ARGS->layer == LAYER_ARGMAX)
            drop_padding_from_index(base + page * bytes);
        if (write->results > 1)
            gather(write, base + page * bytes, base + write->local, bytes / PAGE_VALUES);
    }
}

/* ---- Results of any kind */

static bool gathers;

static void send_listed(void)
{
    if (owes_exchange)
        exchange();
    if (leaving)
        pop_leaving();
    if (gathers)
        gather_listed();
    cb_wait_front(CB_OUT, awaited);
    uint32_t base = get_read_ptr(CB_OUT);
    const struct transfer *end = transfers + listed;
    listed = 0;
    for (const struct transfer *write = transfers; write < end; write++)
        noc_async_write_runs(base + write->local, write->remote, &write->runs);
}

/* Their page is the next of CB_OUT. */
static void write_results(uint32_t band, bool is_last)
{
    uint32_t how = ARGS->walk, page = awaited++ * get_tile_size(CB_OUT);
    gathers = how == WALK_ROWS || how >= WALK_TILES;
    if (gathers)
        list_rows(page, band,
                  how == WALK_ROWS ? min_u32(ARGS->rows - band * TILE_SIDE, TILE_SIDE) : 1);
    else
        walk_any(&ARGS->output, band, 0, 1, page);
    if (owes_exchange)
        exchange();
    if (awaited < RESULTS_AT_ONCE && !is_last)
        return;
    send_listed();
    leaving = awaited;
    awaited = 0;
    pop_leaving();
}

/* LAYER_PAD, for 32 rows of fp32. */
static void pad_band(uint32_t band)
{
    enum { SIZE = sizeof(uint32_t), ROW_SIZE = FACE_SIDE * SIZE };
    const struct view *view = &ARGS->output;
    uint32_t rows = min_u32(ARGS->rows - band * TILE_SIDE, TILE_SIDE), last = ARGS->columns - 1;
    uint32_t local = get_write_ptr(CB_OUT);
    uint64_t remote[TILE_SIDE];
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t face_row = face_row_of(view, band * TILE_SIDE + row, last / FACE_SIDE);
        remote[row] = locate(view, face_row, ROW_SIZE).remote;
        noc_async_read(remote[row], local + row * ROW_SIZE, ROW_SIZE);
    }
    noc_async_read_barrier();
    for (uint32_t row = 0; row < rows; row++, local += ROW_SIZE) {
        uint32_t value = mmio_read(local + last % FACE_SIDE * SIZE);
        for (uint32_t column = last % FACE_SIDE + 1; column < FACE_SIDE; column++)
            mmio_write(local + column * SIZE, value);
        noc_async_write(local, remote[row], ROW_SIZE);
    }
    noc_async_write_barrier();
}

void kernel_main(void)
{
    uint32_t layer = ARGS->layer, end = ARGS->first_band + ARGS->bands;
    bool has_affine = ARGS->weight.tensor.pages || ARGS->bias.tensor.pages,
         stays = ARGS->reads == 1;
    if (has_affine && stays)
        bring_affine(ARGS->part.first, UINT32_MAX);
    for (uint32_t band = ARGS->first_band; band < end; band++) {
        owes_exchange = true;
        if (layer == LAYER_PAD)
            pad_band(band);
        else if (layer >= LAYER_SOFTMAX)
            write_part(band, has_affine && !stays);
        else if (!ARGS->part.first)
            write_results(band, band + 1 == end);
        else
            exchange();
    }
}
