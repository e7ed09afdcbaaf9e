/*
 * Folds, on the SFPSWAP path: any window, any value, and indices. The host pools across and then
 * down, which finds the same first maximum as torch's scan. A fold takes a chunk of face rows from
 * every tap into Dst, and the SFPU keeps the largest, lane by lane. Taps outside the image are left
 * out.
 *
 * A chunk stays in one half of Dst through all its taps, because each half serves one unit at a
 * time. So chunks go in pairs: the unpacker fills one's half while the SFPU works on the other's.
 */
#include "ckernels/pool/compute/commands.h"
#include "llk/math/maximum.h"
#include "llk/unpack/gather.h"

_Static_assert(CHUNK_ROWS == (int)DST_TILE_ROWS && CHUNK_TAPS == (int)MAXIMUM_CANDIDATES,
               "the host plans by the room in a half of Dst");

enum { ROW_BYTES = FACE_SIDE * sizeof(float) };
enum { VALUES, INDICES };

/* `pieces` runs of `rows` face rows each, a track apart. */
struct chunk {
    uint32_t from, to; /* in bytes, from the fold's */
    uint32_t index;    /* of its first tap */
    uint32_t pieces, rows;
    uint32_t track, pixel; /* on the way to tiles, its first: in the line at `from`, and in them */
};

/* ---- The unpack thread */

INLINE void gather_taps(const struct pool_fold *fold, const struct chunk *chunk, uint32_t tap,
                        uint32_t count)
{
    uint32_t offset = chunk->from + tap * fold->tap_step, pieces = chunk->pieces;
    unpack_set_length(chunk->rows);
    gather_from(fold->from[VALUES] + offset);
    for (uint32_t row = 0; row < count * CHUNK_ROWS; row += CHUNK_ROWS) {
        gather_to(row);
        gather_pieces(pieces);
        gather_advance();
    }
    if (count && fold->from[INDICES]) {
        gather_from(fold->from[INDICES] + offset);
        gather_to(CANDIDATE_INDICES_ROW);
        gather_pieces(pieces);
    }
}

/* On the way to tiles, a chunk runs on from the end of a line into the next. */
INLINE void gather_lines(const struct pool_fold *fold, const struct chunk *chunk, uint32_t tap,
                         uint32_t count)
{
    uint32_t tracks = fold->tracks, step = fold->tap_step;
    uint32_t address = fold->from[VALUES] + chunk->from + tap * step;
    uint32_t track = chunk->track, pieces = chunk->pieces, first = min_u32(tracks - track, pieces);
    uint32_t skipped = track * fold->track_step, line_step = fold->from_step;
    unpack_set_length(chunk->rows);
    for (uint32_t row = 0; count; count--, row += CHUNK_ROWS, address += step) {
        gather_from(address + skipped);
        gather_to(row);
        gather_pieces(first);
        for (uint32_t done = first, line = address; done < pieces; done += tracks) {
            gather_continue_from(line += line_step);
            gather_pieces(min_u32(tracks, pieces - done));
        }
    }
}

