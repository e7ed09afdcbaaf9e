/*
 * Folds, on the SFPU: any window, any value, and indices. The host pools across and then down,
 * which finds the same first maximum as torch's scan. A fold takes a chunk of face rows from every
 * tap into Dst, a round of a few taps at a time, and the SFPU keeps the largest or the sum, lane by
 * lane. Taps outside the image are left out.
 *
 * A chunk stays in one half of Dst through all its taps, because each half serves one unit at a
 * time. So chunks go in pairs: the unpacker fills one's half while the SFPU works on the other's.
 */
#include "ckernels/pool/compute/commands.h"
#include "llk/math/maximum.h"
#include "llk/math/sum.h"
#include "llk/unpack/gather.h"

_Static_assert(CHUNK_ROWS == (int)DST_TILE_ROWS && CHUNK_TAPS == (int)MAXIMUM_CANDIDATES &&
                   CHUNK_TAPS == (int)SUM_TERMS && CHUNK_CARRIED_TAPS == (int)SUM_CARRIED_TERMS,
               "the host plans by the room in a half of Dst");
_Static_assert(SUM_ROW == (int)BEST_ROW && SUM_ERRORS_ROW == (int)BEST_INDICES_ROW,
               "sums are packed as maxima are");

_Static_assert(FOLD_RAW == (int)MAXIMUM_RAW && FOLD_FP16 == (int)MAXIMUM_FP16,
               "they are passed on");

enum { ROW_BYTES = FACE_SIDE * sizeof(float) };
enum { VALUES, INDICES, ERRORS = INDICES };

/* `pieces` runs of `rows` face rows each, a track apart. */
struct chunk {
    uint32_t from, to; /* in bytes, from the fold's */
    uint32_t index;    /* of its first tap */
    uint32_t pieces, rows;
    uint32_t track, pixel; /* on the way to tiles, its first: in the line at `from`, and in them */
};

/* In bytes from a window's first tap: a tap, and the first of its line. */
struct tap_place {
    uint32_t offset, line, column;
};

/* Some of the taps, which fit a half of Dst. */
struct round {
    uint32_t tap, taps;
    bool continues, last;
    struct tap_place place;
};

/* ---- The unpack thread */

INLINE void next_tap(const struct pool_fold *fold, struct tap_place *place)
{
    place->offset += fold->tap_step;
    if (++place->column == fold->line_taps) {
        place->column = 0;
        place->offset = place->line += fold->line_step;
    }
}

/* Returns the place of the next round's first tap. */
INLINE struct tap_place gather_taps(const struct pool_fold *fold, const struct chunk *chunk,
                                    struct round round, bool direct)
{
    uint32_t from = fold->from[VALUES] + chunk->from, pieces = chunk->pieces;
    unpack_set_length(chunk->rows);
    if (!POOL_SUMS && direct && round.taps && UNLIKELY(fold->from[INDICES])) {
        gather_from(fold->from[INDICES] + chunk->from + round.place.offset);
        gather_to(CANDIDATE_INDICES_ROW);
        gather_pieces(pieces);
    }
    for (uint32_t row = 0; row < round.taps * CHUNK_ROWS; row += CHUNK_ROWS) {
        gather_from(from + round.place.offset);
        if (direct) {
            gather_to(row);
            gather_pieces(pieces);
        } else {
            gather_to_srca(pieces);
        }
        next_tap(fold, &round.place);
    }
    return round.place;
}

/* On the way to tiles, a chunk runs on from the end of a line into the next. */
INLINE void gather_lines(const struct pool_fold *fold, const struct chunk *chunk,
                         struct round round)
{
    uint32_t tracks = fold->tracks, step = fold->tap_step;
    uint32_t address = fold->from[VALUES] + chunk->from + round.tap * step;
    uint32_t track = chunk->track, pieces = chunk->pieces, first = min_u32(tracks - track, pieces);
    uint32_t skipped = track * fold->track_step, line_step = fold->from_step;
    unpack_set_length(chunk->rows);
    for (uint32_t row = 0; round.taps; round.taps--, row += CHUNK_ROWS, address += step) {
        gather_from(address + skipped);
        gather_to(row);
        gather_pieces(first);
        for (uint32_t done = first, line = address; done < pieces; done += tracks) {
            gather_continue_from(line += line_step);
            gather_pieces(min_u32(tracks, pieces - done));
        }
    }
}

