/*
 * A slide's unpack thread: it keeps each ring filled with its window's taps. A tap outside the
 * image repeats the edge.
 */
#include "ckernels/pool/compute/commands.h"
#include "llk/unpack/rings.h"

uint32_t counted_rings;

/* Where these are constants, so are the words. */
struct shape {
    uint32_t rings[SRC_BANKS], fresh;
    uint32_t lines; /* of a later step's taps */
    enum pool_seeks seeks;
    bool adjacent; /* SEEKS_ADJACENT, which is otherwise SEEKS_BY_TAP with no bank pitch */
};

/*
 * Each bank's origin is moved back to where tap 0 would be, so that a tap costs one addition.
 * SEEKS_BY_TAP has none, and its taps count from the first pair's.
 */
struct pair {
    struct ring_origin origins[SRC_BANKS];
    uint32_t from, row, bank_pitch;
    bool emptied; /* each bank is, before its first window */
};

INLINE void start_run(struct shape shape, struct pair *pair, uint32_t tap)
{
    if (shape.seeks == SEEKS_NEAR)
        unpack_rings_from(pair->from + (pair->row + tap) * face_row_bytes(DATA_BF16));
#pragma GCC unroll 2
    for (uint32_t bank = 0; bank < SRC_BANKS; bank++) {
        uint32_t rows = bank * pair->bank_pitch;
        if (shape.seeks == SEEKS_NEAR) {
            pair->origins[bank] = ring_origin_at(0);
            pair->origins[bank].seek += rows;
        } else {
            pair->origins[bank] = ring_origin_at(pair->row + rows + tap);
        }
        pair->origins[bank].seek -= tap;
    }
}

INLINE uint32_t first_tap(struct shape shape, const struct pair *pair)
{
    return shape.seeks == SEEKS_BY_TAP ? pair->row : 0;
}

INLINE void turn_to(struct shape shape, const struct pair *pair, uint32_t bank)
{
    if (shape.seeks == SEEKS_FAR)
        unpack_rings_go_to(pair->origins[bank]);
}

INLINE void load(struct shape shape, const struct pair *pair, uint32_t bank, uint32_t tap,
                 uint32_t lines, bool last)
{
    uint32_t goes_on = shape.adjacent && last == (bank == 0) ? LOAD_GOES_ON : 0;
    struct ring_origin origin = pair->origins[bank];
    if (shape.seeks == SEEKS_BY_TAP) {
        origin = ring_origin_plus(ring_origin_at(tap), ring_distance(bank * pair->bank_pitch));
        unpack_rings_go_to(origin);
        tap = 0;
    }
    unpack_rings_seek(origin, tap);
    if (lines > 1)
        unpack_rings_load_lines(bank, lines);
    /* Two calls, so that each has a constant word. */
    if (last)
        unpack_rings_load(shape.rings[bank], LOAD_ENDS_STEP | goes_on);
    else
        unpack_rings_load(shape.rings[bank], goes_on);
}

/* The second bank takes the tap that the first has just loaded. */
INLINE void load_same(struct shape shape, const struct pair *pair, uint32_t tap, uint32_t lines,
                      bool last)
{
    if (lines > 1)
        unpack_rings_same_slot();
    if (!shape.adjacent) {
        load(shape, pair, 1, tap, lines, last);
        return;
    }
    if (lines > 1)
        unpack_rings_load_lines(1, lines);
    unpack_rings_load(BANK_RINGS, LOAD_ENDS_STEP);
}

INLINE uint32_t lines_of(const struct pool_load *load)
{
    return TAPS_GO_BY_LINES ? load->length : 1;
}

