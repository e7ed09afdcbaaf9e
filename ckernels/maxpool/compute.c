/* Carries out the script's commands. All three threads read them all, and each does its part. */
#include "ckernels/maxpool/gmpool.h"
#include "ckernels/maxpool/sfpswap.h"

enum { SEMAPHORE_PACKED = SEMAPHORE_REUSABLE + 1 };

INLINE void synchronise(uint32_t flags)
{
    if (flags & SYNC_POP_INPUT)
        cb_pop_front(POOL_CB_IN, 1);
    if (flags & SYNC_PUSH_OUTPUT)
        packed_push(POOL_CB_OUT);
    if (COMPILE_FOR_PACK && flags & SYNC_PACKED)
        semaphore_post(SEMAPHORE_PACKED);
    if (COMPILE_FOR_UNPACK && flags & SYNC_UNPACK) {
        semaphore_wait(SEMAPHORE_PACKED, BLOCK_UNPACKERS, UNTIL_NOT_ZERO);
        semaphore_get(SEMAPHORE_PACKED);
    }
    if (flags & SYNC_WAIT_INPUT)
        cb_wait_front(POOL_CB_IN, 1);
    if (flags & SYNC_RESERVE_OUTPUT)
        cb_reserve_back(POOL_CB_OUT, 1);
}

static __attribute__((noinline)) void set_up(const struct pool_setup *setup)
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

static __attribute__((noinline)) void run_script(enum pool_path path)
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
            return;
        else
            recode(setup, command);
    }
}

void kernel_main(void)
{
    if (ARGS->first_path == PATH_BF16) {
        gmpool_init();
        run_script(PATH_BF16);
        gmpool_finish();
        if (verdict_await() == VERDICT_SOUND)
            return;
    }
    sfpswap_init();
    run_script(PATH_FP32);
}