/* What goes to SrcA need not wait for its half of Dst. */
INLINE struct tap_place gather_round(const struct pool_fold *fold, const struct chunk *chunk,
                                     struct round round, bool to_tiles)
{
    if (!to_tiles && !dst.direct) {
        round.place = gather_taps(fold, chunk, round, false);
        unpack_acquire();
        return round.place;
    }
    unpack_acquire();
    if (to_tiles)
        gather_lines(fold, chunk, round);
    else
        round.place = gather_taps(fold, chunk, round, true);
    unpack_finish_direct();
    return round.place;
}

/* A maximum so far counts as the first tap. A sum goes back to where it was. */
INLINE void gather_result(const struct pool_fold *fold, const struct chunk *chunk)
{
    for (uint32_t which = VALUES; which <= INDICES && fold->to[which]; which++) {
        unpack_set_length(chunk->pieces * chunk->rows);
        gather_from(fold->to[which] + chunk->to);
        if (POOL_SUMS)
            gather_to(which == ERRORS ? SUM_ERRORS_ROW : SUM_ROW);
        else
            gather_to(which * CANDIDATE_INDICES_ROW);
        gather_pieces(1);
    }
}

/* A fold to tiles takes only some of each pixel's groups. */
INLINE void gather_result_in_pieces(const struct pool_fold_to_tiles *run, const struct chunk *chunk)
{
    gather_change_pitch(run->to_pitch);
    unpack_set_length(chunk->rows);
    gather_from(run->fold.to[VALUES] + chunk->to);
    gather_to(0);
    gather_pieces(chunk->pieces);
    gather_change_pitch(run->fold.track_step / ROW_BYTES);
}

/* ---- The math thread */

/* 16 bits come through SrcA. Little may follow this, since the SFPU then has no work queued. */
INLINE void receive_taps(uint32_t taps)
{
    if (dst.direct)
        math_await_unpacked();
    else
        math_move_tiles(0, taps);
}

/* With the result so far, or with a first round's fourth tap. */
INLINE bool fills_last_tile(struct round round)
{
    return round.continues || round.taps > CHUNK_TAPS;
}

INLINE void keep_largest(const struct pool_fold *fold, const struct chunk *chunk,
                         struct round round, bool indices)
{
    if (UNLIKELY(indices || !round.taps))
        math_maximum_set_index(chunk->index + round.tap * fold->tap_index_step);
    math_maximum_prepare(min_u32(round.taps, CHUNK_TAPS),
                         fold->values | (round.last && fold->narrows) * MAXIMUM_NARROWS |
                             indices * MAXIMUM_INDICES |
                             fills_last_tile(round) * MAXIMUM_CONTINUES);
    receive_taps(round.taps);
    math_maximum(chunk->pieces * chunk->rows);
}

INLINE void add_up(const struct pool_fold *fold, const struct chunk *chunk, struct round round)
{
    uint32_t rows = chunk->pieces * chunk->rows;
    enum sum_end end = !round.last || !fold->factor ? SUM_KEPT : SUM_SCALED + fold->narrows;
    if (UNLIKELY(fold->carries) && round.continues) {
        receive_taps(round.taps);
        math_sum_carrying(round.taps, end, rows);
        return;
    }
    math_sum_prepare(min_u32(round.taps, SUM_TERMS), fills_last_tile(round), end);
    receive_taps(round.taps);
    math_sum(rows);
    if (UNLIKELY(fold->carries))
        math_sum_clear_errors(rows);
}

/* ---- The pack thread */

