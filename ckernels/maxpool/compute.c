/* Carries out the script's commands. All three threads read them all, and each does its part. */
#include "ckernels/maxpool/gmpool.h"
#include "ckernels/maxpool/sfpswap.h"

enum { SEMAPHORE_PACKED = SEMAPHORE_REUSABLE + 1 };

/* Popped by the unpack thread, or pushed by the pack thread. */
static uint32_t pages;

INLINE void synchronise(uint32_t flags)
{
    if (COMPILE_FOR_UNPACK && flags & SYNC_POP_INPUT)
        tensix_store(CB_POPPED(POOL_CB_IN), ++pages & COUNT_MASK, UNTIL_UNPACKER0_IDLE);
    if (COMPILE_FOR_PACK && flags & SYNC_PUSH_OUTPUT)
        tensix_store(CB_PUSHED(POOL_CB_OUT), ++pages & COUNT_MASK, UNTIL_PACKERS_IDLE);
    if (COMPILE_FOR_PACK && flags & SYNC_PACKED)
        semaphore_post(SEMAPHORE_PACKED);
    if (COMPILE_FOR_UNPACK && flags & SYNC_UNPACK) {
        semaphore_wait(SEMAPHORE_PACKED, BLOCK_UNPACKERS, UNTIL_NOT_ZERO);
        semaphore_get(SEMAPHORE_PACKED);
    }
    if (COMPILE_FOR_UNPACK && flags & SYNC_WAIT_INPUT)
        await_filled(POOL_CB_IN, pages);
    if (COMPILE_FOR_PACK && flags & SYNC_RESERVE_OUTPUT)
        await_free(POOL_CB_OUT, pages, POOL_OUT_PAGES);
}

APART void set_up(const struct pool_setup *setup)
{
    dst.source_format = setup->from_format;
    dst.out_format = setup->to_format;
    if (COMPILE_FOR_UNPACK)
        unpack_set_up(setup);
    if (setup->op == POOL_SWEEP)
        sweep_set_up(setup);
    else if (setup->op == POOL_PASS)
        pass_set_up();
    else if (COMPILE_FOR_PACK && setup->op == POOL_UNTILE)
        pack_set_up_untiling(setup->pack_pitch);
    else if (COMPILE_FOR_PACK)
        pack_set_up_pages();
}

/* Returns the last set-up. */
APART const struct pool_setup *run_script(enum pool_path path)
{
    const struct pool_setup *setup = NULL;
    for (uint32_t next = ARGS->scripts[path].commands;;) {
        const void *command = (const void *)next;
        struct pool_command head = *(const struct pool_command *)command;
        next += head.bytes;
        if (head.op == POOL_SYNC)
            synchronise(((const struct pool_sync *)command)->flags);
        else if (head.op == POOL_SWEEP)
            sweep(command);
        else if (head.op == POOL_PASS)
            pool_pass(command);
        else if (head.op == POOL_SETUP)
            set_up(setup = command);
        else if (head.op == POOL_END)
            return setup;
        else
            recode(setup, command);
    }
}

/* Math has committed a half since it last added to the watch. The fp32 path reuses the writer's
 * pages. */
INLINE void judge(const struct pool_setup *last)
{
    if (COMPILE_FOR_MATH)
        TENSIX(SETRWC, .flip_srcb = 1, .srcb = 1);
    if (!COMPILE_FOR_PACK || !ARGS->watched)
        return;
    bool redo = watch_saw_huge(last);
    while (redo && mmio_read(CB_POPPED(POOL_CB_OUT)) != (pages & COUNT_MASK)) {
    }
    mmio_write(VERDICT, redo ? VERDICT_REDO : VERDICT_SOUND);
}

void kernel_main(void)
{
    if (ARGS->first_path == PATH_BF16) {
        gmpool_init();
        judge(run_script(PATH_BF16));
        if (!redo_await())
            return;
    }
    sfpswap_init();
    run_script(PATH_FP32);
}