INLINE void gather_result(const struct pool_fold *fold, const struct chunk *chunk)
{
    for (uint32_t which = VALUES; which <= INDICES && fold->to[which]; which++) {
        unpack_set_length(chunk->pieces * chunk->rows);
        gather_from(fold->to[which] + chunk->to);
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

INLINE void pack_chunk(const struct pool_fold *fold, const struct chunk *chunk)
{
    uint32_t rows = chunk->pieces * chunk->rows;
    if (fold->to[VALUES])
        pack_run(BEST_ROW, fold->to[VALUES] + chunk->to, rows);
    if (fold->to[INDICES])
        pack_run(BEST_INDICES_ROW, fold->to[INDICES] + chunk->to, rows);
}

/* ---- All three */

INLINE void hand_over_taps(void)
{
    if (COMPILE_FOR_UNPACK)
        unpack_finish_direct();
    if (COMPILE_FOR_MATH)
        math_await_unpacked();
}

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

/* The result so far counts as the first tap. */
NOT_INLINED static void resume(const struct pool_fold *fold, const struct chunk *chunks,
                               uint32_t count)
{
    for (const struct chunk *chunk = chunks; chunk < chunks + count; chunk++) {
        tile_regs_acquire();
        if (COMPILE_FOR_UNPACK && fold->command.op == POOL_FOLD_TO_TILES)
            gather_result_in_pieces((const void *)fold, chunk);
        else if (COMPILE_FOR_UNPACK)
            gather_result(fold, chunk);
        hand_over_taps();
        if (COMPILE_FOR_MATH) {
            math_maximum_set_index(0);
            math_maximum(1, fold->to[INDICES] ? MAXIMUM_INDICES : 0, chunk->pieces * chunk->rows);
        }
        end_half_without_packing();
    }
    if (count < DST_HALVES)
        skip_half();
}

/* One chunk or two, through all their taps. */
INLINE void fold_chunks(const struct pool_fold *fold, const struct chunk *chunks, uint32_t count,
                        bool to_tiles)
{
    bool indices = !to_tiles && fold->to[INDICES];
    uint32_t options = fold->raw * MAXIMUM_RAW | indices * MAXIMUM_INDICES, taps = fold->taps;
    if (UNLIKELY(fold->resumes)) {
        resume(fold, chunks, count);
        options |= MAXIMUM_CONTINUES;
    }
    for (uint32_t tap = 0;; options |= MAXIMUM_CONTINUES) {
        uint32_t now = min_u32(taps - tap, indices ? 1 : CHUNK_TAPS);
        bool last = tap + now == taps;
        const struct chunk *chunk = chunks;
        do {
            tile_regs_acquire();
            if (COMPILE_FOR_UNPACK && to_tiles)
                gather_lines(fold, chunk, tap, now);
            else if (COMPILE_FOR_UNPACK)
                gather_taps(fold, chunk, tap, now);
            hand_over_taps();
            if (COMPILE_FOR_MATH) {
                if (UNLIKELY(indices || !now))
                    math_maximum_set_index(chunk->index + tap * fold->tap_index_step);
                math_maximum(now, options, chunk->pieces * chunk->rows);
                math_hand_over_half();
            }
            tile_regs_wait();
            if (COMPILE_FOR_PACK && last && to_tiles)
                pack_chunk_to_tiles((const void *)fold, chunk);
            else if (COMPILE_FOR_PACK && last)
                pack_chunk(fold, chunk);
            tile_regs_release();
        } while (++chunk < chunks + count);
        if (last)
            return;
        if (UNLIKELY(count < DST_HALVES))
            skip_half();
        tap += now;
    }
}

CODE_GROUP(maximum)
static void chunks_to_rows(const struct pool_fold *fold, const struct chunk *chunks, uint32_t count)
{
    fold_chunks(fold, chunks, count, false);
}

CODE_GROUP(maximum) void fold_to_rows(const struct pool_fold *fold)
{
    uint32_t tracks = fold->tracks, groups = fold->groups, pieces = fold->pieces, count = 0;
    struct chunk pair[DST_HALVES];
    if (COMPILE_FOR_UNPACK)
        gather_set_advance(fold->tap_step);
    for (uint32_t track = 0; track < tracks; track += pieces) {
        for (uint32_t group = 0; group < groups; group += CHUNK_ROWS) {
            uint32_t from = track * fold->track_step + group * ROW_BYTES;
            uint32_t to = (track * groups + group) * ROW_BYTES, index = fold->index;
            for (uint32_t left = fold->outputs; left; left--) {
                struct chunk *chunk = &pair[count];
                chunk->from = from;
                chunk->to = to;
                chunk->index = index;
                chunk->pieces = min_u32(pieces, tracks - track);
                chunk->rows = min_u32(CHUNK_ROWS, groups - group);
                from += fold->from_step;
                to += fold->to_step;
                index += fold->index_step;
                if (++count == DST_HALVES) {
                    chunks_to_rows(fold, pair, count);
                    count = 0;
                }
            }
        }
    }
    if (count)
        chunks_to_rows(fold, pair, count);
}

/* The chunks go in the order of their pixels. */
CODE_GROUP(faces) void fold_to_tiles(const struct pool_fold_to_tiles *run)
{
    const struct pool_fold *fold = &run->fold;
    uint32_t tracks = fold->tracks, pieces = fold->pieces, from = 0, track = 0;
    uint32_t pixel = run->pixel, end = pixel + fold->outputs * tracks;
    while (pixel < end) {
        struct chunk pair[DST_HALVES];
        uint32_t count = 0;
        for (; count < DST_HALVES && pixel < end; count++, pixel += pieces) {
            pair[count] = (struct chunk){.from = from,
                                         .to = track * run->to_pitch * ROW_BYTES,
                                         .pieces = min_u32(pieces, end - pixel),
                                         .rows = fold->groups,
                                         .track = track,
                                         .pixel = pixel};
            for (track += pieces; COMPILE_FOR_UNPACK && track >= tracks; track -= tracks)
                from += fold->from_step;
        }
        fold_chunks(fold, pair, count, true);
    }
}

void fold_set_up(const struct pool_setup *setup)
{
    if (COMPILE_FOR_UNPACK)
        gather_init(setup->rows, setup->in_pitch);
    if (COMPILE_FOR_MATH)
        math_maximum_init();
    if (COMPILE_FOR_PACK && setup->op == POOL_FOLD_TO_TILES)
        pack_faces_init(1, 2, setup->rows);
    else if (COMPILE_FOR_PACK)
        pack_run_init();
}