#if PACK_KEEPS_FACES_OPEN
/* A face may begin or end anywhere in the chunk. */
CODE_GROUP(faces)
static void pack_chunk_to_tiles(const struct pool_fold_to_tiles *run, const struct chunk *chunk)
{
    uint32_t tiles = run->fold.groups / 2, first = chunk->pixel, end = first + chunk->pieces;
    for (uint32_t tile = 0; tile < tiles; tile += 2) {
        for (uint32_t pixel = first, next; pixel < end; pixel = next) {
            uint32_t before = pixel % FACE_SIDE;
            if (!before || pixel == run->first)
                pack_faces_open(run->tiles + pixel / TILE_SIDE * run->tiles_step +
                                tile * format_page_bytes(FORMAT_BFP8_B) + pack_faces_choose(pixel));
            if (before && pixel == run->first)
                pack_faces_skip(tiles - tile, before);
            next = min_u32(pixel - before + FACE_SIDE, end);
            pack_faces(tiles - tile, dst.half + BEST_ROW + 2 * tile, pixel - first, next - pixel,
                       next % FACE_SIDE == 0 || next == run->end);
        }
    }
}

#else
/* The host plans no folds to tiles. */
#define pack_chunk_to_tiles(...) __builtin_unreachable()
#define pack_faces_init(...)     __builtin_unreachable()
#endif

INLINE uint32_t result_row_bytes(const struct pool_fold *fold)
{
    return ROW_BYTES >> fold->narrows;
}

INLINE void pack_chunk(const struct pool_fold *fold, const struct chunk *chunk)
{
    uint32_t rows = chunk->pieces * chunk->rows;
    if (!fold->exact)
        rows = pack_run_quickest(rows);
    if (fold->to[VALUES])
        pack_run(fold->narrows ? NARROWED_ROW : BEST_ROW, fold->to[VALUES] + chunk->to, rows,
                 result_row_bytes(fold));
    if (fold->to[INDICES])
        pack_run(BEST_INDICES_ROW, fold->to[INDICES] + chunk->to, rows, ROW_BYTES);
}

/* ---- All three */

INLINE void end_half_without_packing(void)
{
    tile_regs_commit();
    tile_regs_wait();
    tile_regs_release();
}

/* A chunk without a partner goes round the other half to come back to its own. */
NOT_INLINED static void skip_half(void)
{
    tile_regs_acquire();
    end_half_without_packing();
}

NOT_INLINED static void resume(const struct pool_fold *fold, const struct chunk *chunks,
                               uint32_t count)
{
    for (const struct chunk *chunk = chunks; chunk < chunks + count; chunk++) {
        tile_regs_acquire();
        if (COMPILE_FOR_UNPACK && fold->command.op == POOL_FOLD_TO_TILES)
            gather_result_in_pieces((const void *)fold, chunk);
        else if (COMPILE_FOR_UNPACK)
            gather_result(fold, chunk);
        if (COMPILE_FOR_UNPACK)
            unpack_finish_direct();
        if (COMPILE_FOR_MATH)
            math_await_unpacked();
        if (COMPILE_FOR_MATH && !POOL_SUMS) {
            math_maximum_set_index(0);
            math_maximum_prepare(1, fold->to[INDICES] ? MAXIMUM_INDICES : 0);
            math_maximum(chunk->pieces * chunk->rows);
        }
        end_half_without_packing();
    }
    if (count < DST_HALVES)
        skip_half();
}

