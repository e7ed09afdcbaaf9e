/* Carries out the script's commands. All three threads read them all, and each does its part. */
#include "ckernels/pool/compute/commands.h"
#include "llk/math/rings.h"
#include "llk/unpack/rings.h"

_Static_assert(HALF_GROUPS == 2 * TRANSFER_TILES, "the host plans by the size of a transfer");

bool checks_nans;

/* From the latest set-up for a conversion. */
static struct transfer conversion;

/* Pages that the unpack thread has popped, or the pack thread has pushed. */
static uint32_t pages;

INLINE void synchronise(uint32_t flags)
{
    if (COMPILE_FOR_UNPACK && flags & SYNC_POP_INPUT)
        unpack_show_popped(POOL_CB_IN, ++pages);
    if (COMPILE_FOR_PACK && flags & SYNC_PUSH_OUTPUT)
        pack_show_pushed(POOL_CB_OUT, ++pages);
    if (COMPILE_FOR_PACK && flags & SYNC_PACKED)
        pack_signal_unpacker();
    if (COMPILE_FOR_UNPACK && flags & SYNC_UNPACK)
        unpack_await_packers();
    if (COMPILE_FOR_UNPACK && flags & SYNC_WAIT_INPUT)
        await_movers(POOL_CB_IN, CB_CONSUMER, pages + 1);
    if (COMPILE_FOR_PACK && flags & SYNC_RESERVE_OUTPUT)
        await_movers(POOL_CB_OUT, CB_PRODUCER, pages + 1 - POOL_OUT_PAGES);
}

/* ---- Conversions */

INLINE void conversion_set_up(const struct pool_setup *setup, enum pool_op op)
{
    uint32_t plane_tiles = checks_nans ? NAN_CHECK_ROW / DST_TILE_ROWS : TRANSFER_MOST_TILES;
    conversion =
        (struct transfer){.kind = op == POOL_COPY       ? TRANSFER_PAGES
                                  : op == POOL_TILIZE   ? TRANSFER_TILIZE
                                  : op == POOL_UNTILIZE ? TRANSFER_UNTILIZE
                                                        : TRANSFER_PLANES,
                          .from = setup->from_format,
                          .to = setup->to_format,
                          .pitch = setup->pitch,
                          .half_tiles = op == POOL_TO_PLANES ? plane_tiles : TRANSFER_TILES};
    transfer_init(&conversion);
}

INLINE void convert(const struct pool_convert *command)
{
    struct pool_convert next = *command;
    transfer_run(&conversion, &(struct transfer_batch){next.from, next.to, next.pages, next.pixels,
                                                       next.count, next.from_step, next.to_step});
}

/* ---- Slides */

INLINE void slide_set_up(const struct pool_setup *setup, bool to_tiles)
{
    if (COMPILE_FOR_UNPACK && TAPS_GO_BY_LINES)
        counted_rings = 0;
    if (COMPILE_FOR_UNPACK)
        unpack_rings_init(&(struct unpack_walk){.rows = setup->rows,
                                                .row_pitch = setup->row_pitch,
                                                .in_z_steps = setup->ring_pitch,
                                                .out_pitch = setup->out_pitch,
                                                .in_w_steps = setup->line_step},
                          setup->line_steps);
    if (COMPILE_FOR_MATH && to_tiles)
        math_rings_init_faces();
    else if (COMPILE_FOR_MATH)
        math_rings_init_steps();
    if (COMPILE_FOR_PACK && to_tiles)
        pack_ring_faces_init();
    else if (COMPILE_FOR_PACK)
        pack_steps_init(setup->pitch);
}

INLINE void slide(const struct pool_slide *command, bool to_tiles)
{
    if (COMPILE_FOR_UNPACK)
        slide_unpack(command);
    if (COMPILE_FOR_MATH && to_tiles)
        slide_math_to_tiles(command);
    else if (COMPILE_FOR_MATH && command->check_period)
        slide_math_checked(command);
    else if (COMPILE_FOR_MATH)
        slide_math_unchecked(command);
    if (COMPILE_FOR_PACK && to_tiles)
        slide_pack_to_tiles(command);
    else if (COMPILE_FOR_PACK)
        slide_pack(command);
}

/* ---- The script */

CODE_GROUP(slides_set_up) static void set_up(const struct pool_setup *setup)
{
    enum pool_op op = setup->op;
    if (!POOL_SUMS && (op == POOL_SLIDE || op == POOL_SLIDE_TO_TILES))
        slide_set_up(setup, op == POOL_SLIDE_TO_TILES);
    else if (op == POOL_FOLD || op == POOL_FOLD_TO_TILES)
        fold_set_up(setup);
    else
        conversion_set_up(setup, op);
}

CODE_GROUP(script) static void run_rarer(enum pool_op op, const void *command)
{
    if (!POOL_SUMS && op == POOL_SLIDE_TO_TILES)
        slide(command, true);
    else if (op == POOL_FOLD)
        fold_to_rows(command);
    else if (!POOL_SUMS && PACK_KEEPS_FACES_OPEN && op == POOL_FOLD_TO_TILES)
        fold_to_tiles(command);
    else
        convert(command);
}

CODE_GROUP(script) static void run_script(enum pool_path path)
{
    for (uint32_t next = ARGS->scripts[path].commands;;) {
        const void *command = (const void *)next;
        struct pool_command head = *(const struct pool_command *)command;
        next += head.bytes;
        if (head.op == POOL_SYNC)
            synchronise(((const struct pool_sync *)command)->flags);
        else if (!POOL_SUMS && head.op == POOL_SLIDE)
            slide(command, false);
        else if (head.op == POOL_SETUP)
            set_up(command);
        else if (head.op == POOL_END)
            return;
        else
            run_rarer(head.op, command);
    }
}

INLINE void run_gmpool_path(void)
{
    checks_nans = ARGS->checks_nans;
    llk_start(FORMAT_BF16_FLOATS);
    if (COMPILE_FOR_UNPACK)
        unpack_rings_start(ARGS->weights);
    if (COMPILE_FOR_MATH)
        math_rings_start();
    if (COMPILE_FOR_PACK)
        pack_steps_start();
    run_script(PATH_GMPOOL);
    if (COMPILE_FOR_MATH)
        math_rings_end();
    /* The totals are complete: the last half that the packers took came after the last check. */
    if (COMPILE_FOR_PACK && checks_nans)
        announce(nan_check_suspects() ? OUTCOME_SUSPECT : OUTCOME_CLEAN);
}

INLINE void run_sfpswap_path(void)
{
    llk_start(FORMAT_FP32);
    /* A vector may reach past a chunk's last row, to rows that GMPOOL has left undefined. */
    if (COMPILE_FOR_UNPACK)
        unpack_fill_dst();
    if (COMPILE_FOR_MATH)
        math_await_unpacked();
    run_script(PATH_SFPSWAP);
}

void kernel_main(void)
{
    if (UNLIKELY(ARGS->first_path == PATHS))
        return;
    if (!POOL_SUMS && ARGS->first_path == PATH_GMPOOL) {
        run_gmpool_path();
        if (!await_outcome(OUTCOME_FALL_BACK))
            return;
    }
    run_sfpswap_path();
}