INLINE void load_first_window(struct shape shape, const struct pair *pair, uint32_t bank,
                              const struct pool_load *first, const struct pool_load *last)
{
    turn_to(shape, pair, bank);
    if (UNLIKELY(pair->emptied))
        unpack_least_bank(false);
    for (const struct pool_load *next = first;; next++) {
        struct pool_load words = *next;
        if (!TAPS_GO_BY_LINES)
            unpack_rings_set(words.length);
        unpack_rings_set(words.slot);
        load(shape, pair, bank, first_tap(shape, pair) + words.tap, lines_of(&words), next == last);
        if (next == last)
            return;
    }
}

/* The next tap, the word that seeks its slot, and their bounds. */
struct ring {
    uint32_t tap, slot;
    uint32_t pitch, last_tap, first_slot, end_slot;
};

/* Chooses the next tap's slot, and returns the tap. */
INLINE uint32_t take_tap(struct shape shape, struct ring *ring)
{
    if (UNLIKELY(ring->tap > ring->last_tap)) {
        ring->tap = ring->last_tap;
        __asm__ volatile(""); /* or this becomes a minimum, which is slower in the usual case */
    }
    uint32_t tap = ring->tap;
    unpack_rings_set(ring->slot);
    ring->tap += ring->pitch;
    if (UNLIKELY((ring->slot += shape.lines) == ring->end_slot))
        ring->slot = ring->first_slot;
    return tap;
}

/* The second bank starts with the tap that the first ended with, whose slot is still chosen. */
INLINE void load_step(struct shape shape, const struct pair *pair, struct ring *ring)
{
    struct ring again = *ring;
    uint32_t tap = 0;
    turn_to(shape, pair, 0);
    for (uint32_t left = shape.fresh; left; left--) {
        tap = take_tap(shape, ring);
        load(shape, pair, 0, tap, shape.lines, left == 1);
    }
    turn_to(shape, pair, 1);
    load_same(shape, pair, tap, shape.lines, shape.fresh == 1);
    for (uint32_t left = shape.fresh - 1; left; left--)
        load(shape, pair, 1, take_tap(shape, &again), shape.lines, left == 1);
}

/* The fields are read where they are first needed: by then the unpacker has work. */
INLINE void load_later_steps(struct shape shape, struct pair *pair, const struct pool_slide *slide)
{
    uint32_t tap = first_tap(shape, pair);
    struct ring ring = {tap + slide->next_tap, slide->next_slot,  slide->tap_pitch,
                        tap + slide->last_tap, slide->first_slot, slide->end_slot};
    uint32_t left = slide->steps - 1, skip = slide->skip_pitch;
    uint32_t run = shape.seeks == SEEKS_BY_TAP ? left : slide->first_run;
    if (!TAPS_GO_BY_LINES)
        unpack_rings_set(slide->length);
    for (;; run = slide->run) {
        run = min_u32(run, left);
        for (left -= run; run; run--, ring.tap += skip) {
            load_step(shape, pair, &ring);
            if (!__builtin_constant_p(shape.rings[0]))
                let_queue_drain();
        }
        if (!left)
            return;
        start_run(shape, pair, min_u32(ring.tap, ring.last_tap));
    }
}

INLINE void load_pairs(struct shape shape, const struct pool_slide *slide)
{
    const struct pool_load *end = (const void *)((const char *)slide + slide->command.bytes);
    struct pair pair = {.from = slide->from, .bank_pitch = shape.adjacent ? 0 : slide->bank_pitch};
    uint32_t pairs = slide->pairs, await = slide->await;
    pair.emptied = TAPS_GO_BY_LINES && slide->padded_slots;
    if (shape.seeks != SEEKS_NEAR)
        unpack_rings_from(pair.from);
    else
        unpack_rings_go_to(ring_origin_at(0));
    if (await)
        await_movers(POOL_CB_IN, CB_CONSUMER, await);
    do {
        start_run(shape, &pair, 0);
        load_first_window(shape, &pair, 0, slide->loads, end - 1);
        if (shape.adjacent && slide->loads == end - 1 && !pair.emptied)
            load_same(shape, &pair, 0, lines_of(slide->loads), true);
        else
            load_first_window(shape, &pair, 1, slide->loads, end - 1);
        if (!__builtin_constant_p(shape.rings[0]))
            let_queue_drain();
        compiler_barrier();
        uint32_t next_row = pair.row + slide->pair_pitch;
        load_later_steps(shape, &pair, slide);
        pair.row = next_row;
    } while (--pairs);
}