/* One chunk or two, through all their taps. `fold` is a copy of `command`, and quicker to read. */
INLINE void fold_chunks(const void *command, const struct pool_fold *fold,
                        const struct chunk *chunks, uint32_t count, bool to_tiles)
{
    bool indices = !POOL_SUMS && !to_tiles && fold->to[INDICES];
    struct round round = {.continues = fold->resumes};
    if (UNLIKELY(round.continues))
        resume(command, chunks, count);
    for (;; round.tap += round.taps, round.continues = true) {
        round.taps = min_u32(fold->taps - round.tap,
                             pool_round_taps(indices, POOL_SUMS && fold->carries, round.continues));
        round.last = round.tap + round.taps == fold->taps;
        const struct chunk *chunk = chunks;
        struct tap_place next = {0};
        do {
            if (COMPILE_FOR_UNPACK)
                next = gather_round(fold, chunk, round, to_tiles);
            if (COMPILE_FOR_MATH)
                math_await_half();
            if (COMPILE_FOR_MATH && POOL_SUMS)
                add_up(fold, chunk, round);
            else if (COMPILE_FOR_MATH)
                keep_largest(fold, chunk, round, indices);
            if (COMPILE_FOR_MATH)
                math_hand_over_half();
            tile_regs_wait();
            if (COMPILE_FOR_PACK && round.last && to_tiles)
                pack_chunk_to_tiles(command, chunk);
            else if (COMPILE_FOR_PACK && round.last)
                pack_chunk(fold, chunk);
            tile_regs_release();
        } while (++chunk < chunks + count);
        if (round.last)
            return;
        if (UNLIKELY(count < DST_HALVES))
            skip_half();
        round.place = next;
    }
}

/* The chunks go in the order of their results, so each overwrites what the last packed beyond its
 * own. */
CODE_GROUP(maximum) void fold_to_rows(const struct pool_fold *command)
{
    const struct pool_fold fold = *command;
    uint32_t track = 0, group = 0, output = 0, to_bytes = result_row_bytes(&fold);
    if (COMPILE_FOR_MATH && POOL_SUMS)
        math_sum_set_factor(fold.factor);
    do {
        struct chunk pair[DST_HALVES];
        uint32_t count = 0;
        do {
            struct chunk *chunk = &pair[count++];
            if (COMPILE_FOR_UNPACK)
                chunk->from =
                    track * fold.track_step + group * fold.row_bytes + output * fold.from_step;
            if (COMPILE_FOR_MATH)
                chunk->index = POOL_SUMS ? 0 : fold.index + output * fold.index_step;
            else
                chunk->to = (track * fold.groups + group) * to_bytes + output * fold.to_step;
            chunk->pieces = min_u32(fold.pieces, fold.tracks - track);
            chunk->rows = min_u32(CHUNK_ROWS, fold.groups - group);
            if ((group += CHUNK_ROWS) < fold.groups)
                continue;
            group = 0;
            if ((track += fold.pieces) < fold.tracks)
                continue;
            track = 0;
            output++;
        } while (count < DST_HALVES && output < fold.outputs);
        fold_chunks(command, &fold, pair, count, false);
    } while (output < fold.outputs);
}

/* The chunks go in the order of their pixels. */
CODE_GROUP(faces) void fold_to_tiles(const struct pool_fold_to_tiles *run)
{
    const struct pool_fold fold = run->fold;
    uint32_t tracks = fold.tracks, pieces = fold.pieces, from = 0, track = 0;
    uint32_t pixel = run->pixel, end = pixel + fold.outputs * tracks;
    while (pixel < end) {
        struct chunk pair[DST_HALVES];
        uint32_t count = 0;
        for (; count < DST_HALVES && pixel < end; count++, pixel += pieces) {
            pair[count] = (struct chunk){.from = from,
                                         .to = track * run->to_pitch * ROW_BYTES,
                                         .pieces = min_u32(pieces, end - pixel),
                                         .rows = fold.groups,
                                         .track = track,
                                         .pixel = pixel};
            for (track += pieces; COMPILE_FOR_UNPACK && track >= tracks; track -= tracks)
                from += fold.from_step;
        }
        fold_chunks(run, &fold, pair, count, true);
    }
}

void fold_set_up(const struct pool_setup *setup)
{
    if (COMPILE_FOR_UNPACK)
        gather_init(setup->from_format, setup->rows, setup->in_pitch);
    if (COMPILE_FOR_MATH && POOL_SUMS)
        math_sum_init(setup->from_format);
    else if (COMPILE_FOR_MATH)
        math_maximum_init(setup->from_format);
    if (COMPILE_FOR_PACK && !POOL_SUMS && setup->op == POOL_FOLD_TO_TILES)
        pack_faces_init(1, 2, setup->rows);
    else if (COMPILE_FOR_PACK)
        pack_run_init(setup->to_format);
}