/* A branch on a tap's lines would take longer than its loads, so columns have loops of their own.
 */
INLINE void load_with_lines(struct shape shape, const struct pool_slide *slide)
{
    shape.lines = TAPS_GO_BY_LINES ? slide->length : 1;
    if (shape.lines > 1) {
        load_pairs(shape, slide);
    } else {
        shape.lines = 1;
        load_pairs(shape, slide);
    }
}

#define FULL_BANKS(group, name, fresh, seeks, adjacent)                                            \
    CODE_GROUP(group) static void name(const struct pool_slide *slide)                             \
    {                                                                                              \
        load_with_lines((struct shape){{BANK_RINGS, BANK_RINGS}, fresh, 1, seeks, adjacent},       \
                        slide);                                                                    \
    }

/*
 * The usual cases have loops of their own. They lie on both sides of the group `script`, which runs
 * between blocks: the instruction cache holds that and the two nearest on either side.
 */
FULL_BANKS(rings, one_near, 1, SEEKS_NEAR, false)
FULL_BANKS(rings, two_far, 2, SEEKS_FAR, false)
FULL_BANKS(slides, two_near, 2, SEEKS_NEAR, false)
FULL_BANKS(slides, one_adjacent, 1, SEEKS_BY_TAP, true)
FULL_BANKS(slides, one_by_tap, 1, SEEKS_BY_TAP, false)

INLINE void load_with(enum pool_seeks seeks, const struct pool_slide *slide)
{
    uint32_t first = slide->rings[0], second = slide->rings[1], fresh = slide->fresh;
    if (fresh == 2 && seeks != SEEKS_BY_TAP)
        load_with_lines((struct shape){{first, second}, 2, 1, seeks, false}, slide);
    else if (fresh == 1 && seeks != SEEKS_FAR)
        load_with_lines((struct shape){{first, second}, 1, 1, seeks, false}, slide);
    else
        load_with_lines((struct shape){{first, second}, fresh, 1, seeks, false}, slide);
}

NOT_INLINED static void any_near(const struct pool_slide *slide)
{
    load_with(SEEKS_NEAR, slide);
}

NOT_INLINED static void any_far(const struct pool_slide *slide)
{
    load_with(SEEKS_FAR, slide);
}

NOT_INLINED static void any_by_tap(const struct pool_slide *slide)
{
    load_with(SEEKS_BY_TAP, slide);
}

CODE_GROUP(script) void slide_unpack(const struct pool_slide *slide)
{
    uint32_t seeks = slide->seeks, fresh = slide->fresh;
    uint32_t usual_fresh = slide->rings[0] + slide->rings[1] == SRC_BANKS * BANK_RINGS ? fresh : 0;
    if (TAPS_GO_BY_LINES &&
        UNLIKELY(counted_rings != slide->rings[0] * RING_ROWS + slide->rings[1])) {
        counted_rings = slide->rings[0] * RING_ROWS + slide->rings[1];
        unpack_rings_count(slide->rings[0], slide->rings[1]);
    }
    if (seeks == SEEKS_FAR)
        usual_fresh == 2 ? two_far(slide) : any_far(slide);
    else if (seeks == SEEKS_BY_TAP)
        usual_fresh == 1 ? one_by_tap(slide) : any_by_tap(slide);
    else if (seeks == SEEKS_ADJACENT)
        one_adjacent(slide);
    else if (usual_fresh == 1)
        one_near(slide);
    else
        usual_fresh == 2 ? two_near(slide) : any_near(slide);
}
